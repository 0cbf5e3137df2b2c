package fields

import (
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// What quotas are kept for: a user, a client id, or one client id of one user. Kafka also has them for addresses.
const (
	UserEntity     = "user"
	ClientIDEntity = "client-id"
)

// Entity is whom a quota is for, as requests say it: a name for each type. A nil name is the default.
type Entity map[string]*string

// Resource returns what has the entity's quotas as its settings.
func (e Entity) Resource() (metadata.Resource, error) {
	for kind, name := range e {
		switch {
		case kind != UserEntity && kind != ClientIDEntity:
			return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "Quotas are only for a user or a client-id here.")
		case name != nil && *name == "":
			return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "Empty %s not supported", kind)
		}
	}
	user, hasUser := e[UserEntity]
	client, hasClient := e[ClientIDEntity]
	switch {
	case hasClient:
		return metadata.Resource{
			Kind: metadata.ClientResource, Name: Text(client), Default: client == nil,
			User: Text(user), DefaultUser: hasUser && user == nil,
		}, nil
	case hasUser:
		return metadata.Resource{Kind: metadata.UserResource, Name: Text(user), Default: user == nil}, nil
	}
	return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "Invalid empty client quota entity")
}

// EntityOf undoes Resource. It is nil for a topic or a broker.
func EntityOf(resource metadata.Resource) Entity {
	name := &resource.Name
	if resource.Default {
		name = nil
	}
	switch {
	case resource.Kind == metadata.UserResource:
		return Entity{UserEntity: name}
	case resource.Kind != metadata.ClientResource:
		return nil
	case resource.DefaultUser:
		return Entity{UserEntity: nil, ClientIDEntity: name}
	case resource.User != "":
		return Entity{UserEntity: &resource.User, ClientIDEntity: name}
	}
	return Entity{ClientIDEntity: name}
}
