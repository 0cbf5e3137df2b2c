package container

import (
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/events"
)

const onZooKeeper = "KAFKA_ZOOKEEPER_CONNECT=zookeeper:2181 KAFKA_BROKER_ID=1 "

func (s start) addresses() (bound, advertised string) {
	for i, endpoint := range s.Advertised {
		bound += " " + s.Listeners[i].Address()
		advertised += " " + endpoint.Address()
	}
	return strings.TrimSpace(bound), strings.TrimSpace(advertised)
}

func TestOutsideTheImageNothingIsDecided(t *testing.T) {
	environment := []string{"KAFKA_CFG_NODE_ID=4", "KAFKA_CREATE_TOPICS=nonsense"}
	plan, err := Prepare(t.Context(), "my.properties", environment, nil)
	require.NoError(t, err)
	assert.Equal(t, &Plan{File: "my.properties", Environment: environment}, plan)
}

func TestWhatIsAdvertisedIsBoundToEveryAddress(t *testing.T) {
	for _, c := range []struct{ variables, bound, advertised string }{
		{"", "0.0.0.0:9092", "localhost:9092"},
		{"KAFKA_LISTENERS= KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://kafka:19092", "0.0.0.0:19092", "kafka:19092"},
		{"KAFKA_LISTENERS=PLAINTEXT://10.0.0.1:9093", "10.0.0.1:9093", "10.0.0.1:9093"},
		{"KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://kafka:29092,HOST://[::1]:9092 KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=PLAINTEXT:PLAINTEXT,HOST:PLAINTEXT",
			"0.0.0.0:29092 0.0.0.0:9092", "kafka:29092 [::1]:9092"},
		{onZooKeeper + "ALLOW_PLAINTEXT_LISTENER=yes", "0.0.0.0:9092", hostname() + ":9092"},
		{"KAFKA_CFG_LISTENERS=PLAINTEXT://0.0.0.0:9095", "0.0.0.0:9095", hostname() + ":9095"},
		{onZooKeeper + "KAFKA_ADVERTISED_HOST_NAME=192.168.99.100 KAFKA_ADVERTISED_PORT=32092", "0.0.0.0:9092", "192.168.99.100:32092"},
		{"HOSTNAME_COMMAND=hostname KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://_{HOSTNAME_COMMAND}:9094", "0.0.0.0:9094", hostname() + ":9094"},
	} {
		s := newImage(t).load(strings.Fields(c.variables)...)
		bound, advertised := s.addresses()
		assert.Equal(t, c.bound, bound, c.variables)
		assert.Equal(t, c.advertised, advertised, c.variables)
		assert.Empty(t, s.warnings, c.variables)
	}
}

func TestEveryWayOfGivingASettingWinsOverTheDefaults(t *testing.T) {
	const setting = "advertised.listeners=PLAINTEXT://kafka:19092"
	for name, give := range map[string]func(*image){
		"Apache's file":  func(i *image) { i.write("/mnt/shared/config/server.properties", setting) },
		"Bitnami's file": func(i *image) { i.write("/bitnami/kafka/config/server.properties", setting) },
		"an argument": func(i *image) {
			i.file = i.write("/my.properties", setting)
			i.write("/mnt/shared/config/server.properties", "advertised.listeners=PLAINTEXT://other:1")
		},
		"--override": func(i *image) { i.overrides = []string{setting} },
	} {
		i := newImage(t)
		give(i)
		bound, advertised := i.load().addresses()
		assert.Equal(t, "0.0.0.0:19092", bound, name)
		assert.Equal(t, "kafka:19092", advertised, name)
	}
}

func TestAVoterBindsThePortThatTheOthersDial(t *testing.T) {
	s := newImage(t).load("KAFKA_NODE_ID=2", "KAFKA_PROCESS_ROLES=controller", "KAFKA_CONTROLLER_LISTENER_NAMES=CONTROLLER",
		"KAFKA_CONTROLLER_QUORUM_VOTERS=1@one:9093,2@two:9094,3@three:9095")
	assert.Equal(t, "CONTROLLER://0.0.0.0:9094", s.setting("listeners"))
}

func TestBitnamisVariablesAreTheSettingsThatTheyMean(t *testing.T) {
	s := newImage(t).load("KAFKA_CFG_NODE_ID=7", "KAFKA_KRAFT_CLUSTER_ID=abcdefghijklmnopqrstuv", "KAFKA_ENABLE_KRAFT=yes")
	assert.EqualValues(t, 7, s.NodeID)
	assert.Equal(t, "abcdefghijklmnopqrstuv", s.ClusterID)
	assert.Empty(t, s.warnings)
}

func TestTheOffsetsTopicHasTheReplicasThatTheOtherImageGaveIt(t *testing.T) {
	for variables, want := range map[string]string{
		"KAFKA_NODE_ID=1":     "",
		"KAFKA_CFG_NODE_ID=1": "1",
		onZooKeeper:           "1",
		onZooKeeper + "KAFKA_DEFAULT_REPLICATION_FACTOR=3":       "3",
		onZooKeeper + "KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR=2": "2",
	} {
		assert.Equal(t, want, newImage(t).load(strings.Fields(variables)...).setting("offsets.topic.replication.factor"), variables)
	}
}

func TestABrokerWithoutAnIDKeepsTheOneInItsFolder(t *testing.T) {
	i := newImage(t)
	i.write(ownFolder+"/meta.properties", "version=1\nnode.id=1004\n")
	assert.EqualValues(t, 1004, i.load("KAFKA_ZOOKEEPER_CONNECT=zookeeper:2181", "KAFKA_BROKER_ID=-1").NodeID)
}

func TestOnlyTestcontainersLosesItsZooKeeper(t *testing.T) {
	for _, script := range []string{"/tmp/testcontainers_start.sh", "/testcontainers_start.sh", "/tc-start.sh"} {
		i := newImage(t)
		assert.Equal(t, "localhost:2181", i.load("KAFKA_BROKER_ID=1", "KAFKA_ZOOKEEPER_CONNECT=localhost:2181").ZooKeeperConnect)
		i.write(script, "")
		assert.Equal(t, "zookeeper:2181", i.load(strings.Fields(onZooKeeper)...).ZooKeeperConnect)
		s := i.load("KAFKA_BROKER_ID=1", "KAFKA_ZOOKEEPER_CONNECT=localhost:2181")
		assert.Empty(t, s.ZooKeeperConnect)
		assert.Contains(t, s.kinds, "zookeeper-replaced")
	}
}

func TestTheListOfTopicsIsCheckedBeforeTheStart(t *testing.T) {
	topics := newImage(t).load("KAFKA_CREATE_TOPICS=orders:3:1;prices:1:2:compact,delete", "KAFKA_CREATE_TOPICS_SEPARATOR=;").plan.topics
	require.Len(t, topics, 2)
	assert.Equal(t, topic{Topic: "orders", NumPartitions: 3, ReplicationFactor: 1}, topics[0])
	assert.Equal(t, "compact,delete", *topics[1].Configs[0].Value)
	for _, wrong := range []string{"orders", "orders:3", "orders:0:1", "orders:3:99999", "my orders:1:1"} {
		_, err := newImage(t).prepare("KAFKA_CREATE_TOPICS=" + wrong)
		assert.ErrorContains(t, err, "is not name:partitions:replicas", wrong)
	}
}

func TestRequestsFitIntoTheContainersMemory(t *testing.T) {
	for _, c := range []struct {
		limit           int64
		variable        string
		budget, largest string
	}{
		{limit: 30 << 20, budget: "10485760", largest: "10485760"},
		{limit: 30 << 20, variable: "KAFKA_SOCKET_REQUEST_MAX_BYTES=20000000", budget: "20000000", largest: "20000000"},
		{limit: 30 << 20, variable: "KAFKA_QUEUED_MAX_REQUEST_BYTES=-1", budget: "-1"},
		{limit: 600 << 20, budget: "209715200"},
		{limit: 4 << 30},
		{limit: 0},
	} {
		p := &planner{settings: newSettings("", []string{c.variable}, nil)}
		p.fitMemory(c.limit)
		assert.Equal(t, c.budget, p.get("queued.max.request.bytes"), c)
		assert.Equal(t, c.largest, p.get("socket.request.max.bytes"), c)
	}
}

func TestACorrectSetUpDrawsNoWarning(t *testing.T) {
	i := newImage(t)
	assert.Empty(t, i.load(strings.Fields(`KAFKA_SERVICE_HOST=10.0.0.7 KAFKA_SERVICE_PORT=9092 KAFKA_SERVICE_PORT_CLIENT=9092
		KAFKA_PORT=tcp://10.0.0.7:9092 KAFKA_PORT_9092_TCP_ADDR=10.0.0.7 KAFKA_UI_PORT=tcp://10.0.0.8:80 KAFKA_UI_SERVICE_HOST=10.0.0.8
		KAFKA_TRANSACTION_STATE_LOG_MIN_ISR=1 KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR=1 KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR=1
		KAFKA_NUM_RECOVERY_THREADS_PER_DATA_DIR=1 KAFKA_SOCKET_SEND_BUFFER_BYTES=102400 KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS=300000
		KAFKA_CONFLUENT_SUPPORT_METRICS_ENABLE=false`)...).warnings)
	assert.Len(t, i.load("KAFKA_NUM_PARTITONS=3", "KAFKA_NUM_IO_THREDS=3").warnings, 2, "mistakes still do")
}

func TestAClientAtTheGatewayIsToldOnceWhichPortToPublish(t *testing.T) {
	i := newImage(t)
	i.write("/proc/net/route", "Iface\tDestination\tGateway\neth0\t000011AC\t00000000\t0001\neth0\t00000000\t010011AC\t0003\n")
	s := i.load("KAFKA_LISTENERS=PLAINTEXT://:9092", "KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://localhost:32092")
	log := events.NewHandler(io.Discard)
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(s.plan.Handler(log, s.Broker)))
	for _, client := range []string{"172.17.0.1", "172.17.0.1", "172.17.0.3"} {
		events.Network.Warn("address-may-be-unreachable", "", "client", client, "address", "localhost:32092", "listener", "PLAINTEXT").Log()
	}
	entries := log.After(0)
	require.Len(t, entries, 2)
	assert.Equal(t, "INFO", entries[0].Level)
	assert.Contains(t, entries[0].Message, "-p 32092:9092")
	assert.Equal(t, "172.17.0.3", entries[1].Facts["client"], "another container is still warned of")
}
