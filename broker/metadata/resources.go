package metadata

// ResourceKind is what a configuration belongs to.
type ResourceKind string

// The kinds. A client's settings are its quotas.
const (
	TopicResource  ResourceKind = "topic"
	BrokerResource ResourceKind = "broker"
	ClientResource ResourceKind = "client"
)

// Resource is something that can be configured while the cluster runs.
type Resource struct {
	Kind ResourceKind `json:"kind"`
	Name string       `json:"name"`
	// Default stands for every broker or every client, and has no name.
	Default bool `json:"default,omitempty"`
}

// String names the resource for a person.
func (r Resource) String() string {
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
