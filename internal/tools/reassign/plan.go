//nolint:staticcheck // Kafka's messages begin with a capital
package reassign

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

const anyFolder = "any"

// placement is where one partition's replicas are, or should be.
type placement struct {
	Topic     string   `json:"topic"`
	Partition *int32   `json:"partition"` // nil if the file left it out
	Replicas  []int32  `json:"replicas"`
	LogDirs   []string `json:"log_dirs"`
}

func (p placement) id() metadata.TopicPartition {
	return metadata.TopicPartition{Topic: p.Topic, Partition: *p.Partition}
}

// plan is in the order of its partitions.
type plan []placement

type planFile struct {
	Version    int  `json:"version"`
	Partitions plan `json:"partitions"`
}

func readPlan(name string) (plan, error) {
	file := planFile{Version: 1}
	if err := cli.ReadJSON(name, &file); err != nil {
		return nil, err
	}
	if file.Version != 1 {
		return nil, fmt.Errorf("Not supported version field value %d", file.Version)
	}
	if len(file.Partitions) == 0 {
		return nil, errors.New("Partition reassignment list cannot be empty")
	}
	for i, p := range file.Partitions {
		switch {
		case p.Topic == "" || p.Partition == nil:
			return nil, fmt.Errorf(`Entry %d of %s needs both "topic" and "partition"`, i+1, name)
		case len(p.Replicas) == 0:
			return nil, errors.New("Partition replica list cannot be empty")
		case len(repeats(p.Replicas)) > 0:
			return nil, fmt.Errorf("Partition replica lists may not contain duplicate entries: %s contains multiple entries for %s", p.id(), commas(repeats(p.Replicas)))
		case p.LogDirs != nil && len(p.LogDirs) != len(p.Replicas):
			return nil, fmt.Errorf("Size of replicas list %v is different from size of log dirs list %v for partition %s", p.Replicas, p.LogDirs, p.id())
		}
	}
	if twice := repeats(file.Partitions.ids()); len(twice) > 0 {
		return nil, fmt.Errorf("Partition reassignment contains duplicate topic partitions: %s", commas(twice))
	}
	return file.Partitions.sorted(), nil
}

func (p plan) sorted() plan {
	slices.SortFunc(p, func(a, b placement) int { return a.id().Compare(b.id()) })
	return p
}

func (p plan) ids() (ids []metadata.TopicPartition) {
	for _, entry := range p {
		ids = append(ids, entry.id())
	}
	return ids
}

func (p plan) topics() (names []string) {
	for _, entry := range p {
		names = append(names, entry.Topic)
	}
	return slices.Compact(names)
}

func (p plan) String() string {
	text, _ := json.Marshal(planFile{1, p}) // strings and numbers always encode
	return string(text)
}

func repeats[T comparable](items []T) (repeated []T) {
	count := map[T]int{}
	for _, item := range items {
		if count[item]++; count[item] == 2 {
			repeated = append(repeated, item)
		}
	}
	return repeated
}

func commas[T any](items []T) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	return strings.Join(texts, ",")
}

func plural[T any](items []T) string {
	if len(items) == 1 {
		return ""
	}
	return "s"
}
