package metrics

import (
	"regexp"
	"strings"
)

// Metric is one name that the endpoint serves.
type Metric struct {
	Name   string
	Labels []string
	// MBean and Attribute are where Apache Kafka keeps the figure. They are empty if it has none.
	MBean, Attribute string
	Counter          bool // it only grows, until the node restarts
	Chapter          int
	English, Korean  string
}

// Section is the metrics of one subject.
type Section struct {
	English, Korean string
	Metrics         []*Metric
}

var (
	beanForm   = regexp.MustCompile(`^(.+):type=(.+),name=(.+)$`)
	notInAName = regexp.MustCompile(`[^a-z0-9]+`)
)

// nameOf joins words as the JMX exporter does under lowercaseOutputName.
func nameOf(words ...string) string {
	return notInAName.ReplaceAllString(strings.ToLower(strings.Join(words, "_")), "_")
}

// gauge is an MBean's Value: kafka.server:type=A,name=B becomes kafka_server_a_b.
func gauge(mbean string, chapter int, english, korean string, labels ...string) *Metric {
	return &Metric{
		Name: nameOf(beanForm.FindStringSubmatch(mbean)[1:]...), Labels: labels, MBean: mbean, Attribute: "Value",
		Chapter: chapter, English: english, Korean: korean,
	}
}

// meter is the Count of an MBean whose name ends in PerSec. Prometheus works out the rate.
func meter(mbean string, chapter int, english, korean string, labels ...string) *Metric {
	m := gauge(mbean, chapter, english, korean, labels...)
	m.Name = strings.TrimSuffix(m.Name, "persec") + "_total"
	m.Attribute, m.Counter = "Count", true
	return m
}

// count is the Count of any other MBean.
func count(mbean string, chapter int, english, korean string, labels ...string) *Metric {
	m := gauge(mbean, chapter, english, korean, labels...)
	m.Name += "_count"
	m.Attribute, m.Counter = "Count", true
	return m
}

// requestTime is one part of a request's time: its percentiles, and how many were timed.
type requestTime struct {
	percentiles, count *Metric
}

func newRequestTime(name string, chapter int, english, korean string) requestTime {
	percentiles := gauge(requestMetrics+name, chapter, english, korean, "request", "quantile")
	percentiles.Attribute = "99thPercentile, …"
	return requestTime{percentiles, count(requestMetrics+name, chapter, "Requests that were timed", "시간을 잰 요청 수", "request")}
}

// handlerPool is the two ways in which Kafka gives a pool's idle share.
type handlerPool struct {
	mean, nanoseconds *Metric
}

func newHandlerPool(prefix, english, korean string) handlerPool {
	mbean := "kafka.server:type=KafkaRequestHandlerPool,name=" + prefix + "RequestHandlerAvgIdlePercent"
	mean := gauge(mbean, 4, "The idle share of "+english+" since the start, from 0 to 1", korean+"의 시작 이후 유휴 비율(0~1)")
	mean.Name = strings.TrimSuffix(mean.Name, "percent") + "_percent"
	mean.Attribute = "MeanRate"
	return handlerPool{mean, count(mbean, 4, "Idle nanoseconds of the average one. Its rate, divided by 1e9, is the share now",
		"핸들러 하나의 평균 유휴 시간(나노초). 초당 증가량을 1e9로 나누면 현재 유휴 비율")}
}

// groupGauge is an attribute of the group coordinator, whose MBeans have no name.
func groupGauge(key, attribute string, chapter int, english, korean string) *Metric {
	return &Metric{
		Name:  nameOf("kafka.server", "group-coordinator-metrics", key, attribute),
		MBean: "kafka.server:type=group-coordinator-metrics," + key, Attribute: attribute,
		Chapter: chapter, English: english, Korean: korean,
	}
}

// lagGauge is a figure that Kafka leaves to kafka_exporter.
func lagGauge(name, english, korean string, labels ...string) *Metric {
	return &Metric{Name: "kafka_consumergroup_" + name, Labels: labels, Chapter: 21, English: english, Korean: korean}
}
