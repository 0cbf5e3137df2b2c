//go:build parity

package parity

import (
	"reflect"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

// These nodes have no authorizer and ask for no login. tests/security runs on nodes that do.

func saslHandshake(s *script)    { s.ask("where no login is wanted", with{"Mechanism": "PLAIN"}) }
func saslAuthenticate(s *script) { s.ask("where no login is wanted", with{}) }

var anACL = with{
	"ResourceType": kmsg.ACLResourceTypeTopic, "ResourceName": plain, "ResourcePatternType": kmsg.ACLResourcePatternTypeLiteral,
	"Principal": "User:alice", "Host": "*", "Operation": kmsg.ACLOperationRead, "PermissionType": kmsg.ACLPermissionTypeAllow,
}

func describeACLs(s *script) { s.ask("with no authorizer", anACL) }
func createACLs(s *script)   { s.ask("with no authorizer", with{"Creations": anACL}) }
func deleteACLs(s *script)   { s.ask("with no authorizer", with{"Filters": anACL}) }

func password(user string) with {
	return with{"Name": user, "Mechanism": 1, "Iterations": 4096, "Salt": []byte("salt"), "SaltedPassword": []byte("salted")}
}

func alterUsers(s *script) {
	good := password(s.fresh())
	for name, upsertions := range map[string]any{
		"no name":              password(""),
		"an unknown mechanism": good.and(with{"Mechanism": 3}),
		"too few iterations":   good.and(with{"Iterations": 4095}),
		"too many iterations":  good.and(with{"Iterations": 16385}),
		"a user twice":         list{good, good.and(with{"Mechanism": 2})},
		"nothing":              list{},
	} {
		s.ask(name, with{"Upsertions": upsertions})
	}
	deletion := with{"Deletions": with{"Name": good["Name"], "Mechanism": 1}}
	s.ask("good", with{"Upsertions": good})
	s.ask("deleted", deletion)
	s.ask("deleted again", deletion)
}

func describeUsers(s *script) {
	user := s.fresh()
	change := func(fields with) {
		request := &kmsg.AlterUserSCRAMCredentialsRequest{}
		fill(reflect.ValueOf(request).Elem(), fields)
		harness.OK(s.T, harness.Ask(s.Conn, 0, request).Results[0].ErrorCode)
		s.settle()
	}
	change(with{"Upsertions": password(user)})
	s.ask("good", with{"Users": with{"Name": user}})
	s.ask("all", with{"Users": nil})
	s.ask("an unknown user", with{"Users": with{"Name": missing}})
	s.ask("a user twice", with{"Users": list{with{"Name": user}, with{"Name": user}}})
	change(with{"Deletions": with{"Name": user, "Mechanism": 1}})
}
