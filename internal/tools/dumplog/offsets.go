package dumplog

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/records"
	"glassbroker/internal/offsetsjson"
)

// internalRecord prints a record of __consumer_offsets or __transaction_state.
func internalRecord(decode offsetsjson.Decoder, r records.Record) []string {
	decoded, err := decode(r.Key, r.Value)
	switch {
	case err != nil:
		return []string{fmt.Sprintf("key: Error at offset %d, skipping. %v", r.Offset, err)}
	case decoded.Key == "":
		return []string{fmt.Sprintf("key: Unknown record type %d at offset %d, skipping.", decoded.Kind, r.Offset)}
	}
	if strings.HasPrefix(decoded.Value, `{"protocolType":"consumer"`) {
		decoded.Value = opaqueField.ReplaceAllStringFunc(decoded.Value, openField)
	}
	payload := "<DELETE>"
	if decoded.Value != "" {
		payload = fmt.Sprintf(`{"version":"%d","data":%s}`, decoded.Version, decoded.Value)
	}
	return []string{fmt.Sprintf(`key: {"type":"%d","data":%s}`, decoded.Kind, decoded.Key), "payload: " + payload}
}

// opaqueField matches what a member sent and was sent, which is only bytes to the
// broker. It cannot match inside a string, where quotes are escaped.
var opaqueField = regexp.MustCompile(`,"(subscription|assignment)":"([^"]*)"`)

// openField leaves a field as it is unless it is in the consumer protocol.
func openField(field string) string {
	match := opaqueField.FindStringSubmatch(field)
	data, _ := base64.StdEncoding.DecodeString(match[2]) // offsetsjson has just encoded it
	read := readSubscription
	if match[1] == "assignment" {
		read = readAssignment
	}
	opened, err := read(data)
	if err != nil {
		return field
	}
	text, _ := json.Marshal(opened) // plain data always encodes
	return fmt.Sprintf(`,%q:%s`, match[1], text)
}

type topicPartitions struct {
	Topic      string  `json:"topic"`
	Partitions []int32 `json:"partitions"`
}

func readSubscription(data []byte) (any, error) {
	var sent kmsg.ConsumerMemberMetadata
	err := sent.ReadFrom(data)
	opened := struct {
		Topics     []string          `json:"topics"`
		UserData   []byte            `json:"userData"`
		Owned      []topicPartitions `json:"ownedPartitions,omitzero"`
		Generation *int32            `json:"generationId,omitzero"`
		Rack       **string          `json:"rackId,omitzero"`
	}{Topics: append([]string{}, sent.Topics...), UserData: sent.UserData}
	if sent.Version >= 1 {
		opened.Owned = []topicPartitions{}
	}
	for _, owned := range sent.OwnedPartitions {
		opened.Owned = append(opened.Owned, topicPartitions{owned.Topic, append([]int32{}, owned.Partitions...)})
	}
	if sent.Version >= 2 {
		opened.Generation = &sent.Generation
	}
	if sent.Version >= 3 {
		opened.Rack = &sent.Rack
	}
	return opened, err
}

func readAssignment(data []byte) (any, error) {
	var given kmsg.ConsumerMemberAssignment
	err := given.ReadFrom(data)
	opened := struct {
		Assigned []topicPartitions `json:"assignedPartitions"`
		UserData []byte            `json:"userData"`
	}{[]topicPartitions{}, given.UserData}
	for _, topic := range given.Topics {
		opened.Assigned = append(opened.Assigned, topicPartitions{topic.Topic, append([]int32{}, topic.Partitions...)})
	}
	return opened, err
}
