package consumergroups

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"glassbroker/broker/events"
)

// missing stands in a cell that has no value.
const missing = "-"

// column is padded to its width, or to its longest cell if it grows.
type column struct {
	title  string
	width  int
	grows  bool
	hidden bool
}

func fixed(title string, width int) column { return column{title: title, width: width} }

func growing(title string, width int) column { return column{title: title, width: width, grows: true} }

func (c column) when(shown bool) column {
	c.hidden = !shown
	return c
}

// printTable lays rows out as Kafka's tool does, trailing spaces included.
func printTable(out io.Writer, columns []column, rows [][]string) {
	lines := make([][]string, len(rows)+1)
	for i, c := range columns {
		if c.hidden {
			continue
		}
		cells := []string{c.title}
		for _, row := range rows {
			cells = append(cells, events.Text(row[i])) // any client may choose these names
			if c.grows {
				c.width = max(c.width, utf8.RuneCountInString(cells[len(cells)-1]))
			}
		}
		for j, cell := range cells {
			lines[j] = append(lines[j], fmt.Sprintf("%-*s", c.width, cell))
		}
	}
	for _, line := range lines {
		fmt.Fprintln(out, strings.Join(line, " "))
	}
}

// number prints an offset, an epoch or a partition, for which -1 means none.
func number[N int | int32 | int64](n N) string {
	if n < 0 {
		return missing
	}
	return strconv.FormatInt(int64(n), 10)
}
