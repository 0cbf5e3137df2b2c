package coordinator

import "time"

// ReplyWhenStored holds a response back until what this step wrote is replicated.
func (o *Outbox) ReplyWhenStored(send func(error)) {
	if len(o.Writes) == 0 {
		o.Reply(func() { send(nil) })
		return
	}
	last := &o.Writes[len(o.Writes)-1]
	then := last.Then
	last.Then = func(now time.Time, err error) {
		then(now, err)
		o.Reply(func() { send(err) })
	}
}
