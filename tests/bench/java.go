package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// Only the last line that the tool prints has percentiles.
var summary = regexp.MustCompile(`records sent, ([0-9.]+) records/sec .* 50th`)

// perfTest takes its load from Kafka's own tool, with the Java producer's defaults.
func perfTest(ctx context.Context, c *contender, sync durability) (figures, error) {
	records := scaled(300_000)
	return c.withTopic(ctx, 1, sync, func(topic string) (figures, error) {
		tool := exec.CommandContext(ctx, filepath.Join(*kafkaHome, "bin", "kafka-producer-perf-test.sh"),
			"--bootstrap-server", c.cluster.Brokers[0].Address, "--topic", topic,
			"--num-records", strconv.Itoa(records), "--record-size", "1024", "--throughput", "-1")
		tool.Env = append(tool.Environ(), "KAFKA_OPTS=-Duser.language=en -Duser.country=US") // for the decimal point
		output, err := tool.CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("%w: %s", err, output)
		}
		found := summary.FindSubmatch(output)
		if found == nil {
			return nil, fmt.Errorf("the tool printed no summary: %s", output)
		}
		rate, err := strconv.ParseFloat(string(found[1]), 64)
		if err != nil {
			return nil, err
		}
		return figures{rate}, checkCount(ctx, c, topic, records)
	})
}
