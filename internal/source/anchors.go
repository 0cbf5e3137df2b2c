package source

import (
	"fmt"
	"strings"
	"unicode"
)

// Anchors are the names that GitHub gives a Markdown page's headings.
func Anchors(titles []string) []string {
	var anchors []string
	seen := map[string]int{}
	for _, title := range titles {
		anchor := strings.Map(func(r rune) rune {
			switch {
			case r == ' ':
				return '-'
			case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r):
				return unicode.ToLower(r)
			}
			return -1
		}, title)
		if seen[anchor]++; seen[anchor] > 1 {
			anchor = fmt.Sprintf("%s-%d", anchor, seen[anchor]-1)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}
