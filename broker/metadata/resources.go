package metadata

// ResourceKind is what a configuration belongs to.
type ResourceKind string

// The kinds. The settings of a client or a user are its quotas.
const (
	TopicResource  ResourceKind = "topic"
	BrokerResource ResourceKind = "broker"
	ClientResource ResourceKind = "client"
	UserResource   ResourceKind = "user"
	GroupResource  ResourceKind = "group"
)

// Resource is something that can be configured while the cluster runs.
type Resource struct {
	Kind ResourceKind `json:"kind"`
	Name string       `json:"name"`
	// Default stands for every broker or every client, and has no name.
	Default bool `json:"default,omitempty"`
	// A client's quotas may be only for the connections of one user, or apart for those of each.
	User        string `json:"user,omitempty"`
	DefaultUser bool   `json:"defaultUser,omitempty"`
}

// String names the resource for a person.
func (r Resource) String() string {
	if r.User != "" || r.DefaultUser {
		client := Resource{Kind: r.Kind, Name: r.Name, Default: r.Default}
		return client.String() + " of " + r.OwnUser().String()
	}
	if r.Default {
		return "every " + string(r.Kind)
	}
	return string(r.Kind) + " " + r.Name
}

// ConfigRecord replaces all of a resource's settings.
type ConfigRecord struct {
	Resource Resource          `json:"resource"`
	Settings map[string]string `json:"settings"`
}

// OwnUser is the user that a client's quotas are for.
func (r Resource) OwnUser() Resource {
	return Resource{Kind: UserResource, Name: r.User, Default: r.DefaultUser}
}
