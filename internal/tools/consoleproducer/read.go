package consoleproducer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"glassbroker/internal/cli"
)

// line is one line of input: a record, or the reason why reading stopped.
type line struct {
	record *kgo.Record
	size   int // of the whole line, even one that was too long to keep
	err    error
}

type reader struct {
	syntax
	limit  int
	prompt io.Writer

	afterCR bool // so an LF that comes next ends no line of its own
}

func (r *reader) readAll(in io.Reader, lines chan<- line) {
	defer close(lines)
	fmt.Fprint(r.prompt, ">")
	input := withoutByteOrderMark(in)
	for number := 1; ; number++ {
		text, size, err := r.readLine(input)
		if errors.Is(err, io.EOF) {
			return
		}
		record := &kgo.Record{}
		if err == nil && size <= r.limit {
			record, err = r.parse(text, number)
		}
		if err != nil {
			lines <- line{err: errors.New(cli.Exception(err, ""))}
			return
		}
		record.Timestamp = time.Now()
		lines <- line{record: record, size: size}
		fmt.Fprint(r.prompt, ">")
	}
}

// withoutByteOrderMark keeps an editor's mark out of the first record. Looking
// for one takes three bytes, which a person who typed "a" has not sent yet.
func withoutByteOrderMark(in io.Reader) *bufio.Reader {
	input := bufio.NewReader(in)
	first, err := input.Peek(1)
	switch {
	case errors.Is(err, io.EOF): // a terminal says so only once
		return bufio.NewReader(bytes.NewReader(nil))
	case err == nil && first[0] >= 0xEF:
		return bufio.NewReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	}
	return input
}

// readLine reads up to LF, CRLF or CR, as Java does. Past the limit it only counts.
func (r *reader) readLine(input *bufio.Reader) (text []byte, size int, err error) {
	text = []byte{} // an empty line is an empty value, not a null one
	for {
		b, err := input.ReadByte()
		afterCR := r.afterCR
		r.afterCR = b == '\r'
		switch {
		case errors.Is(err, io.EOF) && size > 0:
			return text, size, nil
		case err != nil:
			return nil, 0, err
		case b == '\n' && afterCR:
		case b == '\n' || b == '\r':
			return text, size, nil
		default:
			if size++; size <= r.limit {
				text = append(text, b)
			}
		}
	}
}

// syntax says how a line holds headers, a key and a value.
type syntax struct {
	parseKey, parseHeaders, ignoreError bool

	keySeparator, headersDelimiter, headersSeparator, headerKeySeparator []byte
	nullMarker                                                           []byte // nil for none
}

func readSyntax(read *cli.Settings) syntax {
	separator := func(name, fallback string) []byte {
		value := read.Raw(name, fallback)
		if value == "" {
			read.Refuse(name, "A separator may not be empty")
		} else if read.Has("null.marker") && value == read.Raw("null.marker", "") {
			read.Refuse("null.marker", "null.marker and "+name+" may not be equal")
		}
		return []byte(value)
	}
	s := syntax{
		parseKey:           read.Bool("parse.key", false),
		parseHeaders:       read.Bool("parse.headers", false),
		ignoreError:        read.Bool("ignore.error", false),
		keySeparator:       separator("key.separator", "\t"),
		headersDelimiter:   separator("headers.delimiter", "\t"),
		headersSeparator:   separator("headers.separator", ","),
		headerKeySeparator: separator("headers.key.separator", ":"),
	}
	if marker := read.Raw("null.marker", ""); read.Has("null.marker") {
		s.nullMarker = []byte(marker)
	}
	if bytes.Equal(s.headersDelimiter, s.headersSeparator) || bytes.Equal(s.headersDelimiter, s.headerKeySeparator) ||
		bytes.Equal(s.headersSeparator, s.headerKeySeparator) {
		read.Refuse("headers.separator", "headers.delimiter, headers.separator and headers.key.separator may not be equal")
	}
	return s
}

func (s syntax) parse(text []byte, number int) (*kgo.Record, error) {
	record, rest := &kgo.Record{}, text
	if s.parseHeaders {
		if headers, after, found := bytes.Cut(rest, s.headersDelimiter); found {
			if err := s.addHeaders(record, s.nullable(headers), number); err != nil {
				return nil, err
			}
			rest = after
		} else if !s.ignoreError {
			return nil, complaint("No headers delimiter found on line number %d: '%s'", number, text)
		}
	}
	if s.parseKey {
		if key, after, found := bytes.Cut(rest, s.keySeparator); found {
			record.Key, rest = s.nullable(key), after
		} else if !s.ignoreError {
			return nil, complaint("No key separator found on line number %d: '%s'", number, text)
		}
	}
	record.Value = s.nullable(rest)
	return record, nil
}

func (s syntax) addHeaders(record *kgo.Record, headers []byte, number int) error {
	if headers == nil {
		return nil
	}
	for pair := range bytes.SplitSeq(bytes.TrimSuffix(headers, s.headersSeparator), s.headersSeparator) {
		key, value, found := bytes.Cut(pair, s.headerKeySeparator)
		switch {
		case !found && !s.ignoreError:
			return complaint("No header key separator found in pair '%s' on line number %d", pair, number)
		case found && s.nullable(key) == nil:
			return complaint("Header keys should not be equal to the null marker '%s' as they can't be null", s.nullMarker)
		}
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: string(key), Value: s.nullable(value)})
	}
	return nil
}

func (s syntax) nullable(field []byte) []byte {
	if s.nullMarker != nil && bytes.Equal(field, s.nullMarker) {
		return nil
	}
	return field
}

func complaint(format string, args ...any) error {
	return cli.JavaError{Class: "org.apache.kafka.common.KafkaException", Text: fmt.Sprintf(format, args...)}
}
