package controller

import (
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// AddACLs stores the ACLs that are not there yet.
func (d *Decision) AddACLs(added map[metadata.Pattern][]metadata.ACL) {
	var records []metadata.Record
	for _, pattern := range slices.SortedFunc(maps.Keys(added), metadata.Pattern.Compare) {
		old := d.Image.Access.ACLs[pattern]
		acls := slices.Clone(old)
		for _, acl := range added[pattern] {
			if !slices.Contains(acls, acl) {
				acls = append(acls, acl)
				d.say(events.Controller.Info("acl-added", "an ACL is added: {acl}", "acl", spellACL(pattern, acl)))
			}
		}
		if len(acls) > len(old) {
			records = append(records, metadata.Record{ACL: &metadata.ACLRecord{Pattern: pattern, ACLs: acls}})
		}
	}
	d.addRecords(records...)
}

// RemoveACLs forgets some ACLs. Deleting a topic does not: a later one of that name inherits them.
func (d *Decision) RemoveACLs(removed map[metadata.Pattern][]metadata.ACL) {
	var records []metadata.Record
	for _, pattern := range slices.SortedFunc(maps.Keys(removed), metadata.Pattern.Compare) {
		var kept []metadata.ACL
		for _, acl := range d.Image.Access.ACLs[pattern] {
			if slices.Contains(removed[pattern], acl) {
				d.say(events.Controller.Info("acl-removed", "an ACL is removed: {acl}", "acl", spellACL(pattern, acl)))
			} else {
				kept = append(kept, acl)
			}
		}
		records = append(records, metadata.Record{ACL: &metadata.ACLRecord{Pattern: pattern, ACLs: kept}})
	}
	d.addRecords(records...)
}

func spellACL(pattern metadata.Pattern, acl metadata.ACL) string {
	return fmt.Sprintf("%v %s %v on %v:%v:%s from %s",
		acl.Permission(), acl.Principal, acl.Operation, pattern.Type, pattern.Kind(), pattern.Name, acl.Host)
}

// SetCredential gives a user a password for one mechanism, and keeps the user's others.
func (d *Decision) SetCredential(user, mechanism string, credential metadata.Credential) {
	credentials := map[string]metadata.Credential{}
	maps.Copy(credentials, d.Image.Access.Users[user])
	credentials[mechanism] = credential
	d.addRecords(metadata.Record{User: &metadata.UserRecord{Name: user, Credentials: credentials}})
	d.say(events.Controller.Info("credential-set", "user {user} has a new password for {mechanism}",
		"user", user, "mechanism", mechanism))
}

// DeleteCredential takes one away. Connections that have already logged in with it stay open.
func (d *Decision) DeleteCredential(user, mechanism string) error {
	credentials := maps.Clone(d.Image.Access.Users[user])
	if _, has := credentials[mechanism]; !has {
		return wire.Errorf(kerr.ResourceNotFound, "Attempt to delete a user credential that does not exist")
	}
	delete(credentials, mechanism)
	d.addRecords(metadata.Record{User: &metadata.UserRecord{Name: user, Credentials: credentials}})
	d.say(events.Controller.Info("credential-deleted", "user {user} no longer has a password for {mechanism}",
		"user", user, "mechanism", mechanism))
	return nil
}

// addFirstUsers is only for a new cluster, or a deleted user would be back with the next controller.
func (d *Decision) addFirstUsers() {
	for _, user := range d.config.FirstUsers() {
		for _, mechanism := range slices.Sorted(maps.Keys(user.Credentials)) {
			d.SetCredential(user.Name, mechanism, user.Credentials[mechanism])
		}
	}
}
