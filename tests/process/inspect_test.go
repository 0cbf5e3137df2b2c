package process

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestSIGQUITPrintsTheDumpAndTheBrokerLivesOn(t *testing.T) {
	node := harness.Broker(t)
	require.NoError(t, syscall.Kill(node.PID(), syscall.SIGQUIT))
	harness.WaitFor(t, "a dump on standard output", true, func() bool {
		return strings.Contains(node.Output(), `"data-plane-kafka-request-handler-7" #`)
	})
	require.NotEmpty(t, harness.Dial(t, node.Address).Metadata().Brokers)
}

func TestAClientIDStaysTextInSocketsAndRequests(t *testing.T) {
	harness.GlassOnly(t, "Apache Kafka has no inspection socket")
	node := harness.Broker(t)
	client := harness.Client(t, []string{node.Address}, kgo.ClientID("red\x1b[31m\nline"))
	require.NoError(t, client.Ping(harness.Context(t)))
	for _, tool := range []string{"sockets", "requests"} {
		require.Regexp(t, `PLAINTEXT .*"red\\x1b\[31m\\nline"\n`, harness.Run(t, "", harness.Glass(t), tool, strconv.Itoa(node.PID())))
	}
}

func TestTheDoctorFindsAnAddressThatLeadsToTheWrongPlace(t *testing.T) {
	doctor := func(address string) (string, error) {
		output, err := exec.Command(harness.Glass(t), "doctor", "--bootstrap-server", address, "--timeout-ms", "60000").CombinedOutput()
		return string(output), err
	}
	healthy := harness.Broker(t)
	output, err := doctor(healthy.Address)
	require.NoError(t, err, output)
	require.Contains(t, output, "ok    identity  broker 1")

	output, err = doctor(healthy.ControllerAddress)
	require.Error(t, err)
	require.Contains(t, output, "this is a controller's listener")

	// Two brokers that advertise the same address, as copied container settings do.
	copied := harness.New(t, cluster.Spec{Brokers: 2, Controllers: 1})
	copied.Node(2).Settings["advertised.listeners"] = "PLAINTEXT://" + copied.Node(1).Address
	for _, node := range copied.Nodes() {
		require.NoError(t, node.Launch(harness.Context(t)))
	}
	harness.Wait(t, func() error {
		if output, err := doctor(copied.Node(1).Address); err == nil || !strings.Contains(output, "leads to another broker than 2") {
			return fmt.Errorf("the doctor said: %s", output)
		}
		return nil
	})
}
