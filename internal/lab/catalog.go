package lab

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Language is "en" or "ko".
type Language string

// LanguageOf reads GLASS_LANG, and otherwise the locale.
func LanguageOf(getenv func(string) string) Language {
	name := cmp.Or(getenv("GLASS_LANG"), getenv("LC_ALL"), getenv("LC_MESSAGES"), getenv("LANG"))
	if regexp.MustCompile(`(?i)^ko($|[-_.@])`).MatchString(name) {
		return "ko"
	}
	return "en"
}

func (l Language) pick(english, korean string) string {
	if l == "ko" {
		return korean
	}
	return english
}

func (l Language) sprintf(english, korean string, values ...any) string {
	return fmt.Sprintf(l.pick(english, korean), values...)
}

// Lab is one folder of labs/.
type Lab struct {
	Number          int
	Name            string // such as quickstart
	Folder          string // such as 01-quickstart
	English, Korean string // its title
}

var titleLine = regexp.MustCompile(`(?m)^title\s+"([^"]*)"[\s\\]+"([^"]*)"`)

// All returns the labs in order.
func All(files fs.FS) ([]Lab, error) {
	scripts, err := fs.Glob(files, "labs/[0-9][0-9]-*/lab.sh")
	if err != nil {
		return nil, err
	}
	var labs []Lab
	for _, script := range scripts {
		text, err := fs.ReadFile(files, script)
		if err != nil {
			return nil, err
		}
		folder := path.Base(path.Dir(script))
		number, _ := strconv.Atoi(folder[:2]) // the pattern has made sure of the digits
		lab := Lab{Number: number, Name: folder[3:], Folder: folder}
		if title := titleLine.FindSubmatch(text); title != nil {
			lab.English, lab.Korean = string(title[1]), string(title[2])
		}
		labs = append(labs, lab)
	}
	return labs, nil
}

// Find accepts "2", "02", "lab-2", "ordering" and "02-ordering".
func Find(files fs.FS, name string, language Language) (Lab, error) {
	labs, err := All(files)
	if err != nil {
		return Lab{}, err
	}
	number, notANumber := strconv.Atoi(strings.TrimPrefix(name, "lab-"))
	for _, lab := range labs {
		if notANumber == nil && number == lab.Number || name == lab.Name || name == lab.Folder {
			return lab, nil
		}
	}
	return Lab{}, fmt.Errorf(language.pick("there is no lab %q; glass lab lists them", "없는 실습입니다: %q. 목록은 glass lab 명령으로 볼 수 있습니다"), name)
}

// List prints every lab's number, name and title.
func List(files fs.FS, out *os.File, language Language) error {
	labs, err := All(files)
	if err != nil {
		return err
	}
	s := newScreen(out)
	for _, lab := range labs {
		label := s.paint(bold, fmt.Sprintf("%3d", lab.Number)) + "  " + s.paint(cyan, fmt.Sprintf("%-16s", lab.Name))
		s.paragraph(label, plain, language.pick(lab.English, lab.Korean))
	}
	s.gap()
	s.paragraph("", dim, language.pick("Run one with glass lab N, or make lab-N in a checkout.", "실행하려면 glass lab N, 저장소 안에서는 make lab-N 명령을 입력하세요."))
	return nil
}
