package cli

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var isoDuration = regexp.MustCompile(`^P(?:(\d{1,5})D)?(?:T((?:\d+H)?(?:\d+M)?(?:[\d.]+S)?))?$`)

// ParseDuration reads a length of time as Java writes it, such as PT30M or P1DT12H.
func ParseDuration(text string) (duration time.Duration, ok bool) {
	parts := isoDuration.FindStringSubmatch(strings.ToUpper(text))
	if parts == nil || parts[1]+parts[2] == "" {
		return 0, false
	}
	days, err := strconv.ParseInt("0"+parts[1], 10, 32)
	if err != nil {
		return 0, false
	}
	duration, err = time.ParseDuration(strconv.FormatInt(24*days, 10) + "h" + strings.ToLower(parts[2]))
	return duration, err == nil
}
