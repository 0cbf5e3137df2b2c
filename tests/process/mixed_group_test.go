//go:build external

package process

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// Each client library has its own code for the group protocol, and whichever
// member leads makes the assignment for all the others.
func TestOneGroupOfJavaLibrdkafkaAndFranzGo(t *testing.T) {
	classes, sources := t.TempDir(), filepath.Join(harness.Root(), "labs", "java")
	harness.Run(t, "", "javac", "-proc:none", "-cp", filepath.Join(harness.KafkaHome(t), "libs", "*"),
		"-d", classes, "-sourcepath", sources, filepath.Join(sources, "Worker.java"))

	for seed, assignor := range []assignorNames{
		{"RangeAssignor", kgo.RangeBalancer()},
		{"CooperativeStickyAssignor", kgo.CooperativeStickyBalancer()},
	} {
		t.Run(assignor.ProtocolName(), func(t *testing.T) {
			t.Parallel()
			address := harness.Broker(t).Address
			g := &mixedGroup{
				t: t, address: address, topic: harness.Dial(t, address).Topic(mixedPartitions), name: harness.Name(t),
				assignor: assignor, classes: classes, kill: map[string]func(){},
				processed: map[string]bool{}, owners: map[int]map[int][]string{},
			}
			g.churn(rand.New(rand.NewPCG(uint64(seed), 7)))
		})
	}
}

const (
	mixedPartitions = 8
	mixedSession    = 3 * time.Second
)

type assignorNames struct {
	javaClass string
	kgo.GroupBalancer
}

type mixedGroup struct {
	t                             *testing.T
	address, topic, name, classes string
	assignor                      assignorNames
	started, sent                 int
	kill                          map[string]func() // for each running member

	mu        sync.Mutex
	processed map[string]bool
	owners    map[int]map[int][]string // by generation and partition, as the members themselves say
}

func (g *mixedGroup) churn(random *rand.Rand) {
	kinds := []string{"java", "kcat", "franz", "glass"}
	for _, kind := range kinds {
		g.add(kind)
	}
	harness.Wait(g.t, g.sharedAmongTheLiving)

	producer := harness.Client(g.t, []string{g.address}, kgo.DefaultProduceTopic(g.topic), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	for range 6 {
		var records []*kgo.Record
		for range 10 * mixedPartitions {
			g.sent++
			records = append(records, kgo.StringRecord(strconv.Itoa(g.sent)))
		}
		require.NoError(g.t, producer.ProduceSync(harness.Context(g.t), records...).FirstErr())

		victim := slices.Sorted(maps.Keys(g.kill))[random.IntN(len(g.kill))]
		g.kill[victim]()
		delete(g.kill, victim)
		g.add(kinds[random.IntN(len(kinds))])
		// The other half of the faults strike in the middle of the last one's rebalance.
		if random.IntN(2) == 0 {
			g.awaitEveryRecord()
		}
	}
	g.awaitEveryRecord()
	harness.Wait(g.t, g.sharedAmongTheLiving)

	g.mu.Lock()
	defer g.mu.Unlock()
	for generation, partitions := range g.owners {
		for partition, owners := range partitions {
			assert.Len(g.t, owners, 1, "the owners of partition %d in generation %d", partition, generation)
		}
	}
}

func (g *mixedGroup) awaitEveryRecord() {
	harness.WaitFor(g.t, "distinct records processed", g.sent, func() int {
		g.mu.Lock()
		defer g.mu.Unlock()
		return len(g.processed)
	})
}

// sharedAmongTheLiving checks that in the newest generation every partition has
// an owner, and that the owners are exactly the members that are running.
func (g *mixedGroup) sharedAmongTheLiving() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	partitions := g.owners[slices.Max(append(slices.Collect(maps.Keys(g.owners)), 0))]
	owners := slices.Concat(slices.Collect(maps.Values(partitions))...)
	slices.Sort(owners)
	living := slices.Sorted(maps.Keys(g.kill))
	if len(partitions) < mixedPartitions || !slices.Equal(slices.Compact(owners), living) {
		return fmt.Errorf("%v are running, and the owners are %v", living, g.owners)
	}
	return nil
}

func (g *mixedGroup) owns(member string, generation int, partitions []int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.owners[generation] == nil {
		g.owners[generation] = map[int][]string{}
	}
	for _, partition := range partitions {
		if owners := g.owners[generation][partition]; !slices.Contains(owners, member) {
			g.owners[generation][partition] = append(owners, member)
		}
	}
}

func (g *mixedGroup) process(value string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.processed[value] = true
}

func (g *mixedGroup) add(kind string) {
	g.started++
	member := fmt.Sprintf("%s-%d", kind, g.started)
	var kill func()
	switch kind {
	case "java":
		kill = g.startWorker(member, harness.KafkaTool(g.t, "run-class"), "Worker")
	case "glass":
		kill = g.startWorker(member, harness.Glass(g.t), "worker")
	case "kcat":
		kill = g.startKcat(member)
	case "franz":
		kill = g.startFranzGo(member)
	}
	kill = sync.OnceFunc(kill)
	g.t.Cleanup(kill)
	g.kill[member] = kill
}

// sharedSettings have the same names in Java and in librdkafka.
func sharedSettings(flag string) (arguments []string) {
	for _, setting := range []string{
		fmt.Sprint("session.timeout.ms=", mixedSession.Milliseconds()), "heartbeat.interval.ms=200",
		"auto.offset.reset=earliest", "auto.commit.interval.ms=200",
	} {
		arguments = append(arguments, flag, setting)
	}
	return arguments
}

var (
	workerOwns    = regexp.MustCompile(` assigned \S+ generation=(\d+) owns=(\S+)`)
	workerNumber  = regexp.MustCompile(`-(\d+)(?:,|$)`)
	kcatJoined    = regexp.MustCompile(`JoinGroup response: GenerationId (\d+)`)
	kcatNumber    = regexp.MustCompile(` \[(\d+)\]`)
	processedLine = regexp.MustCompile(`processed .*value=(\d+)$`)
)

func numbersIn(pattern *regexp.Regexp, text string) (numbers []int) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(match[1])
		numbers = append(numbers, number)
	}
	return numbers
}

func (g *mixedGroup) startWorker(member, program, command string) (kill func()) {
	worker := exec.Command(program, append([]string{
		command, "--bootstrap-server", g.address, "--topic", g.topic, "--group", g.name, "--name", member, "--work-ms", "5",
		"--command-property", "partition.assignment.strategy=org.apache.kafka.clients.consumer." + g.assignor.javaClass,
	}, sharedSettings("--command-property")...)...)
	worker.Env = append(os.Environ(), "CLASSPATH="+g.classes)
	return g.follow(worker, func(line string) {
		if match := workerOwns.FindStringSubmatch(line); match != nil {
			g.owns(member, numbersIn(workerOwns, line)[0], numbersIn(workerNumber, match[2]))
		}
	})
}

func (g *mixedGroup) startKcat(member string) (kill func()) {
	kcat := exec.Command("kcat", slices.Concat([]string{
		"-b", g.address, "-u", "-f", `processed value=%s\n`, "-d", "cgrp", "-X", "partition.assignment.strategy=" + g.assignor.ProtocolName(),
	}, sharedSettings("-X"), []string{"-G", g.name, g.topic})...)
	var generation int
	var owned []int
	return g.follow(kcat, func(line string) {
		named := numbersIn(kcatNumber, line)
		switch {
		case kcatJoined.MatchString(line):
			generation = numbersIn(kcatJoined, line)[0]
		case !strings.Contains(line, " rebalanced"):
		case strings.Contains(line, "revoke"):
			owned = slices.DeleteFunc(owned, func(partition int) bool { return slices.Contains(named, partition) })
		default:
			owned = append(owned, named...)
			g.owns(member, generation, owned)
		}
	})
}

// follow starts a member and reads what it prints. Killing it waits for its last line.
func (g *mixedGroup) follow(command *exec.Cmd, read func(line string)) (kill func()) {
	output, input, err := os.Pipe()
	require.NoError(g.t, err)
	command.Stdout, command.Stderr = input, input
	process, err := cluster.StartProcess(command)
	require.NoError(g.t, err)
	require.NoError(g.t, input.Close())
	var reading sync.WaitGroup
	reading.Go(func() {
		defer output.Close()
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if match := processedLine.FindStringSubmatch(lines.Text()); match != nil {
				g.process(match[1])
			}
			read(lines.Text())
		}
	})
	return func() {
		assert.True(g.t, process.Running(), "%s ended by itself", command)
		process.Kill()
		reading.Wait()
	}
}

// startFranzGo runs franz-go's own group consumer. Killing it cuts its
// connections first, so that it neither commits nor says goodbye.
func (g *mixedGroup) startFranzGo(member string) (kill func()) {
	alive, die := context.WithCancel(context.Background())
	var owned []int
	drop := func(_ context.Context, _ *kgo.Client, gone map[string][]int32) {
		owned = slices.DeleteFunc(owned, func(partition int) bool { return slices.Contains(gone[g.topic], int32(partition)) })
	}
	client, err := kgo.NewClient(
		kgo.SeedBrokers(g.address), kgo.WithContext(alive), kgo.ConsumerGroup(g.name), kgo.ConsumeTopics(g.topic),
		kgo.Balancers(g.assignor.GroupBalancer), kgo.SessionTimeout(mixedSession), kgo.HeartbeatInterval(200*time.Millisecond),
		kgo.AutoCommitInterval(200*time.Millisecond), kgo.OnPartitionsRevoked(drop), kgo.OnPartitionsLost(drop),
		kgo.OnPartitionsAssigned(func(_ context.Context, client *kgo.Client, added map[string][]int32) {
			for _, partition := range added[g.topic] {
				owned = append(owned, int(partition))
			}
			_, generation := client.GroupMetadata()
			g.owns(member, int(generation), owned)
		}),
		kgo.Dialer(func(_ context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(alive, network, address)
			if err == nil {
				context.AfterFunc(alive, func() { _ = conn.Close() })
			}
			return conn, err
		}),
	)
	require.NoError(g.t, err)
	var polling sync.WaitGroup
	polling.Go(func() {
		for alive.Err() == nil {
			client.PollFetches(alive).EachRecord(func(record *kgo.Record) { g.process(string(record.Value)) })
		}
	})
	return func() {
		die()
		polling.Wait()
		client.Close()
	}
}
