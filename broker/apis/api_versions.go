package apis

import (
	"regexp"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/wire"
)

var softwareName = regexp.MustCompile(`^[a-zA-Z0-9](?:[a-zA-Z0-9.-]*[a-zA-Z0-9])?$`)

// apiVersions is the first request on every connection. For each API the client
// then uses the highest version that both sides know, which is how clients and
// brokers that are years apart get along.
//
// Version 3 adds the client's name, and the flexible encoding.
func (s *Server) apiVersions(c *call, request *kmsg.ApiVersionsRequest) {
	response := kmsg.NewPtrApiVersionsResponse()
	if request.Version >= 3 && (!softwareName.MatchString(request.ClientSoftwareName) || !softwareName.MatchString(request.ClientSoftwareVersion)) {
		response.ErrorCode = kerr.InvalidRequest.Code
		c.reply(response)
		return
	}
	for _, api := range s.table {
		if s.offers(c.Listener, api) {
			response.ApiKeys = append(response.ApiKeys, versionsOf(api))
		}
	}
	s.addFeatures(response, request.Version)
	c.reply(response)
}

// addFeatures names what a Kafka cluster can switch on and off (KIP-584). Here
// there is one such thing, and it is always on.
func (s *Server) addFeatures(response *kmsg.ApiVersionsResponse, version int16) {
	const elr = "eligible.leader.replicas.version"
	if version >= 4 { // older clients fail on a range that starts at 0
		response.SupportedFeatures = []kmsg.ApiVersionsResponseSupportedFeature{{Name: elr, MinVersion: 0, MaxVersion: 1}}
	}
	response.FinalizedFeaturesEpoch = 0
	response.FinalizedFeatures = []kmsg.ApiVersionsResponseFinalizedFeature{{Name: elr, MinVersionLevel: 1, MaxVersionLevel: 1}}
}

// apiVersionsTooNew answers a client from the future in the one layout that every
// client can read, and tells it which version to try instead.
func (s *Server) apiVersionsTooNew(c *call, api API) {
	header := c.Header
	header.Version = 0
	c.Respond(wire.Encode(header, &kmsg.ApiVersionsResponse{
		ErrorCode: kerr.UnsupportedVersion.Code, ApiKeys: []kmsg.ApiVersionsResponseApiKey{versionsOf(api)},
	}))
}

func versionsOf(api API) kmsg.ApiVersionsResponseApiKey {
	return kmsg.ApiVersionsResponseApiKey{ApiKey: api.Key.Int16(), MinVersion: api.Min, MaxVersion: api.Max}
}
