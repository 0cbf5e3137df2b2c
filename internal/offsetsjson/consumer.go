package offsetsjson

import "glassbroker/broker/groups/consumer"

// decodeConsumerRecord is Decode for the kinds that the consumer protocol writes.
func decodeConsumerRecord(keyBytes, valueBytes []byte) (Record, error) {
	key, value, err := consumer.Decode(keyBytes, valueBytes)
	fields := map[string]string{"groupId": key.Group} // printed in order of name, which is Kafka's
	switch key.Kind {
	case consumer.MemberKind, consumer.TargetKind, consumer.CurrentKind:
		fields["memberId"] = key.Name
	case consumer.RegexKind:
		fields["regularExpression"] = key.Name
	}
	record := Record{Kind: key.Kind, Key: encode(fields)}
	if value != nil {
		record.Value = encode(value)
	}
	return record, err
}
