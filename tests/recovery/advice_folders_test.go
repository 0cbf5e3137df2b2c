package recovery

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

// Each test provokes a message about whose a folder is, and does just what it says.
func TestAdviceOnWhoseAFolderIs(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(*testing.T){
		"it is in use":            folderInUse,
		"it is another node's":    folderOfAnotherNode,
		"it is another cluster's": folderOfAnotherCluster,
		"it is other voters'":     folderOfOtherVoters,
		"it is a deleted topic's": folderOfADeletedTopic,
	})
}

func (s *scene) requireNoTopic() {
	s.t.Helper()
	harness.Code(s.t, kerr.UnknownTopicOrPartition, s.dial().Metadata(topic).Topics[0].ErrorCode)
}

func folderInUse(t *testing.T) {
	s := newScene(t, separate(t, 2))
	s.stop(2)
	s.Node(2).Settings["log.dirs"] = s.path(1)
	s.advised(s.refusal(2), `stop that one, or give this one a log.dirs of its own`)

	s.stop(1)
	s.advised(s.refusal(2), `belongs to node 1 `) // stopping the other does not hand its folder over
	s.useOwnFolder(2)
	s.startTheRest()
	s.requireWhole()
}

func folderOfAnotherNode(t *testing.T) {
	s := newScene(t, separate(t, 1))
	s.stop(1)
	settings := s.Node(1).Settings
	settings["node.id"] = "7"
	id := s.advised(s.refusal(1), `Set the id back to (\d+), or give this node an empty log.dirs: both keep every record`)[0]

	s.useBlankFolder(1)
	s.forgetEvents()
	s.launch(1)
	s.awaitEvent("started", "node 7")
	s.stop(1)

	s.useOwnFolder(1)
	settings["node.id"] = id
	s.start(1)
	s.requireWhole()
}

func folderOfAnotherCluster(t *testing.T) {
	s := newScene(t, separate(t, 1))
	s.stop(1, 101)
	s.useBlankFolder(101)
	s.start(101)
	s.advised(s.refusal(1), `Point this node at its own cluster again, or give it an empty log.dirs: both keep every record`)

	s.useBlankFolder(1)
	s.start(1)
	s.requireNoTopic()

	s.stop(1, 101)
	s.useOwnFolder(1, 101)
	s.start(101, 1)
	s.requireWhole()
}

func folderOfOtherVoters(t *testing.T) {
	s := newScene(t, combined(t, 3))
	s.killAll()
	const setting = "controller.quorum.voters"
	settings := s.Node(1).Settings
	voters := settings[setting]
	settings[setting], _, _ = strings.Cut(voters, ",")
	s.advised(s.refusal(1), `started with the voters \[1 2 3\].* their ids may not`)

	settings[setting] = voters
	s.startTheRest()
	s.requireWhole()
}

func folderOfADeletedTopic(t *testing.T) {
	s := newScene(t, separate(t, 2))
	s.stop(2)
	deleted := harness.Ask(s.dial(), 5, &kmsg.DeleteTopicsRequest{TopicNames: []string{topic}, TimeoutMillis: harness.PatienceMillis})
	harness.OK(t, deleted.Topics[0].ErrorCode)
	old := s.giveUp(0)
	s.fill()

	s.start(2)
	stray := s.advised(s.awaitEvent("folder-set-aside", partition), `its folder is now (\S+)\. `)[0]
	s.requireRecords(old, s.valuesIn(s.glob(stray+"/*.log")), "the stray folder")
	s.remove(stray)
	s.requireWhole()
}
