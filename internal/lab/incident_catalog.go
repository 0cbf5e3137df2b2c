package lab

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// Incident is one script of incidents/.
type Incident struct {
	Number          int
	English, Korean string // its title, which is a symptom and never a cause
	script          string // with incidents/lib.sh before it
}

// Incidents returns them in order.
func Incidents(files fs.FS) ([]Incident, error) {
	library, err := fs.ReadFile(files, "incidents/lib.sh")
	if err != nil {
		return nil, err
	}
	names, err := fs.Glob(files, "incidents/[0-9][0-9]-*.sh")
	if err != nil {
		return nil, err
	}
	var incidents []Incident
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		title := titleLine.FindSubmatch(text)
		if title == nil {
			return nil, fmt.Errorf("%s has no title", name)
		}
		number, _ := strconv.Atoi(path.Base(name)[:2]) // the pattern has made sure of the digits
		incidents = append(incidents, Incident{
			Number: number, English: string(title[1]), Korean: string(title[2]),
			script: string(library) + string(text) + "\n_main \"$@\"\n",
		})
	}
	return incidents, nil
}

// FindIncident accepts "2", "02" and "incident-2".
func FindIncident(files fs.FS, name string, language Language) (Incident, error) {
	incidents, err := Incidents(files)
	if err != nil {
		return Incident{}, err
	}
	number, notANumber := strconv.Atoi(strings.TrimPrefix(name, "incident-"))
	for _, incident := range incidents {
		if notANumber == nil && number == incident.Number {
			return incident, nil
		}
	}
	return Incident{}, errors.New(language.sprintf("there is no incident %q; glass incident lists them",
		"없는 장애 대응 문제입니다: %q. 목록은 glass incident 명령으로 볼 수 있습니다", name))
}

// ListIncidents prints every number and title, and marks those that this user has solved.
func ListIncidents(files fs.FS, out *os.File, language Language) error {
	incidents, err := Incidents(files)
	if err != nil {
		return err
	}
	s := newScreen(out)
	solved := 0
	for _, incident := range incidents {
		mark := " "
		if incident.wasSolved() {
			mark = s.paint(green, "✓")
			solved++
		}
		label := s.paint(bold, fmt.Sprintf("%3d", incident.Number)) + " " + mark + " "
		s.paragraph(label, plain, language.pick(incident.English, incident.Korean))
	}
	s.gap()
	s.paragraph("", dim, language.sprintf("Solved: %d of %d. Start one with glass incident N, or make incident-N in a checkout.",
		"%[2]d개 중 %[1]d개 해결. 시작하려면 glass incident N, 저장소 안에서는 make incident-N 명령을 입력하세요.", solved, len(incidents)))
	return nil
}

// solvedFile exists once the incident is solved. It is the user's and not a checkout's,
// so make incidents and an installed glass agree.
func (i Incident) solvedFile() (string, error) {
	folder, err := os.UserConfigDir()
	return filepath.Join(folder, "glassbroker", "solved", fmt.Sprint("incident-", i.Number)), err
}

func (i Incident) wasSolved() bool {
	file, err := i.solvedFile()
	return err == nil && exists(file)
}

func (i Incident) markSolved() error {
	file, err := i.solvedFile()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, nil, 0o644)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
