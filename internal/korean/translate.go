package korean

import (
	"strings"
	"unicode"
)

// Translate returns a file with its English in Korean. Every line keeps its number, and
// the code that it begins with.
func (c *Catalogue) Translate(file, text string) string {
	lines := strings.Split(text, "\n")
	for _, p := range passagesOf(file, text) {
		korean, used := c.find(p)
		if korean == "" || used != nil && used.korean == used.english {
			continue // and keeps its own spacing
		}
		for i, words := range spread(korean, len(p.heads)) {
			lines[p.line+i] = strings.TrimRight(p.heads[i]+words, " ")
		}
		lines[p.line+len(p.heads)-1] += p.tail
	}
	return strings.Join(lines, "\n")
}

// spread breaks a text into exactly so many lines, of about the same width.
func spread(text string, count int) []string {
	if count == 1 {
		return []string{text} // the spaces of a picture matter
	}
	lines := make([]string, count)
	words := strings.Fields(text)
	for i := range lines {
		share := width(strings.Join(words, " ")) / (count - i)
		taken := min(1, len(words))
		for taken < len(words) && width(strings.Join(words[:taken], " "))+width(words[taken])/2 <= share {
			taken++
		}
		lines[i] = strings.Join(words[:taken], " ")
		words = words[taken:]
	}
	return lines
}

// width counts columns: a Hangul syllable takes two.
func width(text string) (columns int) {
	for _, r := range text {
		columns++
		if unicode.Is(unicode.Hangul, r) {
			columns++
		}
	}
	return columns
}
