package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

type quotaChange = kmsg.AlterClientQuotasRequestEntryOp

func changeQuotas(c *harness.Conn, entityType, name string, changes ...quotaChange) int16 {
	return harness.Ask(c, 1, &kmsg.AlterClientQuotasRequest{Entries: []kmsg.AlterClientQuotasRequestEntry{
		{Entity: []kmsg.AlterClientQuotasRequestEntryEntity{{Type: entityType, Name: &name}}, Ops: changes},
	}}).Entries[0].ErrorCode
}

func awaitQuotas(c *harness.Conn, client string, want map[string]float64) {
	c.T.Helper()
	harness.WaitFor(c.T, "the quotas", want, func() map[string]float64 {
		quotas := map[string]float64{}
		for _, entry := range harness.Ask(c, 0, &kmsg.DescribeClientQuotasRequest{
			Components: []kmsg.DescribeClientQuotasRequestComponent{{EntityType: "client-id", Match: &client}},
		}).Entries {
			for _, quota := range entry.Values {
				quotas[quota.Key] = quota.Value
			}
		}
		return quotas
	})
}

func TestQuotasAreSetAndRemovedOneByOne(t *testing.T) {
	c, client := connect(t), harness.Name(t)
	harness.OK(t, changeQuotas(c, "client-id", client, quotaChange{Key: "producer_byte_rate", Value: 2e7}))
	harness.OK(t, changeQuotas(c, "client-id", client, quotaChange{Key: "consumer_byte_rate", Value: 1024}))
	awaitQuotas(c, client, map[string]float64{"producer_byte_rate": 2e7, "consumer_byte_rate": 1024})
	harness.OK(t, changeQuotas(c, "client-id", client, quotaChange{Key: "producer_byte_rate", Remove: true}))
	awaitQuotas(c, client, map[string]float64{"consumer_byte_rate": 1024})

	describe := func(components ...kmsg.DescribeClientQuotasRequestComponent) *kmsg.DescribeClientQuotasResponse {
		return harness.Ask(c, 1, &kmsg.DescribeClientQuotasRequest{Components: components})
	}
	assert.NotEmpty(t, describe().Entries, "no filter matches everything")
	assert.NotEmpty(t, describe(kmsg.DescribeClientQuotasRequestComponent{EntityType: "client-id", MatchType: kmsg.QuotasMatchTypeAny}).Entries)
	assert.Empty(t, describe(kmsg.DescribeClientQuotasRequestComponent{EntityType: "client-id", MatchType: kmsg.QuotasMatchTypeDefault}).Entries)
	users := describe(kmsg.DescribeClientQuotasRequestComponent{EntityType: "user", MatchType: kmsg.QuotasMatchTypeAny})
	harness.OK(t, users.ErrorCode)
	assert.Empty(t, users.Entries)
	harness.Code(t, kerr.InvalidRequest, describe(kmsg.DescribeClientQuotasRequestComponent{EntityType: "client-id"}).ErrorCode, "an exact match with no name")
	harness.Code(t, kerr.UnsupportedVersion, describe(kmsg.DescribeClientQuotasRequestComponent{EntityType: "cat", MatchType: kmsg.QuotasMatchTypeAny}).ErrorCode)
}

func TestAlterClientQuotasErrors(t *testing.T) {
	c, client := connect(t), harness.Name(t)
	good := quotaChange{Key: "consumer_byte_rate", Value: 1024}
	for _, bad := range []quotaChange{{Key: "no_such_rate", Value: 1}, {Key: "producer_byte_rate"}, {Key: "producer_byte_rate", Value: 1.5}} {
		harness.Code(t, kerr.InvalidRequest, changeQuotas(c, "client-id", client, bad), bad)
	}
	harness.Code(t, kerr.InvalidRequest, changeQuotas(c, "cat", client, good))
	harness.Code(t, kerr.InvalidRequest, changeQuotas(c, "client-id", "", good))
	awaitQuotas(c, client, map[string]float64{})
}

// connectAs opens a connection, which no earlier throttling has muted.
func connectAs(t *testing.T, client string) *harness.Conn {
	c := connect(t)
	c.ClientID = client
	return c
}

func TestAProducerOverItsQuotaIsThrottledAndLosesNothing(t *testing.T) {
	c, client := connect(t), harness.Name(t)
	topic := c.Topic(1)
	harness.OK(t, changeQuotas(c, "client-id", client, quotaChange{Key: "producer_byte_rate", Value: 1000}))
	produce := func(client string) *kmsg.ProduceResponse {
		return harness.Ask(connectAs(t, client), harness.ProduceVersion, harness.Produce(topic, 0, harness.NewBatch(string(make([]byte, 30_000))).Bytes()))
	}
	harness.WaitFor(t, "throttled", true, func() bool {
		response := produce(client)
		harness.OK(t, response.Topics[0].Partitions[0].ErrorCode)
		// Thirty seconds' worth, less the ten or eleven that the windows span.
		return response.ThrottleMillis >= 19_000
	})
	assert.Zero(t, produce(client+"-other").ThrottleMillis)
}

func TestAConsumerOverItsQuotaGetsAnEmptyAnswerAndAWait(t *testing.T) {
	c, client := connect(t), harness.Name(t)
	topic := c.Topic(1)
	for range 5 {
		c.Append(topic, string(make([]byte, 7000)))
	}
	harness.OK(t, changeQuotas(c, "client-id", client, quotaChange{Key: "consumer_byte_rate", Value: 1000}))
	fetch := func(client string) (response *kmsg.FetchResponse, records int) {
		response = harness.Ask(connectAs(t, client), harness.FetchVersion, harness.Fetch(topic, 0, 0))
		for _, fetched := range response.Topics {
			records += len(harness.Records(t, fetched.Partitions[0]))
		}
		return response, records
	}
	harness.WaitFor(t, "a fetch is cut to ten seconds' worth", 1, func() int {
		_, records := fetch(client)
		return records
	})
	harness.WaitFor(t, "throttled, with no records", true, func() bool {
		response, records := fetch(client)
		return response.ThrottleMillis > 0 && records == 0
	})
	_, records := fetch(client + "-other")
	assert.Equal(t, 5, records)
}
