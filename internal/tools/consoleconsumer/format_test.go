package consoleconsumer

import (
	"bytes"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/internal/cli"
)

func printed(t *testing.T, record *kgo.Record, class string, properties ...string) string {
	o := options{formatter: formatterPackage + class + "MessageFormatter", formatterProperties: properties}
	format, err := o.newFormatter(io.Discard, io.Discard)
	require.NoError(t, err)
	text, err := format(record)
	require.NoError(t, err)
	return string(text)
}

func TestTheDefaultFormattersColumns(t *testing.T) {
	record := &kgo.Record{
		Partition: 2, Offset: 7, Timestamp: time.UnixMilli(1234), Value: []byte{0, 0, 0, 0, 0, 0, 1, 0},
		Headers: []kgo.RecordHeader{{Key: "a", Value: []byte("1")}, {Key: "b"}},
	}
	assert.Equal(t, "CreateTime:1234\tPartition:2\tOffset:7\ta:1,b:null\tnull\t256\n", printed(t, record, "Default",
		"print.timestamp=true", "print.partition=true", "print.offset=true", "print.headers=true", "print.key=true",
		"value.deserializer="+deserializerPackage+"LongDeserializer"))
	assert.Equal(t, "NO_HEADERS - ∅;", printed(t, &kgo.Record{}, "Default",
		"print.headers=true", "print.key=true", "print.value=false", "key.separator= - ", "line.separator=;", "null.literal=∅"))
}

func TestEachOffsetsFormatterPrintsItsOwnKind(t *testing.T) {
	key, value := offsets.Record{Kind: offsets.CommitKind, Group: "g", Partition: metadata.TopicPartition{Topic: "t", Partition: 3}}.Encode()
	tombstone := &kgo.Record{Key: key, Value: value}
	assert.Equal(t, `{"key":{"type":1,"data":{"group":"g","topic":"t","partition":3}},"value":null}`, printed(t, tombstone, "Offsets"))
	assert.Empty(t, printed(t, tombstone, "GroupMetadata"))
}

func TestTheTransactionFormatterPrintsTaggedFieldsAndTombstones(t *testing.T) {
	record := &kgo.Record{Key: (&kmsg.TxnMetadataKey{TransactionalID: `<"a">`}).AppendTo(nil)}
	const key = `{"key":{"type":0,"data":{"transactionalId":"<\"a\">"}},"value":`
	assert.Equal(t, key+"null}", printed(t, record, "TransactionLog"))
	record.Value = (&kmsg.TxnMetadataValue{Version: 1, ProducerID: 7, NextProducerID: 8, ClientTransactionVersion: 2, StartTimestamp: -1}).AppendTo(nil)
	assert.Equal(t, key+`{"version":1,"data":{"producerId":7,"previousProducerId":0,"nextProducerId":8,"producerEpoch":0,"nextProducerEpoch":0,`+
		`"transactionTimeoutMs":0,"transactionStatus":"Empty","transactionPartitions":null,`+
		`"transactionLastUpdateTimestampMs":0,"transactionStartTimestampMs":-1,"clientTransactionVersion":2}}}`, printed(t, record, "TransactionLog"))
}

func TestNumbersAsJavaWritesThem(t *testing.T) {
	for want, n := range map[string]float64{"1.0": 1, "0.0": 0, "-0.25": -0.25, "1.0E7": 1e7, "1.5E-4": 0.00015, "-Infinity": math.Inf(-1)} {
		assert.Equal(t, want, javaFloat(n, 64))
	}
}

func TestFlagsThatDoNotGoTogether(t *testing.T) {
	for flags, want := range map[string]string{
		"":                                      "Exactly one of",
		"--group orders":                        "If orders is what you want to read, give it as --topic",
		"--topic t --offset 3":                  "The partition is required",
		"--topic t --partition 0 --offset x":    "The provided offset value 'x' is incorrect",
		"--topic t --partition 0 --group g":     "group and partition cannot be specified together",
		"--topic t --formatter com.example.Foo": "there is no formatter",
		"--topic t --group a --consumer-property group.id=b":                     "do not match",
		"--topic t --from-beginning --command-property auto.offset.reset=latest": "Can't simultaneously specify",
		"--topic t --command-property auto.offset.reset=by_duration":             "such as by_duration:PT1H",
		"--topic t --command-property auto.offset.reset=by_duration:1h":          "such as by_duration:PT1H",
		"--topic t --command-property auto.offset.reset=by_duration:-PT1H":       "such as by_duration:PT1H",
		"--topic t --command-property auto.offset.reset=latest:PT1H":             "such as by_duration:PT1H",
		"--topic t --command-property auto.offset.reset=smallest":                "must be one of: latest, earliest, none",
		"--topic t --command-property session.timeout.ms=3000":                   "Heartbeat must be set lower",
		"--topic t --command-property partition.assignment.strategy=range":       "RangeAssignor",
	} {
		root := &cobra.Command{Use: "glass"}
		root.AddCommand(Command())
		var stderr bytes.Buffer
		root.SetErr(&stderr)
		assert.Equal(t, 1, cli.Run(root, strings.Fields("console-consumer --bootstrap-server 127.0.0.1:0 "+flags)), flags)
		assert.Contains(t, stderr.String(), want)
	}
}
