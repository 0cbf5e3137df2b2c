package lab

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	eastasian "golang.org/x/text/width"
)

var paintCodes = regexp.MustCompile("\x1b\\[[0-9]*m")

// width counts terminal columns: a Hangul syllable takes two.
func width(text string) int {
	columns := 0
	for _, r := range paintCodes.ReplaceAllString(text, "") {
		columns++
		if kind := eastasian.LookupRune(r).Kind(); kind == eastasian.EastAsianWide || kind == eastasian.EastAsianFullwidth {
			columns++
		}
	}
	return columns
}

// wrap breaks prose at spaces. How the script broke its own lines does not matter.
func wrap(text string, columns int) []string {
	return fill(word.FindAllString(strings.Join(strings.Fields(text), " "), -1), columns)
}

// A number stays on one line with its unit.
var word = regexp.MustCompile(`\S*\d m?s\b\S*|\S+`)

func fill(pieces []string, columns int) []string {
	lines := []string{""}
	for _, piece := range pieces {
		switch last := &lines[len(lines)-1]; {
		case *last == "":
			*last = piece
		case width(*last)+1+width(piece) <= columns:
			*last += " " + piece
		default:
			lines = append(lines, piece)
		}
	}
	return lines
}

// wrapCommand breaks a command so that it can still be pasted into a shell:
// outside quotes, with a backslash, and never between a flag and its value.
func wrapCommand(command string, columns int) []string {
	var pieces []string
	var quote byte
	start := 0
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == ' ' && goodBreak.MatchString(command[i+1:]):
			pieces, start = append(pieces, command[start:i]), i+1
		}
	}
	lines := fill(append(pieces, command[start:]), columns)
	return strings.Split(strings.Join(lines, " \\\n"), "\n")
}

var goodBreak = regexp.MustCompile(`^(--|\| |[A-Z][A-Z_0-9]*=|kafka-server-start)`)

// abridge leaves out the middle of a long text.
func abridge(text string, most int) []string {
	lines := strings.Split(text, "\n")
	if len(lines) <= most {
		return lines
	}
	return slices.Concat(lines[:most/2], []string{fmt.Sprintf("⋮ (+%d)", len(lines)-most)}, lines[len(lines)-most/2:])
}

// printable keeps a record's bytes from steering the terminal.
func printable(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimSuffix(line, "\r"))
}
