package controller

import (
	"cmp"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

// checkRegistration refuses a broker that does not belong, or whose id is in use.
func (d *Decision) checkRegistration(request metadata.Registration) error {
	old, known := d.Image.Brokers[request.Broker.ID]
	switch {
	case request.ClusterID != "" && request.ClusterID != d.Image.ClusterID:
		return kerr.InconsistentClusterID
	case !known && request.HasLogs && !d.Image.Unregistered[request.Broker.ID]:
		return kerr.InvalidRegistration // the metadata that describes those logs has been lost
	case known && old.Incarnation != request.Broker.Incarnation && d.sessions.stillRunning(old, request.Broker):
		return kerr.DuplicateBrokerRegistration
	}
	return nil
}

// confirmRefusal guards an answer that ends the broker's process. An epoch newer
// than ours may come from a successor that this controller has yet to hear of.
func (d *Decision) confirmRefusal(known metadata.Broker, epoch int64) {
	if epoch > known.Epoch {
		d.confirmStillActive()
	}
}

// registration returns the broker that sent a request, unless the request is
// from an earlier life of it.
func (d *Decision) registration(id int32, epoch int64) (metadata.Broker, error) {
	broker, known := d.Image.Brokers[id]
	if !known || broker.Epoch != epoch {
		return broker, kerr.StaleBrokerEpoch
	}
	return broker, nil
}

// silentBrokers returns the brokers to fence. The longest silence comes first, so an
// ISR ends with whoever was heard last.
func (d *Decision) silentBrokers() []metadata.Broker {
	silent := slices.DeleteFunc(d.Image.AliveBrokers(), d.sessions.alive)
	slices.SortStableFunc(silent, func(a, b metadata.Broker) int {
		return cmp.Compare(d.sessions.silence(b.ID), d.sessions.silence(a.ID))
	})
	return silent
}

// stillRunning reports whether the process behind a registration may be running,
// now that another claims its id. If this controller never heard from it and the
// newcomer has its data folder, the two are one node that was restarted.
func (s *Sessions) stillRunning(old, newcomer metadata.Broker) bool {
	if _, heard := s.lastHeard[old.ID]; s.held == nil && !heard && old.Directory == newcomer.Directory {
		return false
	}
	return !old.Fenced && s.alive(old)
}

// confirmStillActive commits something, which a deposed controller cannot.
func (d *Decision) confirmStillActive() {
	d.addRecords(metadata.Record{ClusterID: d.Image.ClusterID})
}

// checkHeartbeat refuses a process that this controller does not know. That ends it.
func (d *Decision) checkHeartbeat(id int32, epoch, appliedVersion int64) (metadata.Broker, error) {
	broker, err := d.registration(id, epoch)
	if err != nil {
		d.confirmRefusal(broker, epoch)
		return broker, err
	}
	if appliedVersion >= d.version {
		// It has seen changes that we lack, so our metadata is an older copy.
		d.confirmStillActive()
		return broker, kerr.StaleBrokerEpoch
	}
	return broker, nil
}
