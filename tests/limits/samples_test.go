package limits

import (
	"reflect"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis"
	"glassbroker/tests/harness"
)

// names are the things that sample requests refer to.
type names struct {
	topic, group, member string
	topicID              [16]byte
}

// sample returns a request with one entry in every list, which names real things
// wherever it can, and so gets past a handler's first checks.
func (n names) sample(api apis.API, version int16) kmsg.Request {
	request := api.Key.Request()
	n.fill(reflect.ValueOf(request).Elem(), "")
	request.SetVersion(version)
	return request
}

func (n names) fill(value reflect.Value, field string) {
	switch value.Kind() {
	case reflect.Struct:
		if defaults, has := value.Addr().Interface().(interface{ Default() }); has {
			defaults.Default()
		}
		for field, inner := range value.Fields() {
			if field.IsExported() {
				n.fill(inner, field.Name)
			}
		}
	case reflect.Pointer:
		if field != "InstanceID" && field != "TransactionalID" && field != "TransactionID" {
			value.Set(reflect.New(value.Type().Elem()))
			n.fill(value.Elem(), field)
		}
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			value.SetBytes(harness.NewBatch("a").Bytes())
			return
		}
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		n.fill(value.Index(0), field)
	case reflect.Array:
		reflect.Copy(value, reflect.ValueOf(n.topicID))
	case reflect.String:
		value.SetString(n.text(field))
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		if number, chosen := numbers[field]; chosen {
			value.SetInt(number)
		}
	default:
	}
}

var numbers = map[string]int64{
	"Acks": 1, "Generation": 1, "Replicas": 1, "BrokerID": 1, "Count": 3, "NumPartitions": -1, "ReplicationFactor": -1,
	"ResourceType": int64(kmsg.ConfigResourceTypeTopic), "PartitionMaxBytes": 1000, "SessionTimeoutMillis": 60_000,
}

func (n names) text(field string) string {
	switch {
	case strings.HasPrefix(field, "Group"):
		return n.group
	case field == "MemberID":
		return n.member
	case field == "Name":
		return "retention.ms"
	case field == "Value":
		return "100000000"
	case field == "Protocol":
		return "retention.ms" // a protocol's name is in a field called Name too
	case field == "ProtocolType":
		return "consumer"
	case field == "Type" || field == "EntityType":
		return "client-id"
	case field == "Key":
		return "producer_byte_rate"
	}
	return n.topic
}
