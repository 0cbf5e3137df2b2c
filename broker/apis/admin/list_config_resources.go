package admin

import (
	"maps"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

var resourceTypes = []kmsg.ConfigResourceType{
	kmsg.ConfigResourceTypeGroupConfig, kmsg.ConfigResourceTypeClientMetrics,
	kmsg.ConfigResourceTypeBrokerLogger, kmsg.ConfigResourceTypeBroker, kmsg.ConfigResourceTypeTopic,
}

// ListConfigResources names everything that DescribeConfigs can be asked about (KIP-1142).
//
// Version 0 lists only subscriptions to client metrics. There are none of those here.
func (h *Handlers) ListConfigResources(r *threads.Request, request *kmsg.ListConfigResourcesRequest) {
	response := &kmsg.ListConfigResourcesResponse{}
	unknown := func(kind int8) bool { return !slices.Contains(resourceTypes, kmsg.ConfigResourceType(kind)) }
	if slices.ContainsFunc(request.ResourceTypes, unknown) {
		response.ErrorCode = kerr.UnsupportedVersion.Code
		r.Reply(response)
		return
	}
	everything := request.Version >= 1 && len(request.ResourceTypes) == 0
	image := h.Image()
	for _, kind := range resourceTypes {
		if !everything && !slices.Contains(request.ResourceTypes, int8(kind)) {
			continue
		}
		for _, name := range resourceNames(image, kind, r.Listener) {
			response.ConfigResources = append(response.ConfigResources,
				kmsg.ListConfigResourcesResponseConfigResource{Name: name, Type: int8(kind)})
		}
	}
	r.Reply(response)
}

func resourceNames(image *metadata.Image, kind kmsg.ConfigResourceType, listener string) (names []string) {
	switch kind {
	case kmsg.ConfigResourceTypeTopic:
		return image.TopicNames()
	case kmsg.ConfigResourceTypeGroupConfig:
		for resource := range image.Configs {
			if resource.Kind == metadata.GroupResource {
				names = append(names, resource.Name)
			}
		}
		slices.Sort(names)
	case kmsg.ConfigResourceTypeBroker, kmsg.ConfigResourceTypeBrokerLogger:
		for _, id := range slices.Sorted(maps.Keys(image.Brokers)) {
			_, advertised := image.Brokers[id].Endpoint(listener)
			if advertised {
				names = append(names, strconv.Itoa(int(id)))
			}
		}
	}
	return names
}
