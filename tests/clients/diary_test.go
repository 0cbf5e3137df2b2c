package clients

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// diary is what the members of one group have said. They all append to one file, a line to a
// write, so its order is the order of events, whatever their clocks say.
//
//	NAME assigned TOPIC-PARTITION         before it reads any of it
//	NAME processed TOPIC-PARTITION VALUE
//	NAME revoked TOPIC-PARTITION          before it lets go
//	NAME lost TOPIC-PARTITION             when it has been fenced, as after a response that it gave up on
//	NAME killed -                         written by the test, once the member is dead
//
// Member.java and member.py take BROKERS TOPIC GROUP NAME SETTING=VALUE...
// To the first, a topic with a * in it is a SubscriptionPattern.
type diary struct {
	owners    map[string]string // by partition
	processed map[string]bool   // by value
}

// readDiary fails at the first line that no group may bring about. No test here keeps a
// living member from its coordinator for a whole session, so even one that is fenced lets go in time.
func readDiary(lines []string) (diary, error) {
	d := diary{map[string]string{}, map[string]bool{}}
	for i, line := range lines {
		words := strings.Fields(line)
		member, verb, partition := words[0], words[1], words[2]
		owner := d.owners[partition]
		switch {
		case verb == "assigned" && owner == "":
			d.owners[partition] = member
		case verb == "processed" && owner == member:
			d.processed[words[3]] = true
		case (verb == "revoked" || verb == "lost") && owner == member:
			delete(d.owners, partition)
		case verb == "killed":
			maps.DeleteFunc(d.owners, func(_, owner string) bool { return owner == member })
		default:
			return d, fmt.Errorf("line %d of the diary is %q, while the owner is %q", i+1, line, owner)
		}
	}
	return d, nil
}

func TestADiaryHasOneOwnerAtATime(t *testing.T) {
	const start = "a assigned t-0,a processed t-0 1,"
	for _, handOver := range []string{"a revoked t-0", "a lost t-0", "a killed -"} {
		d, err := readDiary(strings.Split(start+handOver+",b assigned t-0,b processed t-0 2", ","))
		require.NoError(t, err)
		assert.Equal(t, diary{map[string]string{"t-0": "b"}, map[string]bool{"1": true, "2": true}}, d)
	}
	for _, wrong := range []string{"b assigned t-0", "b processed t-0 2", "b killed -,b assigned t-0", "a revoked t-0,a processed t-0 2"} {
		_, err := readDiary(strings.Split(start+wrong, ","))
		assert.Error(t, err, wrong)
	}
}
