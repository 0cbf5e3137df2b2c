package config

import "strings"

// Nearest returns the candidate that word is most likely a slip for, or "" when
// none is close. Case is ignored, and the first of equally close ones wins.
func Nearest(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	// One slip in four letters is a mistake. More than that is another word.
	nearest, best := "", min(max(1, len(typed)/4), 5)+1
	for _, candidate := range candidates {
		meant := []rune(strings.ToLower(candidate))
		if len(typed) >= len(meant)+best {
			continue
		}
		if slips := distance(typed, meant); slips < best {
			nearest, best = candidate, slips
		}
	}
	return nearest
}

// distance counts the letters added, dropped, changed or swapped with the next.
func distance(a, b []rune) int {
	d := make([][]int, len(a)+1) // d[i][j] is the distance from a[:i] to b[:j]
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-2][j-2], d[i-1][j], d[i][j-1])
			default:
				d[i][j] = 1 + min(d[i-1][j-1], d[i-1][j], d[i][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
