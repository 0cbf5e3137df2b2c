package metrics

import (
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	dto "github.com/prometheus/client_model/go"

	"glassbroker/broker"
	"glassbroker/broker/controller"
	"glassbroker/broker/replication"
)

// collector reads one node. It is a prometheus.Gatherer.
type collector struct {
	node *broker.Node

	mu      sync.Mutex // guards the rest, which is what earlier scrapes saw
	pools   map[handlerPool]*poolHistory
	network []poolSample
	started time.Time
}

func newCollector(node *broker.Node, started time.Time) *collector {
	return &collector{node: node, started: started, pools: map[handlerPool]*poolHistory{}, network: []poolSample{{at: started}}}
}

// Gather is one scrape.
func (c *collector) Gather() ([]*dto.MetricFamily, error) {
	s := scrape{}
	s.addRequests(c.node.Queues())
	c.addThreads(s)
	if c.node.Controller() != nil {
		s.addController(c.node.Controller().Metrics())
	}
	if handlers := c.node.Broker(); handlers != nil {
		replicas := handlers.Replicas.Metrics()
		s.addTraffic(replicas)
		s.addReplicas(replicas)
		s.addGroups(handlers)
	}
	return slices.Collect(maps.Values(s)), nil
}

// scrape is the samples found so far.
type scrape map[*Metric]*dto.MetricFamily

// add takes the values of the metric's labels, in order. With none, a sample is of the whole node.
func (s scrape) add(m *Metric, value float64, labels ...string) {
	family := s[m]
	if family == nil {
		family = &dto.MetricFamily{Name: &m.Name, Help: &m.English, Type: dto.MetricType_GAUGE.Enum()}
		if m.Counter {
			family.Type = dto.MetricType_COUNTER.Enum()
		}
		s[m] = family
	}
	sample := &dto.Metric{}
	for i := range labels {
		sample.Label = append(sample.Label, &dto.LabelPair{Name: &m.Labels[i], Value: &labels[i]})
	}
	if m.Counter {
		sample.Counter = &dto.Counter{Value: &value}
	} else {
		sample.Gauge = &dto.Gauge{Value: &value}
	}
	family.Metric = append(family.Metric, sample)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func (s scrape) addTraffic(counted replication.Metrics) {
	for counter, m := range topicCounters {
		s.add(m, float64(counted.AllTopics[counter]))
		for topic, traffic := range counted.Topics {
			s.add(m, float64(traffic[counter]), topic)
		}
	}
	s.add(replicationBytesIn, float64(counted.ReplicationBytesIn))
	s.add(replicationBytesOut, float64(counted.ReplicationBytesOut))
	s.add(isrShrinks, float64(counted.ISRShrinks))
	s.add(isrExpands, float64(counted.ISRExpands))
	for name, size := range counted.Purgatories {
		s.add(delayedOperations, float64(size.Operations), name)
		s.add(purgatorySize, float64(size.Watches), name)
	}
}

// addReplicas gives each replica's figures, and how many replicas each is true of.
func (s scrape) addReplicas(counted replication.Metrics) {
	var leading, under, atMinimum, underMinimum, moving, failed float64
	var lag int64
	for _, replica := range counted.Replicas {
		labels := []string{replica.Topic, strconv.Itoa(int(replica.Partition))}
		s.add(logSize, float64(replica.Size), labels...)
		s.add(logStartOffset, float64(replica.StartOffset), labels...)
		s.add(logEndOffset, float64(replica.EndOffset), labels...)
		s.add(replicasCount, float64(replica.Replicas), labels...)
		s.add(inSyncReplicasCount, float64(replica.InSync), labels...)
		s.add(underReplicated, oneIf(replica.UnderReplicated), labels...)
		s.add(atMinISR, oneIf(replica.AtMinISR), labels...)
		s.add(underMinISR, oneIf(replica.UnderMinISR), labels...)
		s.add(lastStableOffsetLag, float64(max(0, replica.HighWatermark-replica.LastStableOffset)), labels...)

		leading += oneIf(replica.Leading)
		under += oneIf(replica.UnderReplicated)
		atMinimum += oneIf(replica.AtMinISR)
		underMinimum += oneIf(replica.UnderMinISR)
		moving += oneIf(replica.Reassigning)
		failed += oneIf(replica.Failed)
		lag = max(lag, replica.Lag)
	}
	s.add(partitionCount, float64(len(counted.Replicas)+counted.Unopened))
	s.add(offlineReplicaCount, failed+float64(counted.Unopened))
	s.add(leaderCount, leading)
	s.add(underReplicatedCount, under)
	s.add(atMinISRCount, atMinimum)
	s.add(underMinISRCount, underMinimum)
	s.add(reassigningCount, moving)
	s.add(maxLag, float64(lag), "Replica")
}

func (s scrape) addController(counted controller.Metrics) {
	s.add(activeControllers, oneIf(counted.Active))
	s.add(eligibleElections, float64(counted.EligibleElections))
	s.add(uncleanElections, float64(counted.UncleanElections))
	if !counted.Active {
		return
	}
	s.add(offlinePartitions, float64(counted.Offline))
	s.add(imbalancedPartitions, float64(counted.Imbalanced))
	s.add(activeBrokers, float64(counted.ActiveBrokers))
	s.add(fencedBrokers, float64(counted.FencedBrokers))
	s.add(globalTopics, float64(counted.Topics))
	s.add(globalPartitions, float64(counted.Partitions))
}
