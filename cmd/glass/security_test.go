package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAclsRefusesFlagsThatWouldRemoveMoreThanTheyName(t *testing.T) {
	t.Parallel()
	for line, complaint := range map[string]string{
		"--remove --force --topic t --operation Read":                               "Name whose ACLs to remove",
		"--remove --force --topic t --producer":                                     "Name whose ACLs to remove",
		"--remove --force --topic t --allow-host 10.0.0.1":                          "--allow-host needs an --allow-principal",
		"--add --topic t --allow-principal User:a --deny-host 10.0.0.1":             "--deny-host needs a --deny-principal",
		"--add --topic t --allow-principal alice":                                   "Did you mean User:alice?",
		"--add --group g --allow-principal User:a --operation Write":                "ResourceType GROUP only supports operations",
		"--add --topic t --allow-principal User:a --resource-pattern-type match":    "is not valid when adding acls",
		"--add --cluster --allow-principal User:a --resource-pattern-type prefixed": "You must provide at least one resource",
		"--add --remove --topic t":                                                  "exactly one action",
	} {
		// An address that cannot be dialled: each is refused before that matters.
		assert.Contains(t, refused(t, "no-port", "acls "+line), complaint, line)
	}
}
