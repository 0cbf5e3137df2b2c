//go:build buildah

package docker

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

// quick spares a group the wait for more members.
func quick() map[string]string {
	return map[string]string{"KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS": "0", "KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS": "1"}
}

func (b *box) produce(address, records string) {
	b.t.Helper()
	b.exec(records, "kafka-console-producer.sh", "--bootstrap-server", address, "--topic", "greetings")
}

// consume reads on from where the group has committed.
func (b *box) consume(address string) string {
	b.t.Helper()
	return b.exec("", "kafka-console-consumer", "--bootstrap-server", address, "--topic", "greetings", "--group", "readers",
		"--from-beginning", "--max-messages", "1")
}

func (b *box) servesAGroup(address string) {
	b.t.Helper()
	b.produce(address, "first\nsecond\n")
	assert.Equal(b.t, "first\n", b.consume(address))
}

func (b *box) hasNotWarned() {
	b.t.Helper()
	assert.NotRegexp(b.t, `\] (WARN|ERROR) `, b.log())
}

func TestImageTakesThePlaceOfAnother(t *testing.T) {
	t.Parallel()
	for manner, want := range map[string]struct{ address, broker, topics string }{
		"apache":       {"kafka:19092", "broker 5 at kafka:19092", ""},
		"confluent":    {"kafka:29092", "broker 2 at kafka:29092", ""},
		"bitnami":      {"kafka:9092", "broker 0 at kafka:9092", ""},
		"wurstmeister": {"kafka:9092", "broker 1001 at kafka:9092", `(?s)Topic: orders.*PartitionCount: 3.*Topic: prices.*cleanup.policy=compact`},
	} {
		t.Run(manner, func(t *testing.T) {
			t.Parallel()
			services := readFile(t, filepath.Join("testdata", manner+".yaml")).Services
			m := newMachine(t)
			if _, needed := services["zookeeper"]; needed {
				m.startZooKeeper()
			}
			first := m.create(services["kafka"]).up()
			if want.topics != "" {
				assert.Regexp(t, want.topics, first.exec("", "kafka-topics.sh", "--bootstrap-server", want.address, "--describe"))
			}
			first.servesAGroup(want.address)
			first.hasNotWarned()
			first.down()

			second := m.create(services["kafka"]).up()
			assert.Contains(t, second.exec("", "kcat", "-L", "-b", want.address), want.broker)
			assert.Equal(t, "second\n", second.consume(want.address), "the records and the group's offset are kept")
			second.hasNotWarned()
		})
	}
}

func TestImageGivesEachBrokerOnZooKeeperTheNextID(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startZooKeeper()
	var last *box
	for _, port := range []string{"9092", "9093"} {
		last = m.create(service{Environment: map[string]string{"KAFKA_ZOOKEEPER_CONNECT": "zookeeper:2181/shop", "KAFKA_PORT": port}}).up()
	}
	last.exec("", "cub", "kafka-ready", "-z", "zookeeper:2181/shop", "2", "60")
	assert.Contains(t, last.exec("", "kcat", "-L", "-b", "kafka:9093"), "broker 1002 at 3f2a9c1b7e55:9093")
	assert.ErrorContains(t, last.try("cub", "kafka-ready", "-b", "kafka:9093", "3", "3"), "not ready")
}

func TestImageRunsAsAnyUserFromAnyCommand(t *testing.T) {
	t.Parallel()
	s := service{Command: []string{"kafka-server-start.sh"}, Environment: quick(), Volumes: []volume{{"volume", "data", "/tmp/kafka-logs"}}}
	m := newMachine(t)
	first := m.create(s, "--user", "1234:1234").up()
	first.exec("", "nc", "-z", "kafka", "9092")
	first.servesAGroup("localhost:9092")
	first.down()
	assert.Equal(t, "second\n", m.create(s, "--user", "1234:1234").up().consume("localhost:9092"))
}

func TestImageExplainsAFolderThatIsRoots(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	require.NoError(t, os.Chmod(folder, 0o755))
	log := newMachine(t).create(service{Volumes: []volume{{"bind", folder, "/var/lib/kafka/data"}}}).refusal()
	assert.Regexp(t, `runs as user 1000.*/var/lib/kafka/data: it belongs to user 0.*chown -R 1000:1000`, log)
}

// buildah has no --read-only, so the places that a node would write to are mounted so.
func TestImageIsHealthyWhenOnlyItsDataCanBeWritten(t *testing.T) {
	t.Parallel()
	empty := t.TempDir()
	require.NoError(t, os.Chmod(empty, 0o777))
	newMachine(t).create(service{Environment: quick()},
		"--volume", empty+":/var/log/kafka:ro", "--volume", empty+":/tmp:ro").up().servesAGroup("localhost:9092")
}

// The limit is a mock of the cgroup's files, so the test itself looks at what the node took.
func TestImageKeepsWithinItsMemory(t *testing.T) {
	t.Parallel()
	const limit = 64 << 20
	m := newMachine(t)
	own, err := os.ReadFile("/proc/self/cgroup")
	require.NoError(t, err)
	for line := range strings.Lines(string(own)) {
		for group := strings.SplitN(strings.TrimSpace(line), ":", 3)[2]; ; group = filepath.Dir(group) {
			m.write("cgroup/"+group+"/memory.limit_in_bytes", strconv.Itoa(limit))
			m.write("cgroup/"+group+"/memory.stat", "hierarchical_memory_limit "+strconv.Itoa(limit))
			m.write("cgroup/"+group+"/memory.max", strconv.Itoa(limit))
			if group == "/" {
				break
			}
		}
	}
	// Only this machine sees the mock. The first place is version 1's, and the second version 2's.
	m.run("", "sh", "-c", `mount --bind "$0" /sys/fs/cgroup/memory || mount --bind "$0" /sys/fs/cgroup`, filepath.Join(m.folder, "cgroup"))
	b := m.create(service{}).up()
	assert.Contains(t, b.log(), "memory-limited")
	const producers = 40
	sent := m.run(strings.Repeat("bootstrap.servers=127.0.0.1:9092\n", producers), "xargs", "--max-args=1", "--max-procs=0",
		harness.Glass(t), "producer-perf-test", "--topic", "large", "--num-records", "8", "--record-size", "1000000", "--throughput", "-1", "--command-property")
	assert.Len(t, regexp.MustCompile(`(?m)^8 records sent.* 99.9th`).FindAllString(sent, -1), producers)
	status := m.run("", "sh", "-c", `cat "/proc/$(pgrep --newest --full '^glass server-start')/status"`)
	peak, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindStringSubmatch(status)[1])
	require.NoError(t, err)
	t.Logf("the node's peak was %d MiB, with %s", peak>>10, regexp.MustCompile(`Threads:.*`).FindString(status))
	assert.Less(t, peak<<10, limit)
}

// Both ends of the cable are on this test's own machine, which so is its own gateway.
func TestImageTellsTheHostWhichPortToPublish(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("", "sh", "-ec", `ip link add eth0 type veth peer name bridge0; ip link set eth0 up; ip link set bridge0 up
		ip address add 192.0.2.2/24 dev eth0; ip route add default via 192.0.2.1; ip address add 192.0.2.1/32 dev bridge0`)
	b := m.create(service{}).up()
	m.run("", harness.Glass(t), "doctor", "--bootstrap-server", "192.0.2.1:9092", "--timeout-ms", "60000")
	assert.Equal(t, 1, strings.Count(b.log(), "this container needs -p 9092:9092"))
	b.hasNotWarned()
}

// Each module gives the container variables, copies a script in, and waits for a line.
func TestImageServesTestcontainers(t *testing.T) {
	t.Parallel()
	const (
		advertise = "export KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://localhost:9093,BROKER://$(hostname):9092\n"
		embedded  = "echo clientPort=2181 >zookeeper.properties\nzookeeper-server-start zookeeper.properties &\nexport KAFKA_ZOOKEEPER_CONNECT=localhost:2181\n"
		steps     = "/etc/confluent/docker/"
		format    = "sed -i /ZOOKEEPER/d " + steps + "configure\necho 'kafka-storage format -t $(kafka-storage random-uuid) -c /etc/kafka/kafka.properties' >>" + steps + "configure\n"
		launch    = ". " + steps + "bash-config\n: >" + steps + "ensure\n" + steps + "configure\n" + steps + "launch\n"
	)
	for module, c := range map[string]struct {
		kraft              bool
		file, script, line string
		more               string // variables that are this module's own
	}{
		// With a listener from withListener, and as a set leaves them: in no order.
		"java": {true, "/tmp/testcontainers_start.sh", "KAFKA_ADVERTISED_LISTENERS+=,TC-0://kafka:19092\n/etc/kafka/docker/run",
			"Transitioning from RECOVERY to RUNNING", `BROKER_ID= TRANSACTION_STATE_LOG_REPLICATION_FACTOR=1
			LISTENERS=CONTROLLER://0.0.0.0:9094,TC-0://kafka:19092,BROKER://0.0.0.0:9092,PLAINTEXT://0.0.0.0:9093
			LISTENER_SECURITY_PROTOCOL_MAP=TC-0:PLAINTEXT,BROKER:PLAINTEXT,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT`},
		"node": {true, "/tmp/testcontainers_start.sh", steps + "run", "Kafka Server started",
			"ADVERTISED_LISTENERS=BROKER://localhost:9092 CONFLUENT_SUPPORT_METRICS_ENABLE=false"},
		"go":             {true, "/usr/sbin/testcontainers_start.sh", format + launch, "Transitioning from RECOVERY to RUNNING", ""},
		"python":         {false, "/tc-start.sh", embedded + launch, "[KafkaServer id=1] started", ""},
		"the older java": {false, "/tmp/testcontainers_start.sh", embedded + steps + "run", "[KafkaServer id=1] started", ""},
	} {
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			s := service{Command: []string{"sh", "-c", c.file}, Environment: quick()}
			variables := `BROKER_ID=1 INTER_BROKER_LISTENER_NAME=BROKER OFFSETS_TOPIC_REPLICATION_FACTOR=1 TRANSACTION_STATE_LOG_MIN_ISR=1
				LOG_FLUSH_INTERVAL_MESSAGES=9223372036854775807 LISTENERS=PLAINTEXT://0.0.0.0:9093,BROKER://0.0.0.0:9092
				LISTENER_SECURITY_PROTOCOL_MAP=BROKER:PLAINTEXT,PLAINTEXT:PLAINTEXT`
			if c.kraft {
				variables += `,CONTROLLER:PLAINTEXT LISTENERS=PLAINTEXT://0.0.0.0:9093,BROKER://0.0.0.0:9092,CONTROLLER://0.0.0.0:9094
					NODE_ID=1 PROCESS_ROLES=broker,controller CONTROLLER_LISTENER_NAMES=CONTROLLER CONTROLLER_QUORUM_VOTERS=1@localhost:9094`
				s.Environment["CLUSTER_ID"] = "4L6g3nShT-eMCtK--X86sw"
			}
			for _, variable := range strings.Fields(variables + " " + c.more) {
				name, value, _ := strings.Cut(variable, "=")
				s.Environment["KAFKA_"+name] = value
			}
			maps.DeleteFunc(s.Environment, func(_, value string) bool { return value == "" })
			b := newMachine(t).create(s)
			require.NoError(t, os.WriteFile(filepath.Join(b.root, c.file), []byte("#!/bin/bash\n"+advertise+c.script), 0o755))
			b.start().awaitLine(c.line)
			b.servesAGroup("localhost:9093")
			b.hasNotWarned()
		})
	}
}

func TestImageIsLabelledAndKeepsNoPackages(t *testing.T) {
	t.Parallel()
	b := newMachine(t).create(service{})
	assert.Equal(t, "Glassbroker", b.config.Labels["org.opencontainers.image.title"])
	assert.Empty(t, b.exec("", "sh", "-c", "ls /var/cache/apt /var/cache/apt/archives | sed -n '/\\.deb$/p; /\\.bin$/p'"))
}

func TestImageHasTheNoticesOfItsLibraries(t *testing.T) {
	t.Parallel()
	notices := newMachine(t).create(service{}).exec("", "cat", "/usr/local/share/glassbroker/THIRD-PARTY-NOTICES.txt")
	assert.Contains(t, notices, "github.com/hashicorp/raft@")
}

func TestImageWithoutItsBinarySaysSo(t *testing.T) {
	t.Parallel()
	assert.Contains(t, newMachine(t).create(service{Image: "localhost/no-binary"}).refusal(), "dist/glass-linux was missing")
}
