package config

import (
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/wire"
)

// Change sets or deletes one setting, or adds to or takes from a list.
type Change struct {
	Name  string
	Op    kmsg.IncrementalAlterConfigOp
	Value *string
}

// Apply makes changes to a resource's own settings. Check judges the result.
func Apply(settings map[string]string, changes []Change) error {
	named := map[string]bool{}
	for _, change := range changes {
		switch {
		case named[change.Name]:
			return wire.Errorf(kerr.InvalidRequest, "Error due to duplicate config keys")
		case change.Op == kmsg.IncrementalAlterConfigOpDelete:
			delete(settings, change.Name)
		case change.Value == nil:
			return wire.Errorf(kerr.InvalidRequest, "Null value not supported for : %s", change.Name)
		case change.Op == kmsg.IncrementalAlterConfigOpSet:
			settings[change.Name] = *change.Value
		case change.Op == kmsg.IncrementalAlterConfigOpAppend || change.Op == kmsg.IncrementalAlterConfigOpSubtract:
			if err := change.editList(settings); err != nil {
				return err
			}
		default:
			return wire.Errorf(kerr.InvalidRequest, "Unknown operation %d on %s", change.Op, change.Name)
		}
		named[change.Name] = true
	}
	return nil
}

// editList starts from the table's default when the resource has no list of its own.
func (change Change) editList(settings map[string]string) error {
	setting := byName[change.Name]
	if onTopic, found := byTopicName[change.Name]; found {
		setting = onTopic.Setting
	}
	if setting.Type != list {
		return wire.Errorf(kerr.InvalidConfig, "Can't %v to key %s because its type is not LIST.", change.Op, change.Name)
	}
	current, found := settings[change.Name]
	if !found {
		current = setting.Default
	}
	items := Split(current)
	for _, item := range Split(*change.Value) {
		if change.Op == kmsg.IncrementalAlterConfigOpSubtract {
			items = slices.DeleteFunc(items, func(other string) bool { return other == item })
		} else if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	settings[change.Name] = strings.Join(items, ",")
	return nil
}
