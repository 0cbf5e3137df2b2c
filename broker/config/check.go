package config

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

const zeroRetention = "Value must be -1 (for ever) or at least 1"

// Check decides whether a resource may have these settings. The controller asks
// before it commits, so that everything in an image can be read without errors.
//
// In Kafka: ControllerConfigurationValidator and DynamicBrokerConfig.validate.
func Check(kind metadata.ResourceKind, settings map[string]string) error {
	check := map[metadata.ResourceKind]func(name, written string) error{
		metadata.TopicResource: checkOnTopic, metadata.BrokerResource: checkOnBroker, metadata.GroupResource: checkOnGroup,
		metadata.ClientResource: checkQuota, metadata.UserResource: checkQuota,
	}[kind]
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := check(name, settings[name]); err != nil {
			return err
		}
	}
	return checkCompactionLags(settings)
}

var (
	throttledReplicas = regexp.MustCompile(`^(\*|(\d+:\d+(,\d+:\d+)*)?)$`)
	emptyItem         = regexp.MustCompile(`^\s*,|,\s*(,|$)`)
)

func checkOnTopic(name, written string) error {
	setting, found := byTopicName[name]
	switch {
	case !found:
		return wire.Errorf(kerr.InvalidConfig, "Unknown topic config name: %s%s", name, suggestOnTopic(name))
	case name == "remote.storage.enable" && setting.tidy(written) == "true":
		return wire.Errorf(kerr.InvalidConfig, "Tiered Storage functionality is disabled in the broker. Topic cannot be configured with remote log storage.")
	case name == "cleanup.policy" && emptyItem.MatchString(written):
		return wire.Errorf(kerr.InvalidConfig, "Configuration '%s' values must not be empty.", name)
	case strings.HasSuffix(name, ".throttled.replicas") && !throttledReplicas.MatchString(setting.tidy(written)):
		return wire.Errorf(kerr.InvalidConfig, "Invalid value %s for configuration %s: write * or a list of partition:broker, such as 0:1,0:2", written, name)
	}
	return invalidValue(kerr.InvalidConfig, name, written, setting.Setting)
}

// checkCompactionLags is the one rule between two settings of a topic.
func checkCompactionLags(settings map[string]string) error {
	least := value(strings.TrimSpace(settings["min.compaction.lag.ms"]))
	most := value(strings.TrimSpace(settings["max.compaction.lag.ms"]))
	if most != "" && least.int64() > most.int64() {
		return wire.Errorf(kerr.InvalidConfig, "conflict topic config setting min.compaction.lag.ms (%s) > max.compaction.lag.ms (%s)", least, most)
	}
	return nil
}

func suggestOnTopic(name string) string {
	for _, setting := range allTopicSettings {
		if name != "" && slices.Contains(brokerNames(setting.Name), name) {
			return " (that is the broker's name; a topic's is " + setting.OnTopic + ")"
		}
	}
	if nearest := Nearest(name, slices.Sorted(maps.Keys(byTopicName))); nearest != "" {
		return " (did you mean " + nearest + "?)"
	}
	return ""
}

func checkOnBroker(name, written string) error {
	if !changesWhileRunning(name) {
		return wire.Errorf(kerr.InvalidRequest, "Cannot update these configs dynamically: [%s]", name)
	}
	if err := invalidValue(kerr.InvalidRequest, name, written, byName[name]); err != nil {
		return err
	}
	if name == "log.retention.ms" && value(strings.TrimSpace(written)).int64() == 0 {
		return wire.Errorf(kerr.InvalidRequest, "Invalid value %s for configuration %s: %s", written, name, zeroRetention)
	}
	return nil
}

func changesWhileRunning(brokerName string) bool {
	forTopics := slices.ContainsFunc(allTopicSettings, func(s TopicSetting) bool { return s.Name == brokerName })
	return brokerName != "" && (forTopics || byName[brokerName].Dynamic)
}

func checkQuota(name, written string) error {
	i := slices.IndexFunc(Quotas, func(s Setting) bool { return s.Name == name })
	if i < 0 {
		return wire.Errorf(kerr.InvalidRequest, "Invalid configuration key %s: this broker has %s and %s", name, ProducerByteRate, ConsumerByteRate)
	}
	switch rate := value(written).float(); {
	case rate <= 0:
		return wire.Errorf(kerr.InvalidRequest, "Quota %s must be greater than 0", name)
	case rate != math.Trunc(rate):
		return wire.Errorf(kerr.InvalidRequest, "%s cannot be a fractional value.", name)
	}
	return invalidValue(kerr.InvalidRequest, name, written, Quotas[i])
}

func invalidValue(code *kerr.Error, name, written string, setting Setting) error {
	if err := setting.check(written); err != nil {
		return wire.Errorf(code, "Invalid value %s for configuration %s: %v", written, name, err)
	}
	return nil
}

var legalTopicName = regexp.MustCompile(`^[a-zA-Z0-9._-]+$`)

// CheckTopicName keeps a name fit to be a folder's. With a dash and a partition
// number behind it, it must stay within the 255 bytes that file systems allow.
func CheckTopicName(name string) error {
	const longest = 249
	invalid := func(format string, arguments ...any) error {
		return wire.Errorf(kerr.InvalidTopicException, "Topic name is invalid: "+format, arguments...)
	}
	switch {
	case name == "":
		return invalid("the empty string is not allowed")
	case name == "." || name == "..":
		return invalid("'%s' is not allowed", name)
	case len(name) > longest:
		return invalid("the length of '%s' is longer than the max allowed length %d", name, longest)
	case !legalTopicName.MatchString(name):
		return invalid("'%s' contains one or more characters other than ASCII alphanumerics, '.', '_' and '-'", name)
	}
	return nil
}
