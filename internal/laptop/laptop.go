// Package laptop is glass doctor with no address. It finds out whether this machine can
// follow a workshop, and fetches nothing.
package laptop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"glassbroker/internal/cluster"
	"glassbroker/internal/lab"
)

const (
	roomNeeded = 1 << 30 // in the temporary folder
	leastJava  = 17
)

// programs are those that the labs and the incidents call, besides the tools inside glass.
var programs = strings.Fields("bash awk cat cut du find grep head od paste ps sed seq sleep sort tail tr uniq wc xargs")

// Download is something that a Java lab fetches the first time.
type Download struct {
	Labs    string // such as "16"
	Command string
	IsThere bool
}

// Checkup is one examination of this machine.
type Checkup struct {
	Lab       lab.Options
	Ports     map[int]string // each with a command that does without it
	Downloads []Download
	Out       io.Writer

	failures int
}

// Run reports whether the labs can run here. What only some of them need is a note, and no failure.
func (c *Checkup) Run(ctx context.Context) (ready bool) {
	c.checkPrograms()
	c.checkRoom(os.TempDir(), roomNeeded)
	if c.failures == 0 {
		c.tryALab(ctx)
	}
	c.checkPorts()
	c.checkJava(ctx)
	if c.failures > 0 {
		fmt.Fprintln(c.Out, c.say("This machine cannot run the labs yet.", "이 컴퓨터에서는 아직 실습을 실행할 수 없습니다."))
		return false
	}
	fmt.Fprintln(c.Out, c.say("This machine is ready. To examine a cluster, add --bootstrap-server HOST:PORT.",
		"이 컴퓨터는 준비되었습니다. 클러스터를 진단하려면 --bootstrap-server HOST:PORT 옵션을 붙이세요."))
	return true
}

func (c *Checkup) say(english, korean string, values ...any) string {
	if c.Lab.Language == "ko" {
		return fmt.Sprintf(korean, values...)
	}
	return fmt.Sprintf(english, values...)
}

func (c *Checkup) report(verdict, subject, finding string) {
	if verdict == "FAIL" {
		c.failures++
	}
	fmt.Fprintf(c.Out, "  %-5s %-9s %s\n", verdict, subject, strings.ReplaceAll(finding, "\n", "\n"+strings.Repeat(" ", 18)))
}

func (c *Checkup) checkPrograms() {
	var missing []string
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			missing = append(missing, program)
		}
	}
	if len(missing) > 0 {
		c.report("FAIL", "programs", c.say("not on PATH: %s\nInstall them. On Debian and Ubuntu, ps is in the package procps.",
			"PATH에 없는 프로그램: %s\n설치해 주세요. Debian과 Ubuntu에서 ps는 procps 패키지에 있습니다.", strings.Join(missing, " ")))
		return
	}
	c.report("ok", "programs", c.say("bash, ps and the other standard tools", "bash, ps 등 기본 도구"))
}

func (c *Checkup) checkRoom(folder string, needed uint64) {
	advice := c.say("Labs run there. Set TMPDIR to a folder of yours that has %d MB free.",
		"실습은 이 폴더에서 실행됩니다. 여유 공간이 %d MB 이상인 내 폴더를 TMPDIR에 지정하세요.", needed>>20)
	var disk unix.Statfs_t
	if err := errors.Join(unix.Statfs(folder, &disk), unix.Access(folder, unix.W_OK)); err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		c.report("FAIL", "folder", folder+": "+cause+"\n"+advice)
		return
	}
	free := disk.Bavail * uint64(disk.Bsize)
	finding := c.say("%s has %d MB free", "%s 폴더의 여유 공간 %d MB", folder, free>>20)
	if free < needed {
		c.report("FAIL", "folder", finding+"\n"+advice)
		return
	}
	c.report("ok", "folder", finding)
}

// tryALab meets whatever else would stop a lab, such as a firewall on loopback, or a
// temporary folder from which nothing may be run.
func (c *Checkup) tryALab(ctx context.Context) {
	output, err := c.runLab(ctx)
	if err != nil {
		lines := strings.Split(strings.TrimSpace(output+"\n"+err.Error()), "\n")
		c.report("FAIL", "lab", c.say("lab 1 fails. Its last lines:\n%s\nIf it was not permitted to run something, set TMPDIR to a folder of yours.",
			"실습 1이 실패합니다. 마지막 출력:\n%s\n실행 권한 문제라면 내 폴더를 TMPDIR에 지정하세요.", strings.Join(lines[max(0, len(lines)-12):], "\n")))
		return
	}
	c.report("ok", "lab", c.say("lab 1 passes: a broker started, and its records were read back", "실습 1 통과: 브로커를 띄워 레코드를 쓰고 읽었습니다"))
}

func (c *Checkup) runLab(ctx context.Context) (output string, err error) {
	first, err := lab.Find(c.Lab.Files, "1", c.Lab.Language)
	if err != nil {
		return "", err
	}
	screen, err := os.CreateTemp("", "glass-doctor-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, screen.Close(), os.Remove(screen.Name())) }()
	options := c.Lab
	options.Out, options.Step, options.Keep, options.Watch = screen, false, false, false
	status, err := lab.Run(ctx, first, options)
	if err == nil && status != 0 {
		err = fmt.Errorf("exit status %d", status)
	}
	printed, readErr := os.ReadFile(screen.Name())
	return string(printed), errors.Join(err, readErr)
}

// checkPorts says nothing of a port that is free. Labs choose free ones themselves.
func (c *Checkup) checkPorts() {
	for _, port := range slices.Sorted(maps.Keys(c.Ports)) {
		if !cluster.IsFree(port) {
			c.report("note", "port", c.say("%d is taken. Stop what has it, or use %s", "%d 포트는 사용 중입니다. 그 프로그램을 끄거나 이렇게 실행하세요: %s", port, c.Ports[port]))
		}
	}
}

func (c *Checkup) checkJava(ctx context.Context) {
	version := javaVersion(ctx)
	if version < leastJava {
		c.report("note", "java", c.say("there is no Java %d or later. Only labs 16, 23 and 24 need it, with Maven",
			"Java %d 이상이 없습니다. Java와 Maven은 실습 16, 23, 24에만 필요합니다", leastJava))
		return
	}
	c.report("ok", "java", fmt.Sprint("Java ", version))
	if _, err := exec.LookPath("curl"); err != nil {
		c.report("note", "curl", c.say("it is not on PATH. Only lab 24 needs it", "PATH에 없습니다. 실습 24에만 필요합니다"))
	}
	for _, download := range c.Downloads {
		subject := "lab " + download.Labs
		if download.IsThere {
			c.report("ok", subject, c.say("needs no network", "네트워크 없이 실행 가능"))
		} else {
			c.report("note", subject, c.say("if your plan has it, run %s beforehand, with Maven and a network",
				"진행안에 있다면 Maven과 네트워크가 되는 곳에서 미리 실행하세요: %s", download.Command))
		}
	}
}

// javaVersion is 0 if Java does not run. A Mac without Java still has a java command.
func javaVersion(ctx context.Context) int {
	java := "java"
	if home := os.Getenv("JAVA_HOME"); home != "" {
		java = filepath.Join(home, "bin", "java")
	}
	output, err := exec.CommandContext(ctx, java, "-version").CombinedOutput()
	found := regexp.MustCompile(`version "(\d+)`).FindSubmatch(output)
	if err != nil || found == nil {
		return 0
	}
	version, _ := strconv.Atoi(string(found[1])) // Java 8 calls itself 1.8, which is too old either way
	return version
}
