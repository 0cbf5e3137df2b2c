//go:build external

// Package docker checks the files in docker/ as far as that can be done without
// an engine: Compose reads them, and their services run as processes on loopback.
// make test-image adds the tests of the image as buildah builds it, and make
// docker-test does the rest, on an engine.
package docker

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// project is a Compose file as Compose understands it.
type project struct {
	Services map[string]service
	Networks map[string]struct {
		IPAM struct{ Config []struct{ Subnet string } }
	}
}

type service struct {
	Image       string
	PullPolicy  string `json:"pull_policy"`
	Build       *struct{ Context, Dockerfile, Target string }
	Command     []string
	Environment map[string]string
	Hostname    string
	Healthcheck struct {
		Test    []string
		Disable bool
	}
	Volumes []volume
	Tmpfs   []string
	Ports   []struct {
		HostIP    string `json:"host_ip"`
		Published string
		Target    json.Number
	}
	Networks map[string]struct {
		Address string `json:"ipv4_address"`
	}
}

type volume struct{ Type, Source, Target string }

func (s service) mountPoints() (all []string) {
	for _, v := range s.Volumes {
		all = append(all, v.Target)
	}
	return append(all, s.Tmpfs...)
}

func (s service) isNode() bool { return s.Image == "glassbroker" && s.Command == nil }

func (s service) variables() (all []string) {
	for name, value := range s.Environment {
		all = append(all, name+"="+value)
	}
	return all
}

func inDocker(path ...string) string {
	return filepath.Join(harness.Root(), "docker", filepath.Join(path...))
}

var environments = []string{"single", "networks", "cluster", "zookeeper", "workshop"}

func read(t *testing.T, environment string, variables ...string) project {
	t.Helper()
	return readFile(t, inDocker(environment, "compose.yaml"), variables...)
}

// readFile runs Compose's config, which needs no engine, with no variables but those given.
func readFile(t *testing.T, file string, variables ...string) (p project) {
	t.Helper()
	program := []string{"docker", "compose"}
	if _, err := exec.LookPath("docker-compose"); err == nil {
		program = []string{"docker-compose"}
	}
	command := exec.CommandContext(harness.Context(t), program[0], append(program[1:],
		"--file", file, "--env-file", os.DevNull, "config", "--format", "json")...)
	command.Env = append(variables, "PATH="+os.Getenv("PATH"), "HOME="+os.Getenv("HOME"), "DOCKER_HOST=unix:///dev/null/none")
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, "this test needs Docker Compose, but no engine\n%s", &complaints)
	require.Empty(t, complaints.String())
	require.NoError(t, json.Unmarshal(output, &p))
	return p
}

// settings puts variables through the broker's validation, which must not even warn.
func settings(t *testing.T, variables []string) *config.Broker {
	t.Helper()
	cfg, warnings, err := config.Load("", variables, nil)
	require.NoError(t, err)
	require.Empty(t, warnings)
	return cfg
}

func TestEveryComposeFileIsSound(t *testing.T) {
	files, err := filepath.Glob(inDocker("*", "compose.yaml"))
	require.NoError(t, err)
	require.Len(t, files, len(environments))
	dockerfile, err := os.ReadFile(inDocker("Dockerfile"))
	require.NoError(t, err)

	nodes := map[string]int{}
	for _, environment := range environments {
		builders := 0
		for name, s := range read(t, environment).Services {
			t.Run(environment+"/"+name, func(t *testing.T) {
				for _, port := range s.Ports {
					assert.Equal(t, "127.0.0.1", port.HostIP)
				}
				if strings.HasPrefix(s.Image, "glassbroker") {
					assert.Equal(t, "never", s.PullPolicy, "a registry's image of that name would be a stranger's")
				} else {
					assert.Regexp(t, `^\w+:\d+\.\d+\.\d+$`, s.Image, "official and pinned")
				}
				if s.Build != nil {
					builders++
					built, err := os.ReadFile(filepath.Join(s.Build.Context, s.Build.Dockerfile))
					require.NoError(t, err)
					assert.Regexp(t, "(?m)^FROM .* AS "+s.Build.Target, string(built))
					assert.NotContains(t, string(built), "--platform", "the legacy builder leaves BUILDPLATFORM empty")
				}
				assert.False(t, s.Healthcheck.Disable, "up --wait in Compose 2.26 refuses a disabled check")
				if strings.HasPrefix(s.Image, "zookeeper:") {
					assert.ElementsMatch(t, []string{"/data", "/datalog", "/logs"}, s.mountPoints(), "or down leaves an anonymous volume")
				}
				if s.isNode() {
					nodes[environment]++
					settings(t, s.variables())
					require.Len(t, s.Volumes, 1)
					assert.Equal(t, name, s.Volumes[0].Source, "a volume of its own")
					assert.Contains(t, string(dockerfile), "\nVOLUME "+s.Volumes[0].Target+"\n")
				}
			})
		}
		assert.Equal(t, 1, builders, "%s: with none, up fails on a new machine, and two collide on the image's name", environment)
	}
	assert.Equal(t, map[string]int{"single": 1, "networks": 1, "cluster": 7, "zookeeper": 3}, nodes)
}

func TestAMovedHostPortIsTheOneAdvertised(t *testing.T) {
	for _, c := range []struct{ environment, service, variable string }{
		{"single", "kafka", "SINGLE_PORT"}, {"cluster", "broker-3", "CLUSTER_PORT_3"}, {"zookeeper", "broker-2", "ZK_BROKER_PORT_2"},
	} {
		moved := read(t, c.environment, c.variable+"=5555").Services[c.service]
		assert.Equal(t, "5555", moved.Ports[0].Published)
		assert.Equal(t, "127.0.0.1:5555", settings(t, moved.variables()).Advertised[1].Address())
	}

	seat := read(t, "workshop", "BOOK_PORT=5550", "LIVE_PORT=5551", "PLAYGROUND_PORTS=5555-5556").Services["seat"]
	var published []string
	for _, port := range seat.Ports {
		published = append(published, port.Published+":"+port.Target.String())
	}
	assert.Equal(t, []string{"5550:8080", "5551:8090", "5555:5555", "5556:5556"}, published)
	assert.Equal(t, "5555-5556", seat.Environment["GLASS_PORTS"])
}

func TestEachNetworkHasAListenerAndAClient(t *testing.T) {
	for _, c := range []struct{ variables, subnets []string }{
		{nil, []string{"192.168.100", "192.168.101", "192.168.102"}},
		{[]string{"SUBNET_1=10.7.1", "SUBNET_2=10.7.2", "SUBNET_3=10.7.3"}, []string{"10.7.1", "10.7.2", "10.7.3"}},
	} {
		p := read(t, "networks", c.variables...)
		broker := p.Services["kafka"]
		cfg := settings(t, broker.variables())
		for i, n := range []string{"1", "2", "3"} {
			subnet, network, client := c.subnets[i], "net-"+n, p.Services["client-"+n]
			assert.Equal(t, subnet+".0/24", p.Networks[network].IPAM.Config[0].Subnet)
			assert.Equal(t, subnet+".10", broker.Networks[network].Address)
			assert.Equal(t, subnet+".10", cfg.Listeners[i].Host)
			assert.EqualValues(t, 9092+i, cfg.Listeners[i].Port)
			assert.Equal(t, cfg.Listeners[i], cfg.Advertised[i])
			assert.Len(t, client.Networks, 1)
			assert.Equal(t, subnet+".20", client.Networks[network].Address)
		}
	}
}

func TestTheDevContainerIsTheSeat(t *testing.T) {
	folder := filepath.Join(harness.Root(), ".devcontainer")
	text, err := os.ReadFile(filepath.Join(folder, "devcontainer.json"))
	require.NoError(t, err)
	var dev struct{ DockerComposeFile, Service, WorkspaceFolder string }
	require.NoError(t, json.Unmarshal(text, &dev))
	seat := readFile(t, filepath.Join(folder, dev.DockerComposeFile)).Services[dev.Service]
	assert.Equal(t, []string{dev.WorkspaceFolder + "/my-exercises"}, seat.mountPoints())
}
