package controller

import (
	"fmt"
	"maps"
	"slices"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// The events that take more than a line to choose or to word.

func (d *Decision) explainElection(tp metadata.TopicPartition, old, next metadata.Partition, election Election) {
	facts := []any{
		"partition", tp, "leader", next.Leader, "previous", old.Leader,
		"replicas", next.Replicas, "isr", next.ISR, "previous_isr", old.ISR, "elr", next.ELR,
	}
	switch {
	case next.Leader == old.Leader && slices.Equal(next.ISR, old.ISR):
	case next.Leader == old.Leader:
		d.say(events.Controller.Info("isr-changed", "the ISR of {partition} goes from {previous_isr} to {isr}", facts...))
	case len(next.ISR) == 0:
		d.say(events.Controller.Info("eligible-leader-elected",
			"broker {leader} leads {partition}: the ISR is empty, and it is the first of the assignment {replicas} that is unfenced "+
				"and in the ELR {elr}, whose members have every committed record", facts...))
	case election == Preferred:
		d.say(events.Controller.Info("preferred-leader-elected",
			"broker {leader} takes {partition} back from broker {previous}: it is first in the assignment {replicas} and in sync", facts...))
	default:
		d.say(events.Controller.Info("leader-elected",
			"broker {leader} leads {partition}: it is the first of the assignment {replicas} that is unfenced and in the ISR {isr}", facts...))
	}
}

func (d *Decision) explainFencing(broker metadata.Broker) {
	if d.sessions.held != nil {
		d.say(events.Controller.Warn("broker-session-lost",
			"broker {broker} is fenced: its ephemeral znode under /brokers/ids is gone", "broker", broker.ID))
		return
	}
	d.say(events.Controller.Warn("broker-fenced",
		"broker {broker} is fenced: no heartbeat for {silence}, and broker.session.timeout.ms is {timeout}",
		"broker", broker.ID, "silence", d.sessions.silence(broker.ID), "timeout", d.sessions.timeout))
}

func (d *Decision) explainRestart(old metadata.Broker) {
	if !old.Fenced {
		d.say(events.Controller.Warn("broker-restarted",
			"broker {broker} is fenced: it is a new process, back before the session of its old one ended, "+
				"so it leaves every ISR until it has caught up again", "broker", old.ID))
	}
}

func (d *Decision) explainIfLast(broker metadata.Broker) {
	if len(d.Image.AliveBrokers()) == 0 {
		d.Events = nil // a warning for every partition would be no news
		d.say(events.Controller.Info("last-broker-leaving",
			"broker {broker} is shutting down, and it was the last: every partition is offline until a broker returns", "broker", broker.ID))
	}
}

func describeLogs(reports map[int32]metadata.LogReport) []string {
	var logs []string
	for _, id := range slices.Sorted(maps.Keys(reports)) {
		end := fmt.Sprint("log end offset ", reports[id].LogEndOffset)
		if reports[id].BeyondHole > 0 {
			end = fmt.Sprint("a hole at offset ", reports[id].LogEndOffset)
		}
		logs = append(logs, fmt.Sprintf("(broker %d: epoch %d, %s)", id, reports[id].LastEpoch, end))
	}
	return logs
}
