package consumergroups

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"glassbroker/internal/cli"
)

// formatPlan writes what --from-file reads: [group,]topic,partition,offset.
func formatPlan(moves []move, withGroup bool) string {
	var text strings.Builder
	for _, m := range moves {
		if withGroup {
			text.WriteString(quote(m.group) + ",")
		}
		fmt.Fprintf(&text, "%s,%d,%d\n", quote(m.Topic), m.Partition, m.offset)
	}
	return text.String()
}

// quote follows Kafka's CSV writer, which quotes more than it must.
func quote(field string) string {
	if len(field) > 24 || strings.ContainsFunc(field, func(r rune) bool { return r <= ',' }) {
		return `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
	}
	return field
}

// readPlan refuses the whole file for one bad line, so that nothing is half reset.
func readPlan(file string, groups []string) (map[string]map[partition]int64, error) {
	text, err := cli.ReadText(file)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, true
	plan := map[string]map[partition]int64{}
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return plan, nil
		} else if err != nil {
			return nil, usagef("%s: %v", file, err)
		}
		if strings.TrimSpace(strings.Join(fields, "")) == "" {
			continue
		}
		line, _ := reader.FieldPos(0)
		m, ok := parseMove(fields, groups)
		if !ok {
			return nil, usagef("%s, line %d: %q should be topic,partition,offset for one --group, or else group,topic,partition,offset",
				file, line, strings.Join(fields, ","))
		}
		if earlier, repeated := plan[m.group][m.partition]; repeated && earlier != m.offset {
			return nil, usagef("%s, line %d: an earlier line gives %s the offset %d", file, line, m.partition, earlier)
		}
		if plan[m.group] == nil {
			plan[m.group] = map[partition]int64{}
		}
		plan[m.group][m.partition] = m.offset
	}
}

func parseMove(fields, groups []string) (move, bool) {
	if len(fields) == 3 && len(groups) == 1 {
		fields = append([]string{groups[0]}, fields...)
	}
	if len(fields) != 4 {
		return move{}, false
	}
	index, indexErr := strconv.ParseUint(strings.TrimSpace(fields[2]), 10, 31)
	offset, offsetErr := strconv.ParseInt(strings.TrimSpace(fields[3]), 10, 64)
	return move{fields[0], partition{Topic: strings.TrimSpace(fields[1]), Partition: int32(index)}, offset}, indexErr == nil && offsetErr == nil
}
