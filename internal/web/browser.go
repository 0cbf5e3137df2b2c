package web

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/term"
)

// OpenBrowser shows a page to somebody who sits at a desktop. Anywhere else,
// such as in a script or a container, the printed address has to do.
func OpenBrowser(url string) {
	opener := "open"
	if runtime.GOOS != "darwin" {
		opener = "xdg-open"
		if os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
			return
		}
	}
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		return
	}
	command := exec.Command(opener, url)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C ends glass, not the browser
	go func() { _ = command.Run() }()
}
