package getoffsets

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// filter chooses the partitions from from up to, but not including, to.
type filter struct {
	topic    *regexp.Regexp
	from, to int64
}

func (f filter) matches(topic string, partition int32) bool {
	return f.from <= int64(partition) && int64(partition) < f.to && f.topic.MatchString(topic)
}

func (o *options) filters() (filters []filter, err error) {
	if o.topicPartitions != "" && (o.topic != "" || o.partitions != "") {
		return nil, errors.New("--topic-partitions cannot be used with --topic or --partitions")
	}
	for pattern := range strings.SplitSeq(cmp.Or(o.topicPartitions, o.partitions), ",") {
		topic, partitions := strings.ReplaceAll(o.topic, ",", "|"), strings.TrimSpace(pattern)
		if partitions == "" && len(filters) > 0 {
			continue // a comma at the end does not mean everything
		}
		if o.topicPartitions != "" {
			topic, partitions, _ = strings.Cut(partitions, ":")
		} else if strings.Contains(partitions, "-") {
			return nil, fmt.Errorf("--partitions expects a comma separated list of numeric partition ids, but received: %s", o.partitions)
		}
		f, err := newFilter(topic, partitions)
		if err != nil {
			return nil, err
		}
		filters = append(filters, f)
	}
	return filters, nil
}

func newFilter(topic, partitions string) (f filter, err error) {
	if f.topic, err = regexp.Compile("^(?:" + cmp.Or(strings.ReplaceAll(topic, " ", ""), ".*") + ")$"); err != nil {
		return f, fmt.Errorf("%s is an invalid regex: %w", topic, err)
	}
	low, high, isRange := strings.Cut(cmp.Or(partitions, "-"), "-")
	from, fromErr := strconv.ParseInt(cmp.Or(low, "0"), 10, 32)
	to, toErr := strconv.ParseInt(cmp.Or(high, strconv.Itoa(math.MaxInt32)), 10, 32)
	if fromErr != nil || toErr != nil {
		return f, fmt.Errorf("%s is not a partition number, or a range such as 0-3", partitions)
	}
	if f.from, f.to = from, to; !isRange {
		f.to = from + 1
	}
	return f, nil
}
