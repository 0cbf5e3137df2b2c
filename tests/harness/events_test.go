package harness

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/events"
)

func say(t *testing.T, handler *events.Handler, kind, message string, facts ...any) {
	record := slog.NewRecord(time.Now(), slog.LevelInfo, message, 0)
	record.Add("kind", kind, slog.Group("facts", facts...))
	require.NoError(t, handler.Handle(t.Context(), record))
}

func TestOneEventMustHaveTheKindAndEveryFact(t *testing.T) {
	handler := events.NewHandler(new(strings.Builder))
	say(t, handler, "earlier", "")
	said := NextEvents(t, handler)
	say(t, handler, "elected", "", "leader", 12, "isr", []int32{1, 2}, "cause", "broker 3 is fenced")
	say(t, handler, "elected", "", "leader", 3, "isr", []int32{3})

	said.Await("elected")
	said.Await("elected", Is("leader", 12), Is("isr", []int32{1, 2}), Mentions("cause", "fenced"))
	assert.Equal(t, 2, said.Count("elected"))
	assert.Error(t, said.find("earlier", nil))
	for _, facts := range [][]Fact{
		{Is("leader", 1)},
		{Is("leader", 3), Is("isr", []int32{1, 2})},
		{Is("missing", "")},
		{Mentions("cause", "stopped")},
	} {
		assert.Error(t, said.find("elected", facts), facts)
	}
}

func TestAKindIsReadFromItsPlaceInTheLog(t *testing.T) {
	var log strings.Builder
	say(t, events.NewHandler(&log), "leader-elected", "[x] INFO [server] broker-fenced: is only quoted")
	assert.Equal(t, []events.Entry{{Kind: "leader-elected"}}, parseEvents("a thread dump\n"+log.String()))
}
