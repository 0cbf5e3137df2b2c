package apis

import (
	"slices"
	"sync"

	"glassbroker/broker/metadata"
)

// A broker has one forwarded request under way at a time, so a few are enough.
const forwardedRemembered = 64

// forwardedRequests makes it harmless to send a request again. A broker does that
// when the controller is slow, and the controller may then get both. Carried out
// twice, a CreateTopics that succeeded would be answered TOPIC_ALREADY_EXISTS.
type forwardedRequests struct {
	mu     sync.Mutex
	latest []*forwardedRequest
}

type forwardedRequest struct {
	id       metadata.UUID
	answered bool
	response []byte
	waiting  []func(response []byte)
}

// begin sees to it that respond gets the request's one response. If this is the
// first copy, the caller must handle it and give that response to finish. With nil
// the request is forgotten, and a later copy is the first again.
func (f *forwardedRequests) begin(id metadata.UUID, respond func([]byte)) (finish func([]byte), first bool) {
	f.mu.Lock()
	i := slices.IndexFunc(f.latest, func(r *forwardedRequest) bool { return r.id == id })
	if i < 0 || id == (metadata.UUID{}) {
		request := &forwardedRequest{id: id, waiting: []func([]byte){respond}}
		f.latest = append(f.latest[max(0, len(f.latest)-forwardedRemembered+1):], request)
		f.mu.Unlock()
		return func(response []byte) { f.finish(request, response) }, true
	}
	earlier := f.latest[i]
	answered := earlier.answered
	if !answered {
		earlier.waiting = append(earlier.waiting, respond)
	}
	f.mu.Unlock()
	if answered {
		respond(earlier.response)
	}
	return nil, false
}

func (f *forwardedRequests) finish(request *forwardedRequest, response []byte) {
	f.mu.Lock()
	waiting := request.waiting
	request.answered, request.response, request.waiting = true, response, nil
	if response == nil {
		f.latest = slices.DeleteFunc(f.latest, func(r *forwardedRequest) bool { return r == request })
	}
	f.mu.Unlock()
	for _, respond := range waiting {
		respond(response)
	}
}
