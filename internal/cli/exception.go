package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

// Most of Java's exceptions are named after their error code. These are not.
var exceptionNames = map[string]string{
	"TOPIC_ALREADY_EXISTS":         "TopicExists",
	"NOT_LEADER_FOR_PARTITION":     "NotLeaderOrFollower",
	"REQUEST_TIMED_OUT":            "Timeout",
	"MESSAGE_TOO_LARGE":            "RecordTooLarge",
	"RECORD_LIST_TOO_LARGE":        "RecordBatchTooLarge",
	"CORRUPT_MESSAGE":              "CorruptRecord",
	"INVALID_CONFIG":               "InvalidConfiguration",
	"NON_EMPTY_GROUP":              "GroupNotEmpty",
	"UNKNOWN_SERVER_ERROR":         "UnknownServer",
	"KAFKA_STORAGE_ERROR":          "KafkaStorage",
	"OUT_OF_ORDER_SEQUENCE_NUMBER": "OutOfOrderSequence",

	"SASL_AUTHENTICATION_FAILED":            "SaslAuthentication",
	"TOPIC_AUTHORIZATION_FAILED":            "TopicAuthorization",
	"GROUP_AUTHORIZATION_FAILED":            "GroupAuthorization",
	"CLUSTER_AUTHORIZATION_FAILED":          "ClusterAuthorization",
	"TRANSACTIONAL_ID_AUTHORIZATION_FAILED": "TransactionalIdAuthorization",
}

// ExceptionName is the Java class that stands for an error, such as
// org.apache.kafka.common.errors.TopicExistsException. People search for it.
func ExceptionName(err error) string {
	if java, ok := errors.AsType[JavaError](err); ok {
		return java.Class
	}
	code, fromBroker := errors.AsType[*kerr.Error](err)
	if errors.Is(err, context.DeadlineExceeded) {
		code = kerr.RequestTimedOut
	} else if !fromBroker {
		return "org.apache.kafka.common.KafkaException"
	}
	name, irregular := exceptionNames[code.Message]
	if !irregular {
		for word := range strings.SplitSeq(strings.TrimSuffix(code.Message, "_EXCEPTION"), "_") {
			name += word[:1] + strings.ToLower(word[1:])
		}
	}
	if name == "InvalidRecord" {
		return "org.apache.kafka.common.InvalidRecordException"
	}
	return "org.apache.kafka.common.errors." + name + "Exception"
}

// Message is what Java's getMessage would give: the broker's own words if it
// sent any, or else the standard text of the error code.
func Message(err error, brokerMessage string) string {
	if brokerMessage != "" {
		return brokerMessage
	}
	if code, fromBroker := errors.AsType[*kerr.Error](err); fromBroker {
		return strings.Replace(err.Error(), code.Error(), code.Description, 1)
	}
	return err.Error()
}

// Exception prints an error as Java would, without the stack trace.
func Exception(err error, brokerMessage string) string {
	return strings.TrimSuffix(ExceptionName(err)+": "+Message(err, brokerMessage), ": ")
}

// Log writes a line as the logger of Kafka's tools does. Level is INFO, WARN or ERROR.
func Log(out io.Writer, level, format string, args ...any) {
	fmt.Fprintf(out, "[%s] %s %s\n", time.Now().Format("2006-01-02 15:04:05,000"), level, fmt.Sprintf(format, args...))
}

// JavaError is a failure that the Java client reports with an exception of its
// own, and not with one of the broker's error codes.
type JavaError struct{ Class, Text string }

func (e JavaError) Error() string { return e.Text }

// Timeout is Java's TimeoutException.
func Timeout(format string, args ...any) error {
	return JavaError{"org.apache.kafka.common.errors.TimeoutException", fmt.Sprintf(format, args...)}
}

// InvalidTopic is how Java's producer and consumer refuse an illegal name.
func InvalidTopic(topic string) error {
	return JavaError{ExceptionName(kerr.InvalidTopicException), "Invalid topics: [" + topic + "]"}
}

// TopicDenied is how Java's producer and consumer report a topic that they lack an ACL for.
func TopicDenied(topic string) error {
	return JavaError{ExceptionName(kerr.TopicAuthorizationFailed), "Not authorized to access topics: [" + topic + "]"}
}
