package consoleconsumer

import (
	"bytes"
	"fmt"
	"io"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/broker/offsets"
	"glassbroker/internal/cli"
	"glassbroker/internal/offsetsjson"
)

const formatterPackage = "org.apache.kafka.tools.consumer."

// A formatter gives the bytes to print for a record.
type formatter func(*kgo.Record) ([]byte, error)

func (o *options) newFormatter(out, log io.Writer) (formatter, error) {
	properties, err := cli.LoadProperties(cli.Properties{
		"key.deserializer": o.keyDeserializer, "value.deserializer": o.valueDeserializer,
	}, o.formatterConfig, o.formatterProperties)
	if err != nil {
		return nil, err
	}
	// The second of each pair is the class's name before Kafka 4.0.
	switch o.formatter {
	case formatterPackage + "DefaultMessageFormatter", "kafka.tools.DefaultMessageFormatter":
		read := properties.Read()
		format := readColumns(read).format
		return format, read.Finish(log)
	case formatterPackage + "OffsetsMessageFormatter", "kafka.coordinator.group.GroupMetadataManager$OffsetsMessageFormatter":
		return jsonFormatter(offsetsjson.Decode, offsets.CommitKind, out), nil
	case formatterPackage + "GroupMetadataMessageFormatter", "kafka.coordinator.group.GroupMetadataManager$GroupMetadataMessageFormatter":
		return jsonFormatter(offsetsjson.Decode, offsets.MembershipKind, out), nil
	case formatterPackage + "TransactionLogMessageFormatter", "kafka.coordinator.transaction.TransactionLog$TransactionLogMessageFormatter":
		return jsonFormatter(offsetsjson.DecodeTransaction, offsetsjson.TransactionKind, out), nil
	case formatterPackage + "NoOpMessageFormatter", "kafka.tools.NoOpMessageFormatter":
		return func(*kgo.Record) ([]byte, error) { return nil, nil }, nil
	}
	return nil, fmt.Errorf("there is no formatter %q. These are in %s: DefaultMessageFormatter, OffsetsMessageFormatter, "+
		"GroupMetadataMessageFormatter, TransactionLogMessageFormatter, NoOpMessageFormatter", o.formatter, formatterPackage[:len(formatterPackage)-1])
}

// jsonFormatter prints one kind of record of an internal topic.
func jsonFormatter(decode offsetsjson.Decoder, kind offsets.Kind, out io.Writer) formatter {
	// Kafka puts nothing between the objects. Scripts get just that, and people get lines.
	end := ""
	if cli.IsTerminal(out) {
		end = "\n"
	}
	return func(record *kgo.Record) ([]byte, error) {
		if record.Key == nil {
			return nil, nil
		}
		decoded, err := decode(record.Key, record.Value)
		if err != nil || decoded.Kind != kind {
			return nil, err
		}
		value := "null"
		if decoded.Value != "" {
			value = fmt.Sprintf(`{"version":%d,"data":%s}`, decoded.Version, decoded.Value)
		}
		return fmt.Appendf(nil, `{"key":{"type":%d,"data":%s},"value":%s}%s`, kind, decoded.Key, value, end), nil
	}
}

// columns is the default formatter.
type columns struct {
	timestamp, partition, offset, epoch, headers, key, value bool

	separator, lineSeparator, headersSeparator, null []byte
	keyText, valueText, headerText                   deserializer
}

func readColumns(read *cli.Settings) columns {
	return columns{
		timestamp:        read.Bool("print.timestamp", false),
		partition:        read.Bool("print.partition", false),
		offset:           read.Bool("print.offset", false),
		epoch:            read.Bool("print.epoch", false),
		headers:          read.Bool("print.headers", false),
		key:              read.Bool("print.key", false),
		value:            read.Bool("print.value", true),
		separator:        []byte(read.Raw("key.separator", "\t")),
		lineSeparator:    []byte(read.Raw("line.separator", "\n")),
		headersSeparator: []byte(read.Raw("headers.separator", ",")),
		null:             []byte(read.Raw("null.literal", "null")),
		keyText:          readDeserializer(read, "key.deserializer"),
		valueText:        readDeserializer(read, "value.deserializer"),
		headerText:       readDeserializer(read, "headers.deserializer"),
	}
}

func (c columns) format(record *kgo.Record) (line []byte, err error) {
	text := func(deserialize deserializer, data []byte) []byte {
		if data == nil {
			return c.null
		}
		printed, failure := deserialize(data)
		if failure != nil {
			err = failure
		}
		return printed
	}
	var cells [][]byte
	if c.timestamp {
		cells = append(cells, timestamp(record))
	}
	if c.partition {
		cells = append(cells, fmt.Appendf(nil, "Partition:%d", record.Partition))
	}
	if c.offset {
		cells = append(cells, fmt.Appendf(nil, "Offset:%d", record.Offset))
	}
	if c.epoch {
		cells = append(cells, fmt.Appendf(nil, "Epoch:%d", record.LeaderEpoch))
	}
	if c.headers {
		pairs := [][]byte{[]byte("NO_HEADERS")}
		for i, header := range record.Headers {
			pairs = append(pairs[:i], fmt.Appendf(nil, "%s:%s", header.Key, text(c.headerText, header.Value)))
		}
		cells = append(cells, bytes.Join(pairs, c.headersSeparator))
	}
	if c.key {
		cells = append(cells, text(c.keyText, record.Key))
	}
	if c.value {
		cells = append(cells, text(c.valueText, record.Value))
	}
	if len(cells) == 0 {
		return nil, nil
	}
	return append(bytes.Join(cells, c.separator), c.lineSeparator...), err
}

func timestamp(record *kgo.Record) []byte {
	kind := "CreateTime"
	if record.Attrs.TimestampType() == 1 {
		kind = "LogAppendTime"
	}
	return fmt.Appendf(nil, "%s:%d", kind, record.Timestamp.UnixMilli())
}
