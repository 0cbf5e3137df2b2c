package cluster

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/magiconair/properties"
)

// PropertiesFile is where the node's settings are written.
func (n *Node) PropertiesFile() string { return filepath.Join(n.Dir, "server.properties") }

// Prepare does in advance what a first start would do before it has a process,
// so that the start itself can be timed.
func (n *Node) Prepare(ctx context.Context) error {
	_, err := n.command(ctx)
	return err
}

// command prepares the node's folder and returns what starts the node.
func (n *Node) command(ctx context.Context) (*exec.Cmd, error) {
	if err := n.writeProperties(); err != nil {
		return nil, err
	}
	spec := n.cluster.Spec
	command := exec.Command(spec.Glass, "server-start", n.PropertiesFile())
	if spec.KafkaHome != "" {
		if err := n.formatForKafka(ctx); err != nil {
			return nil, err
		}
		command = exec.Command(filepath.Join(spec.KafkaHome, "bin", "kafka-server-start.sh"), n.PropertiesFile())
	}
	command.Env = n.environment()
	return command, nil
}

func (n *Node) writeProperties() error {
	settings := properties.LoadMap(n.Settings)
	settings.Sort()
	var text bytes.Buffer
	if _, err := settings.Write(&text, properties.ISO_8859_1); err != nil {
		return err
	}
	if err := os.MkdirAll(n.Dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(n.PropertiesFile(), text.Bytes(), 0o644)
}

// environment leaves out the variables that would override the node's file. The
// JVM's options stay.
func (n *Node) environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "CLUSTER_ID" || strings.HasPrefix(name, "KAFKA_") && !strings.HasSuffix(name, "_OPTS")
	})
	return append(inherited, "LOG_DIR="+n.LogDir())
}

// formatForKafka formats a blank data folder, which Apache Kafka does not do for
// itself.
func (n *Node) formatForKafka(ctx context.Context) error {
	spec := n.cluster.Spec
	if _, err := os.Stat(filepath.Join(n.DataDir(), "meta.properties")); err == nil || spec.ZooKeeper != "" {
		return nil
	}
	format := exec.CommandContext(ctx, filepath.Join(spec.KafkaHome, "bin", "kafka-storage.sh"), "format",
		"--cluster-id", n.cluster.clusterID, "--config", n.PropertiesFile())
	format.Env = n.environment()
	if output, err := format.CombinedOutput(); err != nil {
		return fmt.Errorf("formatting: %w: %s", err, output)
	}
	return nil
}
