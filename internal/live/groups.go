package live

import (
	"cmp"
	"maps"
	"slices"

	"glassbroker/broker/coordinator"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/internal/inspect"
)

const mostGroups = 20

// Group is a consumer group, in its coordinator's words.
type Group struct {
	ID          string     `json:"id"`
	State       string     `json:"state"`
	Assignor    string     `json:"assignor"`
	Coordinator int32      `json:"coordinator"`
	Stale       bool       `json:"stale"`
	Unreadable  bool       `json:"unreadable"` // its commits are
	Members     []Member   `json:"members,omitempty"`
	Progress    []Progress `json:"progress,omitempty"`
}

// Member is one consumer.
type Member struct {
	ID         string   `json:"id"`
	ClientID   string   `json:"clientId"`
	Partitions []string `json:"partitions,omitempty"`
}

// Progress is how far a group has come in one partition.
type Progress struct {
	Partition string `json:"partition"`
	Owner     string `json:"owner"` // a member's id, or ""
	Commit    *int64 `json:"commit,omitempty"`
	// End is the leader's high watermark. There is none while no leader answers.
	End *int64 `json:"end,omitempty"`
}

func (s snapshot) addGroups(view *View) {
	for _, n := range s.nodes {
		for _, group := range n.state.Groups {
			if s.coordinates(n, group.ID) {
				view.Groups = append(view.Groups, s.group(n, group))
			}
		}
	}
	slices.SortStableFunc(view.Groups, func(a, b Group) int { return cmp.Compare(a.ID, b.ID) })
	view.Omitted += max(0, len(view.Groups)-mostGroups)
	view.Groups = view.Groups[:min(len(view.Groups), mostGroups)]
	for i, group := range view.Groups {
		view.Omitted += max(0, len(group.Progress)-mostPartitions)
		view.Groups[i].Progress = group.Progress[:min(len(group.Progress), mostPartitions)]
	}
}

// coordinates keeps a dead coordinator's last word only until it has a successor.
func (s snapshot) coordinates(n watched, group string) bool {
	topic, own := s.image.Topics[metadata.OffsetsTopic], n.image.Topics[metadata.OffsetsTopic]
	if topic == nil || own == nil || topic.ID != own.ID {
		return false
	}
	index := coordinator.PartitionFor(group, len(topic.Partitions))
	state := topic.Partitions[index]
	if state.Leader == metadata.NoLeader {
		return slices.Contains(state.ISR, n.id)
	}
	return state.Leader == n.id
}

func (s snapshot) group(coordinator watched, g inspect.Group) Group {
	group := Group{
		ID: events.Text(g.ID), State: g.State, Assignor: events.Text(g.Assignor),
		Coordinator: coordinator.id, Stale: coordinator.status(s.now) != Up, Unreadable: g.Unreadable,
	}
	progress := map[metadata.TopicPartition]Progress{}
	for _, m := range g.Members {
		member := Member{ID: events.Text(m.ID), ClientID: events.Text(m.ClientID)}
		for _, tp := range m.Partitions {
			member.Partitions = append(member.Partitions, events.Text(tp))
			progress[tp] = Progress{Owner: member.ID}
		}
		group.Members = append(group.Members, member)
	}
	for _, commit := range g.Commits {
		progress[commit.TopicPartition] = Progress{Owner: progress[commit.TopicPartition].Owner, Commit: &commit.Offset}
	}
	for _, tp := range slices.SortedFunc(maps.Keys(progress), metadata.TopicPartition.Compare) {
		row := progress[tp]
		row.Partition = events.Text(tp)
		if state, exists := s.image.Partition(tp); exists {
			if leader := s.replica(state.Leader, tp); leader.Log != nil && !leader.Stale {
				row.End = &leader.Log.HighWatermark
			}
		}
		group.Progress = append(group.Progress, row)
	}
	return group
}
