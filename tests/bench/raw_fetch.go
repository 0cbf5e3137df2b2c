package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/records"
	"glassbroker/internal/cluster"
)

const fetchVersion = 11 // the last whose response's header is only a correlation id

// fetchUndecoded reads a topic with a consumer's default limits into one buffer, and looks only
// at each batch's header. It returns the time until so many records have been counted.
func fetchUndecoded(ctx context.Context, address, topic string, wanted int) (time.Duration, error) {
	conn, err := cluster.Dial(ctx, address)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request := kmsg.NewPtrFetchRequest()
	request.Version, request.MaxBytes, request.MinBytes = fetchVersion, 50<<20, 1
	request.Topics = []kmsg.FetchRequestTopic{{Topic: topic}}
	for index := range int32(topicPartitions) {
		partition := kmsg.NewFetchRequestTopicPartition()
		partition.Partition, partition.PartitionMaxBytes = index, 1<<20
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, partition)
	}
	var frame []byte
	began := time.Now()
	for missing := wanted; missing > 0; {
		if _, err := conn.Send(request); err != nil {
			return 0, err
		}
		if frame, err = readFrame(conn, frame); err != nil {
			return 0, errors.Join(err, ctx.Err())
		}
		count, err := advance(request.Topics[0].Partitions, frame[4:])
		if err != nil {
			return 0, err
		}
		if count == 0 {
			return 0, fmt.Errorf("%d records have not arrived", missing)
		}
		missing -= count
	}
	return time.Since(began), nil
}

func readFrame(conn io.Reader, room []byte) ([]byte, error) {
	var size uint32
	if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	frame := slices.Grow(room[:0], int(size))[:size]
	_, err := io.ReadFull(conn, frame)
	return frame, err
}

// advance moves each partition's offset past the whole batches in a response, and counts their records.
func advance(positions []kmsg.FetchRequestTopicPartition, body []byte) (count int, _ error) {
	response := kmsg.FetchResponse{Version: fetchVersion}
	if err := response.ReadFrom(body); err != nil {
		return 0, err
	}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if err := kerr.ErrorForCode(partition.ErrorCode); err != nil {
				return 0, err
			}
			for rest := records.Batch(partition.RecordBatches); rest.CheckHeader(int64(len(rest))) == nil; rest = rest[rest.Size():] {
				position := &positions[partition.Partition]
				if rest.BaseOffset() != position.FetchOffset {
					return 0, fmt.Errorf("a batch begins at offset %d, and should at %d", rest.BaseOffset(), position.FetchOffset)
				}
				position.FetchOffset = rest.LastOffset() + 1
				count += int(rest.Count())
			}
		}
	}
	return count, nil
}
