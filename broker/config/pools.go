package config

import (
	"maps"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// PoolSizes is the number of threads in each pool that can change, by the name of its setting.
type PoolSizes map[string]int

// PoolSizes returns the sizes that these settings give.
func (b *Broker) PoolSizes() PoolSizes {
	return PoolSizes{
		"num.io.threads":       b.IOThreads,
		"num.network.threads":  b.NetworkThreads,
		"num.replica.fetchers": b.ReplicaFetchers,
		"background.threads":   b.BackgroundThreads,
	}
}

// CheckResize lets one change halve a broker's pool or double it, and no more, so that a
// slip of the finger cannot leave a busy broker with one thread. inFile is the sizes that
// the broker started with. The change gives resource these settings, which have passed Check.
//
// In Kafka: DynamicThreadPool.validateReconfiguration. Lab 4.
func CheckResize(broker int32, inFile PoolSizes, image *metadata.Image, resource metadata.Resource, settings map[string]string) error {
	changed := map[metadata.Resource]map[string]string{}
	maps.Copy(changed, image.Configs)
	changed[resource] = settings
	for _, name := range slices.Sorted(maps.Keys(inFile)) {
		current := poolSize(broker, image.Configs, name, inFile[name])
		wanted := poolSize(broker, changed, name, inFile[name])
		const refusal = "Dynamic thread count update validation failed for %s=%d, value should %s the current value %d"
		if wanted < current/2 {
			return wire.Errorf(kerr.InvalidRequest, refusal, name, wanted, "be at least half", current)
		}
		if wanted > current*2 {
			return wire.Errorf(kerr.InvalidRequest, refusal, name, wanted, "not be greater than double", current)
		}
	}
	return nil
}

func poolSize(broker int32, configs map[metadata.Resource]map[string]string, name string, inFile int) int {
	file := &Broker{NodeID: broker, static: map[string]string{name: strconv.Itoa(inFile)}}
	size, _ := file.levels(&metadata.Image{Configs: configs}, "").find(TopicSetting{Setting: byName[name]})
	return size.int()
}
