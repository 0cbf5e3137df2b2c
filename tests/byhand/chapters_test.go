//go:build byhand || external

package byhand

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// promise is what a chapter says of one block, as regular expressions. Besides, every command must succeed.
type promise struct {
	prints       []string
	serverPrints string // in the terminal where the server runs, if it has one
}

func prints(patterns ...string) promise { return promise{prints: patterns} }

var (
	started = prints(`pid is \d+`)
	serving = prints(`node 1 has started`)
	stopped = prints(`Node 1 has stopped`)
)

// needJava are the chapters whose sections are left to TestByHandWithJava.
var needJava = []string{"16-zookeeper", "23-poison-pill", "24-streams-connect"}

// promises has, for each chapter, one entry for each block under "By hand".
var promises = map[string][]promise{
	"00-map": {started, prints(`Offset:0\tpizza`), prints(`00000000000000000000\.log`, `Node 1 has stopped`)},
	"01-quickstart": {
		prints(`one\ntwo\n`),
		prints(`value = "three"`, `base_offset = [25]\n`, `offset: [25] .*payload: three`),
		prints(`__consumer_offsets\ngreetings\n`, `Node 1 has stopped`),
	},
	"02-ordering": {
		prints(`Created topic test8`),
		prints(`(?s)2\tann\t1.*2\tann\t4`, `(?s)bob\t2.*bob\t5`, `(?s)cho\t3.*cho\t6`),
		prints(`producerId: \d+`, `(?s)sequence: 0 [^\n]*key: ann.*sequence: 1 [^\n]*key: ann`),
	},
	"03-listeners": {
		started,
		prints(`(?s)ok +metadata.*advertises localhost:9999.*FAIL +connect.*As expected`),
		prints(`(?s)advertises localhost:9092.*ok +connect`),
	},
	"04-threads": {prints(`(?m)^16$`), prints(`TimeoutException`, `Fetch +\S+ +\S+ +(49\d|[5-9]\d\d|\d{4,})\.`)},
	"05-logs": {
		serving,
		prints(`(?s)00000\.log.*00001\.log.*00002\.log`, `payload: record 1`),
		{prints: []string{`00003\.log`}, serverPrints: `more than retention\.ms=1000`},
		stopped,
	},
	"06-broker-options": {
		prints(`^[^\n]*num\.partitons[^\n]*Did you mean num\.partitions`),
		prints(`(?s) retention\.ms=60000 [^\n]*DYNAMIC_DEFAULT_BROKER_CONFIG.* retention\.ms=2592000000 `),
		stopped,
	},
	"07-groups": {
		serving,
		{prints: []string{`(?s)Stable.*hello\n.*real\t`}, serverPrints: `(?s)member-timed-out.*group-stable`},
		stopped,
	},
	"08-poll-loop": {
		serving,
		prints(`(?s)processed jobs-0 offset=4 [^\n]*\n[^\n]*CommitFailedException.*processed jobs-0 offset=0 .*processed jobs-0 offset=4 `),
		stopped,
	},
	"09-commits": {
		serving,
		prints(`1\n2\n3\n4\n`, `my-group +emails +0 +4 +10 +6 `, `"group":"my-group","topic":"emails".*"offset":4,`),
		stopped,
	},
	"10-offset-reset": {serving, prints(`(?ms)^1\n2\n.*^11\n12\n.*NEW-OFFSET.*^1\n2\n`), stopped},
	"11-bootstrap": {
		started,
		prints(`(?s)connect to localhost:9092 \(bootstrap\).*connect to 127\.0\.0\.1:9092 \(broker 1\).*hello\n`),
		stopped,
	},
	"12-replication": {
		prints(`Created topic orders`),
		prints(`Leader: 3\tReplicas: 4,3,2\tIsr: (3,2|2,3)\t`, `broker 3 leads orders-0`),
		stopped,
	},
	"13-data-loss": {
		prints(`Created topic safe`),
		prints(`NotEnoughReplicasException`, `(?m)^refused$`, `Isr: 2\tElr: 3\t`),
		prints(`Isr: 2\tElr: \t`, `Node 1 has stopped`),
	},
	"14-racks": {
		prints(`(?s)(Replicas: ([24],[35]|[35],[24])\t.*){4}`),
		prints(`(?s)(Leader: [24]\t.*){4}`, `Node 1 has stopped`),
	},
	"15-controller": {
		prints(`(?s)(pid is \d+.*){3}`),
		prints(`offset: \d+ epoch: \d+ payload: `),
		prints(`(?s)Node \d has stopped.*LeaderId:\s+[123]\n`, `(?s)(has stopped.*){3}`),
	},
	"16-zookeeper": {
		started,
		prints(`/brokers/topics/my-topic/partitions/0/state`, `(?m)^[24]$`, `(?s)(/controller_epoch.*){2}`),
		prints(`Node 0 has stopped`),
	},
	"17-speed": {started, prints(`(?s)(20000 records sent.*){2}`, `count: \d\d+ `), stopped},
	"18-transactions": {
		serving,
		prints(`Offset:0\tann -10\nOffset:4\tbob -3\n`, `(?s)payload: ann -500.*endTxnMarker: ABORT`, `teller\s+1\s+\d+\s+CompleteCommit`),
		stopped,
	},
	"20-security": {
		started,
		prints(`(?s)Created topic payments.*ok +sasl +SCRAM-SHA-512 as alice.*can reach every broker`),
		prints(`(?s)AuthorizationException.*User:alice at \S+ is refused.*Adding ACLs.*payments:0:1\n`),
		stopped,
	},
	"21-monitoring": {
		serving,
		prints(`messagesin_total\S+ 10\n`, `current_offset\{.*\} 4\n`, `consumergroup_lag\{.*\} 6\n`),
		stopped,
	},
	"19-consumer-protocol": {serving, prints(`(?m)^tea$`, `shipping\s+Consumer\s+consumer`, `uniform\s+Empty\s+3\s+3\s+0`), stopped},
	"22-producer":          {prints(`send ann:tea ms=\d+ returned\n`, `callback ann:milk ms=\d+ written orders-2 offset=0\n`), stopped},
	"23-poison-pill":       {prints(`Created topic orders-dlt`), prints(`(?m)^oops$`, `(?m)^\{"item":"piano"\}$`, `(?s)(no piano for ann.*){3}`), stopped},
	"24-streams-connect":   {prints(`Created topic sales`), prints(`(?s)tea\t1\n.*tea\t2\n`, `milk\t1\n`), prints(`\{"position":6\}`), stopped},
}

// Each chapter is followed in English and then, in the same checkout, in Korean.
// So a section must also work a second time.
func TestByHand(t *testing.T) {
	folders, err := os.ReadDir(filepath.Join(harness.Root(), "chapters"))
	require.NoError(t, err)
	require.Len(t, folders, len(promises), "each chapter needs its promises")
	for _, folder := range folders {
		if slices.Contains(needJava, folder.Name()) {
			continue
		}
		t.Run(folder.Name(), func(t *testing.T) {
			t.Parallel()
			followInBothLanguages(t, folder.Name())
		})
	}
}

func followInBothLanguages(t *testing.T, chapter string) {
	r := newReader(t)
	r.follow(blocksUnder(t, chapter, "en", "By hand"), promises[chapter])
	r.follow(blocksUnder(t, chapter, "ko", "직접 해 보기"), promises[chapter])
}

var (
	nextHeading = regexp.MustCompile(`(?m)^##`)
	shellBlock  = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")
)

// blocksUnder returns the sh blocks of one section of a chapter.
func blocksUnder(t *testing.T, chapter, language, heading string) (blocks []string) {
	text, err := os.ReadFile(filepath.Join(harness.Root(), "chapters", chapter, language+".md"))
	require.NoError(t, err)
	_, rest, found := strings.Cut(string(text), "### "+heading+"\n")
	require.True(t, found, "%s/%s.md has no section %q", chapter, language, heading)
	for _, block := range shellBlock.FindAllStringSubmatch(nextHeading.Split(rest, 2)[0], -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}
