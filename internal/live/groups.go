package live

import (
	"cmp"
	"slices"

	"glassbroker/broker/coordinator"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/internal/inspect"
)

const mostGroups = 20

// Group is a consumer group, in its coordinator's words.
type Group struct {
	ID       string `json:"id"`
	Protocol string `json:"protocol"` // classic or consumer
	State    string `json:"state"`
	// Epoch is a classic group's generation, and the other kind's group epoch.
	Epoch       int32      `json:"epoch"`
	Assignor    string     `json:"assignor"`
	Coordinator int32      `json:"coordinator"`
	Stale       bool       `json:"stale"`
	Unreadable  bool       `json:"unreadable"` // its commits are
	Members     []Member   `json:"members,omitempty"`
	Progress    []Progress `json:"progress,omitempty"`
	Omitted     int        `json:"omitted"` // rows of Progress
}

// Member is one consumer.
type Member struct {
	ID       string `json:"id"`
	ClientID string `json:"clientId"`
	Name     string `json:"name"`
	Client   int64  `json:"client,omitempty"` // whose story is its own
	// Dead is set if it has closed every connection and has not left.
	Dead    bool `json:"dead"`
	Awaited bool `json:"awaited"` // by a rebalance
	// Partitions are those that it may be reading now.
	Partitions []string `json:"partitions,omitempty"`

	// These are of the consumer protocol.
	Epoch    int32    `json:"epoch"`
	Target   []string `json:"target,omitempty"`
	Revoking []string `json:"revoking,omitempty"`
}

// Progress is how far a group has come in one partition.
type Progress struct {
	Partition string `json:"partition"`
	Owner     string `json:"owner"`          // a member's id, or ""
	Next      string `json:"next,omitempty"` // the member that is to get it
	Commit    *int64 `json:"commit,omitempty"`
	// End is the leader's high watermark. There is none while no leader answers.
	End *int64 `json:"end,omitempty"`
}

// coordinated is a group, and the node that has it.
type coordinated struct {
	inspect.Group
	coordinator watched
}

// groups returns them in order of name.
func (s snapshot) groups() (all []coordinated) {
	for _, n := range s.nodes {
		for _, group := range n.state.Groups {
			if s.coordinates(n, group.ID) {
				all = append(all, coordinated{group, n})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b coordinated) int { return cmp.Compare(a.ID, b.ID) })
	return all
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

// addGroups finds a group by its own name, or by that of a partition that it reads.
func (s snapshot) addGroups(view *View, focus Focus) {
	var all []listed[coordinated]
	for _, g := range s.groups() {
		name := events.Text(g.ID)
		if focus.Find != "" && !focus.finds(name) && slices.ContainsFunc(names(sortedPartitions(s.progress(g))), focus.finds) {
			name = focus.Find
		}
		commits := s.now.Sub(s.history.commits[g.ID].changed) < recently
		all = append(all, listed[coordinated]{g, name, rank(len(g.Members) > 0, commits)})
	}
	var chosen []coordinated
	chosen, view.GroupPaging = choose(focus, all, focus.Groups, mostGroups)
	for _, g := range chosen {
		view.Groups = append(view.Groups, s.group(g, focus))
	}
}

func (s snapshot) group(g coordinated, focus Focus) Group {
	group := Group{
		ID: events.Text(g.ID), Protocol: g.Protocol, State: g.State, Epoch: g.Epoch, Assignor: events.Text(g.Assignor),
		Coordinator: g.coordinator.id, Stale: g.coordinator.status(s.now) != Up, Unreadable: g.Unreadable,
	}
	for _, m := range g.Members {
		group.Members = append(group.Members, Member{
			ID: events.Text(m.ID), ClientID: events.Text(m.ClientID), Name: s.memberName(m), Client: s.roster.members[m.ID].ID,
			Dead: s.isDead(g, m), Awaited: m.Awaited, Partitions: names(m.Partitions),
			Epoch: m.Epoch, Target: names(m.Target), Revoking: names(m.Revoking),
		})
	}
	var rows []listed[Progress]
	progress := s.progress(g)
	for _, tp := range sortedPartitions(progress) {
		row := progress[tp]
		row.Partition, row.End = events.Text(tp), s.highWatermark(tp)
		behind := row.Commit != nil && row.End != nil && *row.Commit < *row.End
		rows = append(rows, listed[Progress]{row, row.Partition, rank(s.wasWritten(tp), behind)})
	}
	if focus.finds(group.ID) {
		focus.Find = ""
	}
	group.Progress, _ = choose(focus, rows, 0, mostPartitions)
	group.Omitted = len(rows) - len(group.Progress)
	return group
}

func (s snapshot) progress(g coordinated) map[metadata.TopicPartition]Progress {
	progress := map[metadata.TopicPartition]Progress{}
	change := func(partitions []metadata.TopicPartition, edit func(*Progress)) {
		for _, tp := range partitions {
			row := progress[tp]
			edit(&row)
			progress[tp] = row
		}
	}
	for _, m := range g.Members {
		id := events.Text(m.ID)
		change(m.Released, func(*Progress) {})
		change(m.Partitions, func(row *Progress) { row.Owner = id })
		change(m.Target, func(row *Progress) { row.Next = id })
	}
	for _, commit := range g.Commits {
		change([]metadata.TopicPartition{commit.TopicPartition}, func(row *Progress) { row.Commit = &commit.Offset })
	}
	return progress
}

func (s snapshot) highWatermark(tp metadata.TopicPartition) *int64 {
	if state, exists := s.image.Partition(tp); exists {
		if leader := s.replica(state.Leader, tp); leader.Log != nil && !leader.Stale {
			return &leader.Log.HighWatermark
		}
	}
	return nil
}

func (s snapshot) memberName(m inspect.Member) string {
	return cmp.Or(s.roster.members[m.ID].Name, events.Text(m.ClientID), events.Text(m.ID))
}

// isDead goes by a coordinator that saw the member hang up, and has listed it since.
func (s snapshot) isDead(g coordinated, m inspect.Member) bool {
	return g.coordinator.status(s.now) == Up && s.roster.members[m.ID].hungUpOn == g.coordinator.process
}

// Members has the group and the client.id of every member, shown or not.
func (w *Watcher) Members() map[[2]string]bool {
	members := map[[2]string]bool{}
	for _, g := range w.nodesNow().groups() {
		for _, m := range g.Members {
			members[[2]string{g.ID, m.ClientID}] = true
		}
	}
	return members
}
