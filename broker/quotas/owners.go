package quotas

import (
	"hash/maphash"
	"strconv"

	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

// owner is the connections that share a rate. A client chooses its id, and may
// make it 32 KB long, so only a hash is kept.
type owner uint64

var ownerSeed = maphash.MakeSeed()

// levelsOf lists where a request's quota may be set, the strongest first. A client
// can take any id that it likes, so only a quota on its user holds it against its will.
//
// In Kafka: ClientQuotaManager.DefaultQuotaCallback.
func levelsOf(user, client string) [8]metadata.Resource {
	const ofClient, ofUser = metadata.ClientResource, metadata.UserResource
	return [...]metadata.Resource{
		{Kind: ofClient, User: user, Name: client},
		{Kind: ofClient, User: user, Default: true},
		{Kind: ofUser, Name: user},
		{Kind: ofClient, DefaultUser: true, Name: client},
		{Kind: ofClient, DefaultUser: true, Default: true},
		{Kind: ofUser, Default: true},
		{Kind: ofClient, Name: client},
		{Kind: ofClient, Default: true},
	}
}

// quotaOf finds the quota that applies to a request. A default is for each user or
// client id, not for all of them together.
func (m *Manager) quotaOf(r *threads.Request, setting string) (q quota, limited bool) {
	configs := m.image().Configs
	user := r.Session.User()
	for _, level := range levelsOf(user, r.ClientID) {
		written, found := configs[level][setting]
		if !found {
			continue
		}
		limit, _ := strconv.ParseInt(written, 10, 64) // checked before it was committed
		q = quota{bytesPerSecond: limit, windows: m.config.QuotaWindows, window: m.config.QuotaWindow}
		q.owner = ownerAt(level, user, r.ClientID)
		return q, true
	}
	return quota{}, false
}

// ownerAt keeps of the user and the client id what the quota's level names.
func ownerAt(level metadata.Resource, user, client string) owner {
	switch {
	case level.Kind == metadata.UserResource:
		client = ""
	case level.User == "" && !level.DefaultUser:
		user = ""
	}
	return owner(maphash.Comparable(ownerSeed, [2]string{user, client}))
}
