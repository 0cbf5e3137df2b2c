//go:build buildah

package docker

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// image is what docker/buildah.sh has built.
const image = "localhost/glassbroker"

// machine does what a Docker engine would for one test. It has a network of its own
// with no way out, so ports are the usual ones, and its processes end with it.
type machine struct {
	t      *testing.T
	folder string
	enter  []string // the words that run a command on it
}

// Nothing that is bound to localhost answers at these names.
const hosts = "127.0.0.1 localhost\n127.0.0.2 kafka 3f2a9c1b7e55\n127.0.0.3 zookeeper\n"

func newMachine(t *testing.T) *machine {
	m := &machine{t: t, folder: t.TempDir()}
	first := exec.Command("unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c",
		"ip link set lo up && mount -t tmpfs shm /dev/shm && echo && exec cat")
	input, err := first.StdinPipe()
	require.NoError(t, err)
	output, err := first.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, first.Start())
	t.Cleanup(func() {
		_ = input.Close()
		_ = first.Wait()
	})
	_, err = output.Read(make([]byte, 1))
	require.NoError(t, err, "the namespaces could not be made")
	namespaces := fmt.Sprintf("/proc/%d/ns/", first.Process.Pid)
	m.enter = []string{"--net=" + namespaces + "net", "--pid=" + namespaces + "pid_for_children", "--mount=" + namespaces + "mnt"}
	m.write("hosts", hosts)
	return m
}

func (m *machine) write(name, content string) string {
	path := filepath.Join(m.folder, name)
	require.NoError(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(m.t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// run runs a program of the host, which has the place of a client on the laptop.
func (m *machine) run(input string, words ...string) string {
	m.t.Helper()
	return harness.Run(m.t, input, "nsenter", slices.Concat(m.enter, words)...)
}

// launch starts a program of the host, and returns what reads its output so far.
func (m *machine) launch(words ...string) (*cluster.Process, func() string) {
	file, err := os.CreateTemp(m.folder, "output")
	require.NoError(m.t, err)
	defer file.Close()
	command := exec.Command("nsenter", slices.Concat(m.enter, words)...)
	command.Stdout, command.Stderr = file, file
	process, err := cluster.StartProcess(command)
	require.NoError(m.t, err)
	read := func() string {
		output, _ := os.ReadFile(file.Name())
		return string(output)
	}
	m.t.Cleanup(func() {
		if m.t.Failed() {
			m.t.Logf("%s:\n%s", words, read())
		}
	})
	return process, read
}

func (m *machine) startZooKeeper() {
	settings := m.write("zoo.cfg", "clientPort=2181\nadmin.enableServer=false\ndataDir="+filepath.Join(m.folder, "zookeeper"))
	m.launch("env", "LOG_DIR="+m.folder, harness.Glass(m.t), "zookeeper-server-start", settings)
	m.run("", harness.Glass(m.t), "cub", "zk-ready", "127.0.0.1:2181", "80")
}

type imageConfig struct {
	Entrypoint  []string
	Labels      map[string]string
	Volumes     map[string]struct{}
	Healthcheck struct{ Test []string }
}

func configOf(t *testing.T, name string) imageConfig {
	var inspected struct{ Docker struct{ Config imageConfig } }
	require.NoError(t, json.Unmarshal([]byte(harness.Run(t, "", "buildah", "inspect", name)), &inspected))
	return inspected.Docker.Config
}

// box is a container.
type box struct {
	*machine
	service
	config  imageConfig
	name    string
	root    string
	flags   []string
	process *cluster.Process
	log     func() string
}

// create is docker create. The flags are buildah run's.
func (m *machine) create(s service, flags ...string) *box {
	b := &box{machine: m, service: s, flags: flags}
	b.name = strings.TrimSpace(harness.Run(m.t, "", "buildah", "from", "--pull-never", "--name", rand.Text(), cmp.Or(s.Image, image)))
	m.t.Cleanup(func() { _ = exec.Command("buildah", "rm", b.name).Run() }) // buildah.sh removes the whole store anyway
	b.root = strings.TrimSpace(harness.Run(m.t, "", "buildah", "mount", b.name))
	b.config = configOf(m.t, b.name)
	b.flags = append(b.flags, "--cap-drop", "all") // as Docker does for a user who is not root
	b.flags = append(b.flags, "--no-hosts", "--hostname", cmp.Or(s.Hostname, "3f2a9c1b7e55"), "--volume", filepath.Join(m.folder, "hosts")+":/etc/hosts:ro")
	for _, variable := range s.variables() {
		b.flags = append(b.flags, "--env", variable)
	}
	for _, v := range s.Volumes {
		b.mount(v)
	}
	for target := range b.config.Volumes {
		// buildah's own anonymous volume may hide one that is mounted at the same place.
		harness.Run(m.t, "", "buildah", "config", "--volume", target+"-", b.name)
		if !slices.Contains(s.mountPoints(), target) {
			b.mount(volume{Type: "volume", Source: fmt.Sprintf("%x", sha256.Sum256([]byte(b.name+target))), Target: target})
		}
	}
	return b
}

// mount gives a new volume the owner and mode of what it covers, as Docker does, or else root's.
func (b *box) mount(v volume) {
	source := v.Source
	if v.Type == "volume" {
		source = filepath.Join(b.folder, "volumes", v.Source, "_data")
		if _, err := os.Stat(source); err != nil {
			require.NoError(b.t, os.MkdirAll(source, 0o755))
			harness.Run(b.t, "", "sh", "-c", `[ ! -d "$0" ] || cp -a "$0/." "$1"`, filepath.Join(b.root, v.Target), source)
		}
	}
	b.flags = append(b.flags, "--volume", source+":"+v.Target)
}

func (b *box) words(command ...string) []string {
	return slices.Concat([]string{"buildah", "run"}, b.flags, []string{b.name, "--"}, command)
}

// exec is docker exec.
func (b *box) exec(input string, command ...string) string {
	b.t.Helper()
	return b.run(input, b.words(command...)...)
}

func (b *box) try(command ...string) error {
	output, err := exec.CommandContext(harness.Context(b.t), "nsenter", slices.Concat(b.enter, b.words(command...))...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w: %s", command, err, output)
	}
	return nil
}

func (b *box) start() *box {
	b.process, b.log = b.launch(b.words(slices.Concat(b.config.Entrypoint, b.Command)...)...)
	return b
}

// up starts the container, and waits for the image's health check and the service's own.
func (b *box) up() *box {
	b.t.Helper()
	b.start().awaitLine("Kafka Server started")
	for _, check := range [][]string{b.config.Healthcheck.Test, b.Healthcheck.Test} {
		if len(check) > 0 && check[0] == "CMD-SHELL" {
			b.exec("", "sh", "-c", check[1])
		} else if len(check) > 0 {
			b.exec("", check[1:]...)
		}
	}
	return b
}

func (b *box) awaitLine(text string) {
	b.t.Helper()
	harness.WaitFor(b.t, "the log having "+text, true, func() bool { return strings.Contains(b.log(), text) || !b.process.Running() })
	require.Contains(b.t, b.log(), text)
}

func (b *box) down() {
	b.t.Helper()
	b.exec("", "kafka-server-stop.sh")
	require.NoError(b.t, b.process.Wait(harness.Context(b.t)))
}

// refusal is the log of a container that must not start.
func (b *box) refusal() string {
	b.t.Helper()
	b.start()
	require.ErrorContains(b.t, b.process.Wait(harness.Context(b.t)), "exit status 1")
	return b.log()
}
