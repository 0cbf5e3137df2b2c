package consumer

import (
	"errors"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/build/exercise/cases"
)

func TestExercise(t *testing.T) {
	id := metadata.UUID{1}
	host := Host{Image: func() *metadata.Image {
		return &metadata.Image{Topics: map[string]*metadata.Topic{"orders": {Name: "orders", ID: id}}}
	}}
	empty, g := NewGroup(host, "g"), NewGroup(host, "g")
	p, r := &member{ID: "P", epoch: 4}, &member{ID: "R", epoch: 4}
	g.members = map[string]*member{"P": p, "R": r}
	g.owners = map[Partition]owner{{id, 0}: {p, 2}, {id, 1}: {p, 3}, {id, 2}: {r, 3}, {id, 3}: {p, 4}}
	commit := func(g *Group, memberID string, epoch int32, partitions ...int32) func() any {
		var committed []offsets.Offset
		for _, index := range partitions {
			committed = append(committed, offsets.Offset{Partition: metadata.TopicPartition{Topic: "orders", Partition: index}})
		}
		return func() any {
			err := g.ValidateCommit(memberID, epoch, committed)
			if code, refused := errors.AsType[*kerr.Error](err); refused {
				return code.Message
			}
			if err != nil {
				return err.Error()
			}
			return "accepted"
		}
	}
	const stale, unknown = "STALE_MEMBER_EPOCH", "UNKNOWN_MEMBER_ID"
	cases.Check("P is in epoch 4, and commits its own partition with epoch 4.", "P는 에포크 4이고 자기 파티션을 에포크 4로 커밋합니다.",
		"accepted", commit(g, "P", 4, 0))
	cases.Check("X is not a member, and commits with epoch 4.", "멤버가 아닌 X가 에포크 4로 커밋합니다.", unknown, commit(g, "X", 4, 0))
	cases.Check("A tool commits with epoch -1 to a group that has no members.", "도구가 멤버 없는 그룹에 에포크 -1로 커밋합니다.",
		"accepted", commit(empty, "", -1, 0))
	cases.Check("A tool commits with epoch -1 while the group has members, who would not know.",
		"그룹에 멤버가 있는데 도구가 에포크 -1로 커밋합니다. 멤버는 그 사실을 알 수 없습니다.", unknown, commit(g, "", -1, 0))
	cases.Check("P was the last member and has been removed. It commits with its old epoch, 4.",
		"마지막 멤버였던 P가 제외된 뒤에 예전 에포크 4로 커밋합니다.", unknown, commit(empty, "P", 4, 0))
	cases.Check("P is in epoch 4, and commits with 5, which it was never given.", "P는 에포크 4인데 받은 적 없는 에포크 5로 커밋합니다.",
		stale, commit(g, "P", 5, 0))
	cases.Check("P commits with epoch 3 for partitions that it has had since epochs 2 and 3. The commit was only slow.",
		"P가 에포크 2와 3부터 맡아 온 파티션을 에포크 3으로 커밋합니다. 커밋이 늦게 도착했을 뿐입니다.", "accepted", commit(g, "P", 3, 0, 1))
	cases.Check("P commits with epoch 3 for a partition of its own and one that is now R's. It must not overwrite R's commit.",
		"P가 자기 파티션과 지금은 R이 맡은 파티션을 함께 에포크 3으로 커밋합니다. R의 커밋을 덮어쓰면 안 됩니다.", stale, commit(g, "P", 3, 0, 2))
	cases.Check("P commits with epoch 3 for a partition that it got back only in epoch 4. Another member had it in between.",
		"P가 에포크 4에 다시 받은 파티션을 에포크 3으로 커밋합니다. 그 사이에는 다른 멤버가 맡았습니다.", stale, commit(g, "P", 3, 3))
	cases.Check("P commits with its present epoch, 4, for a partition that is R's. With the present epoch the partitions are not looked at.",
		"P가 R의 파티션을 현재 에포크 4로 커밋합니다. 현재 에포크라면 파티션은 검사하지 않습니다.", "accepted", commit(g, "P", 4, 2))
}
