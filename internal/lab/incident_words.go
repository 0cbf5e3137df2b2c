package lab

import (
	"context"
	"fmt"
	"os"
	"strings"
)

const solvedInThisRun = ".lab/solved"

// answerIncident does the requests that incidents/lib.sh adds to those of a lab. Its texts
// are in the learner's language already.
func (s *session) answerIncident(ctx context.Context, verb string, a []string) (string, error) {
	screen := s.screen
	switch verb {
	case "open":
		s.open()
	case "labelled":
		screen.gap()
		screen.paragraph("  "+screen.paint(yellow, a[0]+"  "), plain, a[1])
		screen.gap()
	case "entry":
		screen.paragraph("  "+screen.paint(cyan, a[0])+strings.Repeat(" ", max(1, 23-width(a[0]))), plain, a[1])
	case "example":
		screen.command(a[0], "")
	case "gap":
		screen.gap()
	case "busy":
		screen.busy(a[0])
	case "holds":
		screen.paragraph("  "+screen.paint(green, "✓ "), plain, a[0])
	case "does-not-hold":
		s.fail(failure{what: a[0]})
		screen.paragraph("    ", plain, a[1])
	case "solved":
		// A home that cannot be written to does not undo the cure.
		if err := s.incident.markSolved(); err != nil {
			screen.paragraph("  ", yellow, s.pick("The list will not show this one as solved: ", "해결 기록을 저장하지 못했습니다: ")+err.Error())
		}
		return "", os.WriteFile(s.path(solvedInThisRun), nil, 0o644)
	case "records":
		return copyRecords(ctx, a[0], a[1], a[2])
	case "backdate":
		return "", backdate(ctx, a[0], a[1], a[2], a[3])
	default:
		return "", fmt.Errorf("incidents/lib.sh asked for %q, which the runner does not know", verb)
	}
	return "", nil
}
