package metadata

import (
	"cmp"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Access is the part of an image that package security goes by.
type Access struct {
	ACLs map[Pattern][]ACL
	// Users has each SCRAM user's credentials, by mechanism.
	Users map[string]map[string]Credential
	// No prefixed pattern is longer than LongestPrefix, so a search can stop there.
	LongestPrefix int
}

// Pattern is the resources that some ACLs are about: those of one type that have
// this name, or begin with it. The name "*" that is not a prefix stands for all.
type Pattern struct {
	Type     kmsg.ACLResourceType `json:"type"`
	Name     string               `json:"name"`
	Prefixed bool                 `json:"prefixed,omitempty"`
}

// ACL allows or denies one operation to one principal, such as User:alice, who
// connects from one host. "User:*" is everybody, and the host "*" is anywhere.
type ACL struct {
	Principal string            `json:"principal"`
	Host      string            `json:"host"`
	Operation kmsg.ACLOperation `json:"operation"`
	Deny      bool              `json:"deny,omitempty"`
}

// Credential is enough to check a SCRAM password, and not enough to log in with.
// Whoever has it can still try guesses at leisure, so it is shown to nobody.
type Credential struct {
	Iterations int32  `json:"iterations"`
	Salt       []byte `json:"salt,omitempty"`
	StoredKey  []byte `json:"storedKey,omitempty"`
	ServerKey  []byte `json:"serverKey,omitempty"`
}

// ACLRecord replaces all the ACLs of a pattern.
type ACLRecord struct {
	Pattern Pattern `json:"pattern"`
	ACLs    []ACL   `json:"acls"`
}

// UserRecord replaces all the credentials of a user.
type UserRecord struct {
	Name        string                `json:"name"`
	Credentials map[string]Credential `json:"credentials"`
}

// apply returns what follows from a change. Most changes share both maps with the last image.
func (a Access) apply(records []Record) Access {
	if !slices.ContainsFunc(records, func(r Record) bool { return r.ACL != nil || r.User != nil }) {
		return a
	}
	a.ACLs = clone(a.ACLs)
	a.Users = clone(a.Users)
	for _, record := range records {
		switch {
		case record.ACL != nil && len(record.ACL.ACLs) == 0:
			delete(a.ACLs, record.ACL.Pattern)
		case record.ACL != nil:
			a.ACLs[record.ACL.Pattern] = record.ACL.ACLs
		case record.User != nil && len(record.User.Credentials) == 0:
			delete(a.Users, record.User.Name)
		case record.User != nil:
			a.Users[record.User.Name] = record.User.Credentials
		}
	}
	a.LongestPrefix = 0
	for pattern := range a.ACLs {
		if pattern.Prefixed {
			a.LongestPrefix = max(a.LongestPrefix, len(pattern.Name))
		}
	}
	return a
}

// Records returns the records that rebuild it.
func (a Access) Records() (records []Record) {
	for _, pattern := range a.Patterns() {
		records = append(records, Record{ACL: &ACLRecord{Pattern: pattern, ACLs: a.ACLs[pattern]}})
	}
	for _, name := range slices.Sorted(maps.Keys(a.Users)) {
		records = append(records, Record{User: &UserRecord{Name: name, Credentials: a.Users[name]}})
	}
	return records
}

// Patterns returns the patterns that have ACLs, in order.
func (a Access) Patterns() []Pattern { return slices.SortedFunc(maps.Keys(a.ACLs), Pattern.Compare) }

// Compare orders patterns by type and then by name.
func (p Pattern) Compare(other Pattern) int {
	return cmp.Or(cmp.Compare(p.Type, other.Type), cmp.Compare(p.Name, other.Name), cmp.Compare(p.Kind(), other.Kind()))
}

// Kind is Prefixed as the protocol says it.
func (p Pattern) Kind() kmsg.ACLResourcePatternType {
	if p.Prefixed {
		return kmsg.ACLResourcePatternTypePrefixed
	}
	return kmsg.ACLResourcePatternTypeLiteral
}

// Permission is Deny as the protocol says it.
func (a ACL) Permission() kmsg.ACLPermissionType {
	if a.Deny {
		return kmsg.ACLPermissionTypeDeny
	}
	return kmsg.ACLPermissionTypeAllow
}

// WithoutSecrets returns records that are fit to be shown: no salts, and no keys.
func WithoutSecrets(records []Record) []Record {
	records = slices.Clone(records)
	for i, record := range records {
		if record.User == nil {
			continue
		}
		shown := &UserRecord{Name: record.User.Name, Credentials: map[string]Credential{}}
		for mechanism, credential := range record.User.Credentials {
			shown.Credentials[mechanism] = Credential{Iterations: credential.Iterations}
		}
		records[i].User = shown
	}
	return records
}
