//go:build external

package docker

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/internal/container"
	"glassbroker/tests/harness"
)

// loopback runs an environment's services as processes, through the image's
// entry point. Only their hosts, ports and folders are changed.
type loopback struct {
	t *testing.T
	project
	folder    string
	free      []string
	addresses map[string]string // service:port, and where that is here
	processes map[string]*cluster.Process
}

func onLoopback(t *testing.T, environment string) *loopback {
	l := &loopback{t: t, project: read(t, environment), folder: t.TempDir(),
		addresses: map[string]string{}, processes: map[string]*cluster.Process{}}
	// A cluster that is never started holds ports that no other test can take.
	l.free = harness.New(t, cluster.Spec{Brokers: 3 * len(l.Services), Controllers: 1}).Addresses()

	require.NoError(t, os.Symlink(harness.Glass(t), filepath.Join(l.folder, "glass")))
	harness.Run(t, "", "sh", inDocker("image", "link-tools.sh"), l.folder)
	return l
}

// address is where the port of a service is. A published port is followed to its service.
func (l *loopback) address(host, port string) string {
	if host == "127.0.0.1" {
		for name, s := range l.Services {
			for _, p := range s.Ports {
				if p.Published == port {
					return l.address(name, p.Target.String())
				}
			}
		}
	}
	require.Contains(l.t, l.Services, host, "nothing answers at %s:%s", host, port)
	key := host + ":" + port
	if l.addresses[key] == "" {
		l.addresses[key], l.free = l.free[0], l.free[1:]
	}
	return l.addresses[key]
}

var (
	hostAndPort     = regexp.MustCompile(`([\w.-]*):(\d+)`)
	zooKeeperServer = regexp.MustCompile(`([\w-]+):(\d+):(\d+);(\d+)`)
)

// command is docker exec: a program of the image, with a service's variables.
func (l *loopback) command(name string, words ...string) *exec.Cmd {
	home := filepath.Join(l.folder, "services", name)
	command := exec.Command("env", words...)
	command.Env = []string{"PATH=" + l.folder + ":" + os.Getenv("PATH"),
		container.RootVariable + "=" + home, "LOG_DIR=" + home + "/log", "ZOO_DATA_DIR=" + home + "/data"}
	for _, finder := range []string{"HOME", "XDG_CACHE_HOME", "JAVA_HOME", "ZOOKEEPER_HOME"} {
		command.Env = append(command.Env, finder+"="+os.Getenv(finder))
	}
	for variable, value := range l.Services[name].Environment {
		if variable == "ZOO_SERVERS" {
			value = replace(zooKeeperServer, value, func(part []string) string {
				_, election, _ := strings.Cut(l.address(part[1], part[3]), ":")
				return l.address(part[1], part[2]) + ":" + election + ";" + l.address(part[1], part[4])
			})
		} else {
			value = replace(hostAndPort, value, func(part []string) string {
				if part[1] == "" {
					return l.address(name, part[2])
				}
				return l.address(part[1], part[2])
			})
		}
		command.Env = append(command.Env, variable+"="+value)
	}
	return command
}

func replace(pattern *regexp.Regexp, text string, with func(parts []string) string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string { return with(pattern.FindStringSubmatch(match)) })
}

func (l *loopback) start(names ...string) {
	for _, name := range names {
		script := inDocker("stand-in", "zookeeper.sh")
		if l.Services[name].isNode() {
			script = inDocker("image", "entrypoint.sh")
		}
		command := l.command(name, "sh", script)
		var output strings.Builder
		command.Stdout, command.Stderr = &output, &output
		process, err := cluster.StartProcess(command)
		require.NoError(l.t, err)
		l.processes[name] = process
		l.t.Cleanup(func() {
			if process.Kill(); l.t.Failed() {
				l.t.Logf("%s:\n%s", name, &output)
			}
		})
	}
}

// health runs the health check of the service, or else that of the image.
func (l *loopback) health(name string) error {
	words := []string{"glass", "health"}
	if own := l.Services[name].Healthcheck.Test; own != nil {
		words = nil
		for _, word := range own[1:] {
			words = append(words, strings.ReplaceAll(word, "127.0.0.1/2181", strings.ReplaceAll(l.address(name, "2181"), ":", "/")))
		}
	}
	if output, err := l.command(name, words...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", name, err, output)
	}
	return nil
}

func (l *loopback) up(names ...string) {
	l.start(names...)
	l.awaitHealth(names...)
}

func (l *loopback) awaitHealth(names ...string) {
	for _, name := range names {
		harness.Wait(l.t, func() error { return l.health(name) })
	}
}

// stop is docker stop, after which each must end with the code 0.
func (l *loopback) stop(names ...string) {
	for _, name := range names {
		require.NoError(l.t, l.processes[name].Signal(syscall.SIGTERM))
	}
	for _, name := range names {
		require.NoError(l.t, l.processes[name].Wait(harness.Context(l.t)), name)
	}
}

// run is docker run with a command, which takes the broker's place.
func (l *loopback) run(input string, words ...string) string {
	l.t.Helper()
	return harness.Run(l.t, input, "env", append([]string{"PATH=" + l.folder + ":" + os.Getenv("PATH"),
		"sh", inDocker("image", "entrypoint.sh")}, words...)...)
}
