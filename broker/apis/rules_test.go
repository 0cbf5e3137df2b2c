package apis

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryAPIHasARuleForAuthorization(t *testing.T) {
	for _, api := range Table() {
		rule, has := rules[api.Key]
		assert.True(t, has, "add %s to rules.go, and to the attempts of tests/security", api.Key.Name())
		if api.Route == Internal {
			assert.NotNil(t, rule.check, "%s is for nodes, and must ask for ClusterAction", api.Key.Name())
		}
		if rule.inEntries {
			assert.Equal(t, Forwarded, api.Route, api.Key.Name())
		} else if rule.check != nil {
			_, has := reflect.TypeOf(api.Key.Response()).Elem().FieldByName("ErrorCode")
			assert.True(t, has, "the response to %s has no place for a refusal", api.Key.Name())
		}
	}
}
