package consumergroups

import (
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"glassbroker/internal/cli"
)

// scenarios are the flags that say where --reset-offsets moves to.
var scenarios = []string{"by-duration", "to-datetime", "from-file", "shift-by", "to-offset", "to-earliest", "to-current", "to-latest"}

// target is the one of them that was given, with its value.
type target struct {
	scenario string
	text     string
	number   int64
	time     time.Time
	file     map[string]map[partition]int64
}

func (t *target) define(flags *pflag.FlagSet) {
	flags.Bool("to-earliest", false, "reset to the start of each log")
	flags.Bool("to-latest", false, "reset to the end of each log")
	flags.Bool("to-current", false, "keep each commit, and take the end of the log where there is none")
	flags.StringVar(&t.text, "to-offset", "", "reset to this `OFFSET`")
	flags.StringVar(&t.text, "shift-by", "", "move each commit by this `NUMBER`, which may be negative")
	flags.StringVar(&t.text, "to-datetime", "", "reset to the first record at or after a `TIME` such as 2030-01-31T09:00:00.000+09:00; UTC without a zone")
	flags.StringVar(&t.text, "by-duration", "", "reset to a `DURATION` before now, such as PT30M or P1DT12H")
	flags.StringVar(&t.text, "from-file", "", "reset to the offsets in a CSV `FILE` from --export")
}

func (t *target) byTime() bool { return t.scenario == "to-datetime" || t.scenario == "by-duration" }

func (t *target) parse(scenario string, groups []string) (err error) {
	switch t.scenario = scenario; scenario {
	case "to-offset", "shift-by":
		if t.number, err = strconv.ParseInt(t.text, 10, 64); err != nil {
			return usagef("--%s takes a whole number, not %q", scenario, t.text)
		}
	case "to-datetime":
		t.time, err = parseTime(t.text)
	case "by-duration":
		var duration time.Duration
		duration, err = parseDuration(t.text)
		t.time = time.Now().Add(-duration)
	case "from-file":
		t.file, err = readPlan(t.text, groups)
	}
	return err
}

func parseTime(text string) (time.Time, error) {
	for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
		if parsed, err := time.Parse("2006-01-02T15:04:05"+zone, text); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, usagef("--to-datetime takes a time such as 2030-01-31T09:00:00.000 (UTC) or 2030-01-31T09:00:00.000+09:00, not %q", text)
}

func parseDuration(text string) (time.Duration, error) {
	if duration, ok := cli.ParseDuration(text); ok {
		return duration, nil
	}
	return 0, usagef("--by-duration takes the form PnDTnHnMnS, such as PT30M or P1DT12H, not %q", text)
}
