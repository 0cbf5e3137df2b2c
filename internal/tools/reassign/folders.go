package reassign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

// inFolder is a replica for which a plan names a folder, as a rollback file does.
type inFolder struct {
	metadata.TopicPartition
	broker int32
	folder string
}

func (r inFolder) String() string { return fmt.Sprintf("%s-%d", r.TopicPartition, r.broker) }

// inFolders is in the order of the brokers.
func (p plan) inFolders() (replicas []inFolder) {
	for _, entry := range p {
		for i, folder := range entry.LogDirs {
			if folder != anyFolder {
				replicas = append(replicas, inFolder{entry.id(), entry.Replicas[i], folder})
			}
		}
	}
	slices.SortStableFunc(replicas, func(a, b inFolder) int { return cmp.Compare(a.broker, b.broker) })
	return replicas
}

// awaitFolders asks each broker for its replica's folder, until the broker has heard of the replica.
func (t *tool) awaitFolders(ctx context.Context, wanted plan) error {
	deadline := time.Now().Add(cli.Milliseconds(t.timeout))
	for pending := wanted.inFolders(); len(pending) > 0; {
		r := pending[0]
		asked := kadm.AlterReplicaLogDirsReq{r.folder: {r.Topic: {r.Partition: {}}}}
		results, err := t.admin.AlterBrokerReplicaLogDirs(ctx, r.broker, asked)
		err = cmp.Or(err, results[r.Topic][r.Partition].Err)
		switch {
		case err == nil:
			fmt.Fprintf(t.out, "Successfully started moving log directory to %s for replica %s with broker %d \n",
				r.folder, r.TopicPartition, r.broker)
			pending = pending[1:]
		case !errors.Is(err, kerr.ReplicaNotAvailable):
			return t.refuse(fmt.Sprintf("Error: Failed to alter dir for %s: %s", r, cli.Message(err, "")))
		case time.Now().After(deadline):
			return t.refuse(fmt.Sprintf("Timed out before log directory move%s could be started for: %s", plural(pending), commas(pending)))
		default:
			time.Sleep(100 * time.Millisecond)
		}
	}
	return nil
}

// verifyFolders says whether each replica is in the folder that the plan names for it.
func (t *tool) verifyFolders(ctx context.Context, wanted plan) (arrived bool, err error) {
	replicas := wanted.inFolders()
	var folders kadm.DescribedAllLogDirs
	if len(replicas) > 0 {
		cluster, err := t.admin.Metadata(ctx, wanted.topics()...)
		if err != nil {
			return false, err
		}
		folders = t.folders(ctx, cluster)
	}
	arrived = true
	var lines []string
	for _, r := range replicas {
		found, exists := folders[r.broker].LookupPartition(r.Topic, r.Partition)
		switch {
		case !exists:
			arrived = false
			lines = append(lines, fmt.Sprintf("Partition %s is not found in any live log dir on broker %d. "+
				"There is likely an offline log directory on the broker.", r.TopicPartition, r.broker))
		case found.Dir != r.folder:
			lines = append(lines, fmt.Sprintf("Partition %s on broker %d is not being moved from log dir %s to %s.",
				r.TopicPartition, r.broker, found.Dir, r.folder))
		default:
			lines = append(lines, fmt.Sprintf("Reassignment of replica %s completed successfully.", r))
		}
	}
	fmt.Fprintln(t.out, strings.Join(lines, "\n"))
	return arrived, nil
}
