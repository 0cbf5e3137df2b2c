package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"

	"glassbroker/broker/metadata"
)

// loadText loads a file, and returns its warnings and its problems as lines
// that call the file f.
func loadText(t testing.TB, content string, environment ...string) (b *Broker, warnings, problems []string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "f")
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	b, said, err := Load(file, environment, nil)
	for _, warning := range said {
		warnings = append(warnings, strings.ReplaceAll(warning.String(), file, "f"))
	}
	if err != nil {
		problems = strings.Split(strings.ReplaceAll(err.Error(), file, "f"), "\n")
	}
	return b, warnings, problems
}

func mustLoad(t testing.TB, content string, environment ...string) *Broker {
	t.Helper()
	b, _, problems := loadText(t, content, environment...)
	require.Empty(t, problems)
	return b
}

func endpoint(listener, host string, port int32) metadata.Endpoint {
	return metadata.Endpoint{Listener: listener, Host: host, Port: port}
}

const (
	combined   = "process.roles=broker,controller\nnode.id=1\ncontroller.listener.names=CONTROLLER\nlisteners=PLAINTEXT://:9092,CONTROLLER://:9093\n"
	brokerOnly = "process.roles=broker\nnode.id=2\ncontroller.listener.names=CONTROLLER\ncontroller.quorum.voters=1@localhost:9093\n"
)

func TestNoSettingsMakeASingleNodeOnLoopback(t *testing.T) {
	b, warnings, err := Load("", []string{"PATH=/bin", "KAFKA_HEAP_OPTS=-Xmx1G", "KAFKA_HOME=/opt/kafka"}, nil)
	require.NoError(t, err)
	assert.Empty(t, warnings)
	assert.True(t, b.IsBroker && b.IsController)
	assert.Equal(t, []metadata.Endpoint{endpoint("PLAINTEXT", "localhost", 9092), endpoint("CONTROLLER", "127.0.0.1", 0)}, b.Listeners)
	assert.Equal(t, b.Listeners[:1], b.Advertised)
	assert.Equal(t, []Voter{{1, "127.0.0.1:0"}}, b.Voters)
	assert.Equal(t, "./data", b.LogDir)
	assert.EqualValues(t, 1, b.OffsetsTopicReplicationFactor)
}

func TestAnyClusterSettingBringsKafkasDefaults(t *testing.T) {
	b := mustLoad(t, brokerOnly)
	assert.Equal(t, []metadata.Endpoint{endpoint("PLAINTEXT", "", 9092)}, b.Listeners)
	assert.Equal(t, []metadata.Endpoint{endpoint("PLAINTEXT", hostname(), 9092)}, b.Advertised)
	assert.EqualValues(t, 3, b.OffsetsTopicReplicationFactor)
	assert.False(t, b.IsController)
}

func TestAControllerThatNamesItselfIsALoneVoter(t *testing.T) {
	b, warnings, problems := loadText(t, combined+`controller.quorum.bootstrap.servers=localhost:9093
advertised.listeners=PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
transaction.state.log.load.buffer.size=1`)
	require.Empty(t, problems)
	assert.Equal(t, []Voter{{1, "localhost:9093"}}, b.Voters)
	assert.Equal(t, []metadata.Endpoint{endpoint("PLAINTEXT", "localhost", 9092)}, b.Advertised)
	assert.Equal(t, []string{"f:8: Kafka has transaction.state.log.load.buffer.size, but this broker does not act on it"}, warnings)
}

func TestATutorialsZooKeeperEnvironment(t *testing.T) {
	b := mustLoad(t, "", "KAFKA_ZOOKEEPER_CONNECT=zk1:2181, zk2:2181/kafka", "KAFKA_BROKER_ID=7", "KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR=1",
		"KAFKA_LISTENERS=PLAINTEXT://:9092", "KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://kafka:9092", "CLUSTER_ID=MkU3OEVBNTcwNTJENDM2Qk")
	assert.EqualValues(t, 7, b.NodeID)
	assert.Equal(t, "zk1:2181,zk2:2181/kafka", b.ZooKeeperConnect)
	assert.Equal(t, 18*time.Second, b.ZooKeeperConnectTimeout)
	assert.Equal(t, "MkU3OEVBNTcwNTJENDM2Qk", b.ClusterID)
	assert.Len(t, b.Listeners, 1)
	assert.Empty(t, b.Voters)
}

func TestLaterSourcesWin(t *testing.T) {
	file := filepath.Join(t.TempDir(), "f")
	require.NoError(t, os.WriteFile(file, []byte("num.partitions=1\nnum.io.threads=many\nbackground.threads=1"), 0o600))
	b, _, err := Load(file, []string{"KAFKA_NUM_IO_THREADS=2", "KAFKA_BACKGROUND_THREADS=2"}, []string{"background.threads=3"})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 2, 3}, []int{int(b.NumPartitions), b.IOThreads, b.BackgroundThreads})
	assert.Equal(t, "a.b_c-d", settingName("KAFKA_A_B__C___D"))
}

func TestAFileMeansTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "# 리스너 설정\nlisteners=A://localhost:1,B://[::1]:2\nlistener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT\n" +
		"inter.broker.listener.name=A\nauto.create.topics.enable=false\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	cp949, _ := korean.EUCKR.NewEncoder().String(clean)
	want := mustLoad(t, clean)
	assert.Equal(t, []metadata.Endpoint{endpoint("A", "localhost", 1), endpoint("B", "::1", 2)}, want.Advertised)
	for name, saved := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          utf16,
		"CP949 comments":  cp949,
		"spaces":          strings.NewReplacer(",", " , ", "=", " = ", "\n", " \t\n  ").Replace(clean),
		"no-break spaces": strings.NewReplacer("=", "\u00a0=\u00a0", "\n", "\u00a0\n").Replace(clean),
		"other case":      strings.NewReplacer("A:", "a:", "=A", "=a", "PLAINTEXT", "plaintext", "false", "FALSE").Replace(clean),
		"continued lines": strings.ReplaceAll(clean, ",", ",\\\r\n    "),
	} {
		got, warnings, problems := loadText(t, saved)
		require.Empty(t, problems, name)
		assert.Empty(t, warnings, name)
		got.static = want.static
		assert.Equal(t, want, got, name)
	}
}

func TestEachMistakeIsOneProblemThatNamesItsCause(t *testing.T) {
	for content, want := range map[string]string{
		"\nnum.io.threads=0":                       "f:2: num.io.threads=0: Value must be at least 1",
		"num.partitions=3000000000":                "Not a number of type INT",
		"delete.topic.enable=yes":                  "either true or false",
		"num.partitions=3 # three":                 "a comment needs a line of its own. Write num.partitions=3",
		`log.dirs="/data"`:                         "quotes would be part of the value. Write log.dirs=/data",
		"log.dirs=/a,/b":                           "exactly one folder",
		"log.dirs=~/data":                          "only a shell knows",
		"log.dirs=${HOME}/data":                    "is not filled in",
		`log.dirs=C:\tmp\kafka`:                    `forward slashes`,
		"log.dirs=/\xb5\xa5":                       "Save the file as UTF-8",
		`log.dirs=\users`:                          "f:1: this line is not name=value",
		"log.retention.hours=0":                    "-1 (for ever) or at least 1",
		"replica.lag.time.max.ms=100":              "at least replica.fetch.wait.max.ms, which is 500",
		"node.id=1\nbroker.id=2":                   "the older name of node.id, which is 1",
		"authorizer.class.name=x":                  "cannot load a Java class",
		"listeners=INSIDE://9092":                  "Write INSIDE://:9092",
		"listeners=PLAINTEXT://::1:9092":           "an IPv6 address goes in [ ]",
		"listeners=localhost:9092":                 "Write PLAINTEXT://localhost:9092",
		"listeners=PLAINTEXT://localhost":          "Write PLAINTEXT://localhost:9092",
		"listeners=PLAINTEXT://:1,PLAINTEXT://:2":  "two listeners are named PLAINTEXT",
		"listeners=PLAINTEXT://:1,B://:2":          "the listener B has no protocol. Add B:PLAINTEXT",
		"ssl.provider=x":                           "is about security",
		"listeners=PLAINTEXT://:1,CONTROLLER://:1": "both use port 1",
		"listeners=PLAINTEXT://0.0.0.0:1":          "listeners is where to bind; advertised.listeners is what clients dial",
		"advertised.listeners=PLAINTEXT://localhost:1,B://localhost:2":      "B is not one of the listeners (PLAINTEXT",
		"inter.broker.listener.name=INSIDE":                                 "INSIDE, which is not advertised. Set it to one of: PLAINTEXT",
		"listener.security.protocol.map=A=PLAINTEXT":                        "is not NAME:PROTOCOL",
		"zookeeper.connect=zk:2181":                                         "broker.id is not set",
		"zookeeper.connect=a/k,b/k\nbroker.id=1":                            "at most one /chroot",
		"zookeeper.connect=zk\nbroker.id=1\ncontroller.quorum.voters=1@a:1": "zookeeper.connect is set too (f:1)",

		combined: "controller.quorum.voters is not set",
		combined + "controller.quorum.voters=localhost:9093":                   "is not id@host:port",
		combined + "controller.quorum.voters=1@a:1,1@b:1":                      "repeats the id",
		combined + "controller.quorum.voters=2@localhost:9093":                 "must be one of the voters",
		combined + "controller.quorum.bootstrap.servers=elsewhere:9093":        "cannot join a running quorum",
		combined + "controller.quorum.bootstrap.servers=localhost:9093,b:9093": "cannot join a running quorum",
		brokerOnly + "controller.listener.names=C://:9093":                     "the name of the controllers' listener",
		brokerOnly + "node.id=1":                                               "needs an id that no voter has",
		brokerOnly + "listeners=PLAINTEXT://:1,CONTROLLER://:2":                "this node is only a broker",
		brokerOnly + "listener.security.protocol.map=PLAINTEXT:PLAINTEXT":      "Add CONTROLLER:PLAINTEXT",
	} {
		_, _, problems := loadText(t, content)
		if assert.Len(t, problems, 1, content) {
			assert.Contains(t, problems[0], want)
		}
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	_, _, problems := loadText(t, "num.partitions=x\nlisteners=A://:1,B://:2", "KAFKA_NUM_IO_THREADS=-1")
	require.Len(t, problems, 5)
	for i, want := range []string{"f:1: num.partitions", "KAFKA_NUM_IO_THREADS: num.io.threads", "Add A:PLAINTEXT", "Add B:PLAINTEXT", "one of: A, B"} {
		assert.Contains(t, problems[i], want)
	}
}

func TestWhatDoesNothingIsNamedWithoutItsValue(t *testing.T) {
	for content, want := range map[string]string{
		"advertiesd.listeners=secret":               "Did you mean advertised.listeners?",
		"KAFKA_LOG_DIRS=secret":                     "Did you mean log.dirs?",
		"retention.ms=secret":                       "Did you mean log.retention.ms?",
		"advertised.host.name=secret":               "Did you mean advertised.listeners?",
		"metric.reporters=secret":                   "Kafka has metric.reporters",
		"log.cleaner.threads=secret":                "Kafka has log.cleaner.threads",
		"confluent.balancer.enable=secret":          "belongs to Confluent's products",
		"# nothing else":                            "f has no settings in it",
		"colour=secret":                             "f:1: colour is not a broker setting and does nothing",
		"num.partitions=1\nnum.partitions=2":        "f:2: num.partitions is also set at f:1",
		"advertised.listeners=PLAINTEXT://far:9092": "set listeners=PLAINTEXT://0.0.0.0:9092",
	} {
		_, warnings, problems := loadText(t, content)
		assert.Empty(t, problems, content)
		if assert.Len(t, warnings, 1, content) {
			assert.Contains(t, warnings[0], want)
			assert.NotContains(t, warnings[0], "secret")
		}
	}
}

func TestTheSampleFilesLoadWithoutAWord(t *testing.T) {
	for _, name := range []string{"server", "broker", "controller"} {
		b, warnings, err := Load("../../config/"+name+".properties", nil, nil)
		require.NoError(t, err, name)
		assert.Empty(t, warnings, name)
		for _, listener := range b.Listeners {
			assert.True(t, isLoopback(listener.Host), name)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(combined + "controller.quorum.bootstrap.servers=localhost:9093")
	f.Add(brokerOnly + "advertised.listeners=PLAINTEXT://[::1]:0\nlog.retention.minutes=5")
	f.Add("zookeeper.connect=a,b/c\nbroker.id=1\nlog.dirs=\\u0041\\\n b")
	f.Add("controller.listener.names=C\nlisteners=PLAINTEXT://:1,C://:2")
	f.Fuzz(func(t *testing.T, content string) {
		properties, err := parseProperties("f", []byte(content))
		b, _, err := load(properties, err, nil, nil)
		if err != nil {
			return
		}
		assert.NotEmpty(t, b.LogDir)
		assert.NotEmpty(t, b.Listeners)
		assert.NotEqual(t, b.ZooKeeperConnect == "", len(b.Voters) == 0, "metadata is kept in exactly one place")
		if b.IsBroker {
			_, found := find(b.Advertised, b.InterBrokerListener)
			assert.True(t, found, "other brokers can reach this one")
		}
		assert.Positive(t, b.Topic(&metadata.Image{}, "t").SegmentAge)
		assert.Len(t, b.Describe(&metadata.Image{}, metadata.Resource{Kind: metadata.BrokerResource}), len(byName)-2,
			"all but the two throttled rates")
	})
}
