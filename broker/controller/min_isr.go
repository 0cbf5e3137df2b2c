package controller

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// The ELR is safe only if the controller and every leader agree on when the ISR
// is too small. So min.insync.replicas cannot differ from file to file: the
// cluster keeps one default, in the metadata, and only a topic can override it.
//
// In Kafka: ConfigurationControlManager.maybeGenerateElrSafetyRecords.
const minISRSetting = "min.insync.replicas"

var everyBroker = metadata.Resource{Kind: metadata.BrokerResource, Default: true}

// storeMinISR gives a cluster its default, when it is new or of format 1. That
// format let a broker have one of its own, and the strictest is kept.
func (d *Decision) storeMinISR() {
	if _, stored := d.clusterMinISR(); stored && !d.anyBrokerHasMinISR() {
		return
	}
	strictest := d.config.Topic(d.Image, "").MinInSyncReplicas
	for resource, settings := range d.Image.Configs {
		written, has := settings[minISRSetting]
		if has && resource.Kind == metadata.BrokerResource {
			own, _ := strconv.Atoi(strings.TrimSpace(written)) // checked before it was committed
			strictest = max(strictest, own)
			rest := maps.Clone(settings)
			delete(rest, minISRSetting)
			d.addRecords(metadata.Record{Config: &metadata.ConfigRecord{Resource: resource, Settings: rest}})
		}
	}
	d.setClusterMinISR(strictest)
}

func (d *Decision) anyBrokerHasMinISR() bool {
	for resource, settings := range d.Image.Configs {
		if settings[minISRSetting] != "" && resource.Kind == metadata.BrokerResource && !resource.Default {
			return true
		}
	}
	return false
}

func (d *Decision) clusterMinISR() (minISR int, stored bool) {
	minISR, err := strconv.Atoi(strings.TrimSpace(d.Image.Configs[everyBroker][minISRSetting]))
	return minISR, err == nil
}

func (d *Decision) setClusterMinISR(minISR int) {
	settings := map[string]string{}
	maps.Copy(settings, d.Image.Configs[everyBroker])
	settings[minISRSetting] = strconv.Itoa(minISR)
	d.addRecords(metadata.Record{Config: &metadata.ConfigRecord{Resource: everyBroker, Settings: settings}})
}

// heedFileMinISR deals with a broker whose file disagrees with the cluster. Kafka
// ignores the file. But whoever raises the number there is asking for more
// safety, and must not be left believing that they have it.
func (d *Decision) heedFileMinISR(old, broker metadata.Broker) {
	inForce, stored := d.clusterMinISR()
	facts := []any{"broker", broker.ID, "file", broker.MinISR, "cluster", inForce}
	switch {
	case !stored || broker.MinISR == 0 || broker.MinISR == inForce:
	case broker.MinISR > inForce && broker.MinISR > old.MinISR:
		d.say(events.Controller.Info("min-isr-raised",
			"the cluster's min.insync.replicas goes from {cluster} to {file}, which the file of broker {broker} now asks for", facts...))
		d.setClusterMinISR(broker.MinISR)
	default:
		d.say(events.Controller.Warn("min-isr-ignored",
			"the file of broker {broker} has min.insync.replicas={file}, but the cluster's own {cluster} is in force. To change that: "+
				"kafka-configs.sh --alter --entity-type brokers --entity-default --add-config min.insync.replicas={file}", facts...))
	}
}

// CheckMinISR keeps some changes, and the settings that they leave, from undoing
// the rule above.
func CheckMinISR(resource metadata.Resource, changes []config.Change, settings map[string]string) error {
	_, has := settings[minISRSetting]
	named := slices.ContainsFunc(changes, func(change config.Change) bool { return change.Name == minISRSetting })
	switch {
	case resource == everyBroker && !has:
		return wire.Errorf(kerr.InvalidConfig, "Cluster-level min.insync.replicas cannot be removed while ELR is enabled.")
	case resource.Kind == metadata.BrokerResource && !resource.Default && named:
		return wire.Errorf(kerr.InvalidConfig, "Broker-level min.insync.replicas cannot be altered while ELR is enabled.")
	}
	return nil
}
