package lab

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

type style string

const (
	plain   style = ""
	bold    style = "1"
	dim     style = "2"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	magenta style = "35"
	cyan    style = "36"
)

const (
	widest      = 100
	mostOutput  = 60 // lines of one command's output
	mostDetails = 12 // lines of one piece of a failure's evidence
	eraseLine   = "\r\x1b[K"
)

// screen draws a lab. Off a terminal it writes the same text, without colour or movement.
type screen struct {
	out              *os.File
	terminal, colour bool
	columns          int
	afterGap         bool
	afterCommand     bool
	stopSpinner      func()
}

func newScreen(out *os.File) *screen {
	s := &screen{out: out, columns: widest}
	if columns, _, err := term.GetSize(int(out.Fd())); err == nil && os.Getenv("TERM") != "dumb" {
		s.terminal, s.colour = true, os.Getenv("NO_COLOR") == ""
		s.columns = min(max(cmp.Or(columns, widest)-1, 40), widest)
	}
	return s
}

func (s *screen) paint(with style, text string) string {
	if !s.colour || with == plain {
		return text
	}
	return "\x1b[" + string(with) + "m" + text + "\x1b[0m"
}

func (s *screen) line(text string) {
	s.rest()
	fmt.Fprintln(s.out, strings.TrimRight(text, " "))
	s.afterGap, s.afterCommand = text == "", false
}

// gap leaves one empty line, however often it is asked to.
func (s *screen) gap() {
	if !s.afterGap {
		s.line("")
	}
}

// paragraph wraps text to the right of a label.
func (s *screen) paragraph(label string, with style, text string) {
	for _, line := range wrap(text, s.columns-width(label)) {
		s.line(label + s.paint(with, line))
		label = strings.Repeat(" ", width(label))
	}
}

func (s *screen) heading(text string) {
	s.line(s.paint(cyan, "━━ ") + s.paint(bold, text) + " " + s.paint(cyan, strings.Repeat("━", max(0, s.columns-width(text)-4))))
}

// command keeps commands that print nothing together, and sets the others apart.
func (s *screen) command(text, remark string) {
	if !s.afterCommand {
		s.gap()
	}
	if remark != "" {
		remark = s.paint(dim, "   # "+remark)
	}
	prompt := "  " + s.paint(green, "$ ")
	for _, line := range wrapCommand(text, s.columns-8) {
		s.line(prompt + s.paint(bold, printable(line)) + remark)
		prompt, remark = "      ", ""
	}
	s.afterCommand = true
}

// output is what a process printed. It is never wrapped, because it may be a table.
func (s *screen) output(name, text string) {
	s.rest()
	if text == "" {
		return
	}
	if name != "" {
		name = s.paint(cyan, name) + " "
	}
	for _, line := range abridge(text, mostOutput) {
		s.line("  " + name + s.paint(dim, "│ ") + printable(line))
	}
}

// file shows settings under the names of the files that have them.
func (s *screen) file(names, settings []string) {
	s.gap()
	for _, name := range names {
		s.line("  " + s.paint(cyan, "≡ ") + name)
	}
	for _, setting := range settings {
		s.line("      " + s.paint(bold, setting))
	}
}

func (s *screen) detail(label, text string) {
	label = "      " + s.paint(dim, label) + strings.Repeat(" ", max(1, 13-width(label)))
	for _, line := range abridge(cmp.Or(text, "∅"), mostDetails) {
		s.line(label + printable(line))
		label = strings.Repeat(" ", width(label))
	}
}

// prompt shows text while wait runs, and takes it away afterwards.
func (s *screen) prompt(text string, wait func() (entered bool)) {
	s.rest()
	fmt.Fprint(s.out, "  "+s.paint(dim, text)+" ")
	switch entered := wait(); {
	case entered && s.terminal:
		fmt.Fprint(s.out, "\x1b[A"+eraseLine)
	case !entered:
		fmt.Fprintln(s.out)
	}
}

// busy shows a spinner and the time that has passed, until anything else is drawn.
func (s *screen) busy(what string) {
	s.rest()
	if !s.terminal {
		return
	}
	stop, stopped, began := make(chan struct{}), make(chan struct{}), time.Now()
	what = wrap(what, s.columns-12)[0]
	go func() {
		defer close(stopped)
		frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		for i := 0; ; i++ {
			select {
			case <-stop:
				fmt.Fprint(s.out, eraseLine)
				return
			case <-time.After(120 * time.Millisecond):
				text := strings.TrimSpace(fmt.Sprintf("%s %.0f s", what, time.Since(began).Seconds()))
				fmt.Fprint(s.out, eraseLine+"  "+s.paint(cyan, string(frames[i%len(frames)]))+" "+s.paint(dim, text))
			}
		}
	}()
	s.stopSpinner = func() { close(stop); <-stopped }
}

func (s *screen) rest() {
	if s.stopSpinner != nil {
		s.stopSpinner()
		s.stopSpinner = nil
	}
}
