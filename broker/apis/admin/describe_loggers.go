package admin

import (
	"log/slog"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/wire"
)

// checkLoggersOwner refuses to speak for another broker's loggers.
func (h *Handlers) checkLoggersOwner(name string) error {
	id, err := strconv.ParseInt(name, 10, 32)
	switch {
	case name == "":
		return wire.Errorf(kerr.InvalidRequest, "Broker id must not be empty")
	case err != nil:
		return wire.Errorf(kerr.InvalidRequest, "Broker id must be an integer, but it is: %s", name)
	case int32(id) != h.Config.NodeID:
		return wire.Errorf(kerr.InvalidRequest, "Unexpected broker id, expected %d but received %s", h.Config.NodeID, name)
	}
	return nil
}

// describeLoggers gives the level of each logger that is wanted, or of all. Kafka has
// a logger for each class, and this broker one for each channel of events. Every
// event is logged, so the levels cannot be changed.
func describeLoggers(wanted []string) (loggers []kmsg.DescribeConfigsResponseResourceConfig) {
	for _, channel := range append([]events.Channel{"root"}, events.Channels...) {
		if len(wanted) == 0 || slices.Contains(wanted, string(channel)) {
			loggers = append(loggers, kmsg.DescribeConfigsResponseResourceConfig{
				Name: string(channel), Value: new(slog.LevelInfo.String()),
				Source: kmsg.ConfigSourceDynamicBrokerLoggerConfig, ReadOnly: true, Documentation: new(""),
			})
		}
	}
	return loggers
}
