package control

import (
	"cmp"
	"maps"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/wire"
)

// IncrementalAlterConfigs changes the settings that it names and keeps the rest.
func (h *Admin) IncrementalAlterConfigs(c Caller, request *kmsg.IncrementalAlterConfigsRequest) {
	var alterations []alteration
	for _, asked := range request.Resources {
		a := alteration{caller: c, find: c.finder(asked.ResourceType, asked.ResourceName)}
		for _, change := range asked.Configs {
			a.changes = append(a.changes, config.Change{Name: change.Name, Op: change.Op, Value: change.Value})
		}
		alterations = append(alterations, a)
	}
	h.alter(alterations, request.ValidateOnly, func(errs []error) {
		response := request.ResponseKind().(*kmsg.IncrementalAlterConfigsResponse)
		for i, asked := range request.Resources {
			response.Resources = append(response.Resources, kmsg.IncrementalAlterConfigsResponseResource{
				ResourceType: asked.ResourceType, ResourceName: asked.ResourceName, ErrorCode: wire.Code(errs[i]), ErrorMessage: wire.Message(errs[i]),
			})
		}
		c.Reply(response)
	})
}

// AlterConfigs is the older API. A setting that it does not name goes back to its
// default, so two people who each change one thing undo each other (KIP-339).
func (h *Admin) AlterConfigs(c Caller, request *kmsg.AlterConfigsRequest) {
	var alterations []alteration
	for _, asked := range request.Resources {
		a := alteration{caller: c, find: c.finder(asked.ResourceType, asked.ResourceName), replace: true}
		for _, setting := range asked.Configs {
			a.changes = append(a.changes, config.Change{Name: setting.Name, Op: kmsg.IncrementalAlterConfigOpSet, Value: setting.Value})
		}
		alterations = append(alterations, a)
	}
	h.alter(alterations, request.ValidateOnly, func(errs []error) {
		response := request.ResponseKind().(*kmsg.AlterConfigsResponse)
		for i, asked := range request.Resources {
			response.Resources = append(response.Resources, kmsg.AlterConfigsResponseResource{
				ResourceType: asked.ResourceType, ResourceName: asked.ResourceName, ErrorCode: wire.Code(errs[i]), ErrorMessage: wire.Message(errs[i]),
			})
		}
		c.Reply(response)
	})
}

// alteration is what a request asks for one topic, broker or client id.
type alteration struct {
	find    func(*metadata.Image) (metadata.Resource, error)
	changes []config.Change
	replace bool
	caller  Caller
}

// finder follows Kafka, where a broker checks its own settings before it forwards them,
// and so takes no other broker's.
func (c Caller) finder(kind kmsg.ConfigResourceType, name string) func(*metadata.Image) (metadata.Resource, error) {
	return func(image *metadata.Image) (metadata.Resource, error) {
		if err := c.Session.Authorize(security.AlterConfigs, security.OwnerOfSettings(kind, name)); err != nil {
			return metadata.Resource{}, err
		}
		if kind == kmsg.ConfigResourceTypeTopic && name == "" {
			return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "A topic must be named: the defaults are settings of brokers.")
		}
		resource, err := fields.ConfigResource(image, kind, name)
		oneBroker := err == nil && resource.Kind == metadata.BrokerResource && !resource.Default
		if oneBroker && c.Forwarder != nil && resource.Name != strconv.Itoa(int(*c.Forwarder)) {
			err = wire.Errorf(kerr.InvalidRequest, "Unexpected broker id, expected %d, but received %s", *c.Forwarder, name)
		}
		return resource, err
	}
}

// alter reads and writes the settings in one turn of the controller, so no other
// change can come in between. Each resource gets all of its changes or none.
func (h *Admin) alter(alterations []alteration, validateOnly bool, done func([]error)) {
	errs := make([]error, len(alterations))
	h.decideMany(len(alterations), func(d *controller.Decision) {
		resources, times := make([]metadata.Resource, len(alterations)), map[metadata.Resource]int{}
		for i, a := range alterations {
			resources[i], errs[i] = a.find(d.Image)
			times[resources[i]]++
		}
		for i, a := range alterations {
			if errs[i] == nil && times[resources[i]] > 1 {
				errs[i] = wire.Errorf(kerr.InvalidRequest, "Each resource must appear at most once.")
			}
			if errs[i] == nil {
				errs[i] = a.apply(h.Config, d, resources[i])
			}
		}
		if validateOnly {
			d.Discard()
		}
	}, func(err error) {
		for i := range errs {
			errs[i] = cmp.Or(errs[i], err)
		}
		done(errs)
	})
}

func (a alteration) apply(cfg *config.Broker, d *controller.Decision, resource metadata.Resource) error {
	settings := map[string]string{}
	if !a.replace {
		maps.Copy(settings, d.Image.Configs[resource])
	}
	if err := config.Apply(settings, a.changes); err != nil {
		return err
	}
	if err := controller.CheckMinISR(resource, a.changes, settings); err != nil {
		return err
	}
	if err := a.caller.checkResize(d.Image, resource, settings); err != nil {
		return err
	}
	if resource.Kind == metadata.GroupResource {
		if err := cfg.CheckGroup(settings); err != nil {
			return err
		}
	}
	return d.Configure(resource, settings)
}

// checkResize follows Kafka, where it is the broker that a client asks that compares a
// number of threads with its own.
func (c Caller) checkResize(image *metadata.Image, resource metadata.Resource, settings map[string]string) error {
	if c.Forwarder == nil || resource.Kind != metadata.BrokerResource {
		return nil
	}
	if err := config.Check(resource.Kind, settings); err != nil {
		return err
	}
	return config.CheckResize(*c.Forwarder, c.PoolSizes, image, resource, settings)
}
