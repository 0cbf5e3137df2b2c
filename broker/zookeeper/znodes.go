package zookeeper

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"glassbroker/broker/metadata"
)

// topicZnode is /brokers/topics/T: who keeps each partition.
type topicZnode struct {
	Partitions map[int][]int32 `json:"partitions"`
	ID         metadata.UUID   `json:"topic_id"`
	Adding     map[int][]int32 `json:"adding_replicas"`
	Removing   map[int][]int32 `json:"removing_replicas"`
	Version    int             `json:"version"`
}

// stateZnode is /brokers/topics/T/partitions/P/state: who leads it, and who may.
type stateZnode struct {
	ControllerEpoch int32   `json:"controller_epoch"`
	Leader          int32   `json:"leader"`
	Version         int     `json:"version"`
	LeaderEpoch     int32   `json:"leader_epoch"`
	ISR             []int32 `json:"isr"`
}

// partitionZnode is the parent of that znode, which Kafka leaves empty. Kafka takes
// the partition epoch from the state's version. Here writing a state twice must
// not change it. The rest came to Kafka after ZooKeeper had left.
type partitionZnode struct {
	PartitionEpoch  int32                   `json:"partition_epoch"`
	ELR             []int32                 `json:"elr,omitempty"`
	LastKnownELR    []int32                 `json:"last_known_elr,omitempty"`
	LastJoin        int32                   `json:"last_join,omitempty"`
	LastDirectories map[int32]metadata.UUID `json:"last_directories,omitempty"`
}

// configZnode is /config/topics/T, the same under brokers, groups, clients and users, or /config/users/U/clients/C.
type configZnode struct {
	Version int               `json:"version"`
	Config  map[string]string `json:"config"`
}

type clusterIDZnode struct {
	Version string `json:"version"`
	ID      string `json:"id"`
}

// producerIDsZnode is the block of 1,000 producer ids that was handed out last.
type producerIDsZnode struct {
	Version int   `json:"version"`
	Broker  int32 `json:"broker"`
	Start   int64 `json:"block_start,string"`
	End     int64 `json:"block_end,string"`
}

// znodes spells out an image, but for the topics that it shares with another.
func (t *term) znodes(image, other *metadata.Image) tree {
	all := tree{}
	if image.ClusterID != "" {
		all[clusterIDPath] = encode(clusterIDZnode{"1", image.ClusterID})
	}
	if next := image.NextProducerID; next != 0 {
		all[producerIDsPath] = encode(producerIDsZnode{1, t.store.cfg.NodeID, max(next-1000, 0), next - 1})
	}
	for id, broker := range image.Brokers {
		all[fmt.Sprint(registrationsPath, "/", id)] = encode(broker)
	}
	for id := range image.Unregistered {
		all[fmt.Sprint(registrationsPath, "/", id)] = encode(metadata.UnregisteredBroker(id))
	}
	noSettings := encode(configZnode{1, map[string]string{}})
	for name, topic := range image.Topics {
		all[resourcePath(metadata.Resource{Kind: metadata.TopicResource, Name: name})] = noSettings
		if topic != other.Topics[name] {
			all.addTopic(topic, t.epoch)
		}
	}
	for resource, settings := range image.Configs {
		if resource.User != "" || resource.DefaultUser { // its znode needs parents
			user := resourcePath(resource.OwnUser())
			all[user] = cmp.Or(all[user], noSettings)
			all[user+"/clients"] = ""
		}
		all[resourcePath(resource)] = encode(configZnode{1, settings})
	}
	all.addAccess(image.Access)
	return all
}

func (t tree) addTopic(topic *metadata.Topic, controllerEpoch int32) {
	path := topicsPath + "/" + topic.Name
	assignment := topicZnode{map[int][]int32{}, topic.ID, map[int][]int32{}, map[int][]int32{}, 3}
	for index, p := range topic.Partitions {
		assignment.Partitions[index] = p.Replicas
		if len(p.Adding) > 0 {
			assignment.Adding[index] = p.Adding
		}
		if len(p.Removing) > 0 {
			assignment.Removing[index] = p.Removing
		}
		partition := fmt.Sprint(path, "/partitions/", index)
		t[partition] = encode(partitionZnode{p.PartitionEpoch, p.ELR, p.LastKnownELR, p.LastJoin, p.LastDirectories})
		t[partition+"/state"] = encode(stateZnode{controllerEpoch, p.Leader, 1, p.LeaderEpoch, append([]int32{}, p.ISR...)})
	}
	t[path], t[path+"/partitions"] = encode(assignment), ""
}

// records is the way back: the znodes are the only copy of the metadata.
func (t tree) records() (records []metadata.Record, err error) {
	read := func(path string, value any) { err = cmp.Or(err, decode(path, t[path], value)) }
	if t[clusterIDPath] != "" {
		var cluster clusterIDZnode
		read(clusterIDPath, &cluster)
		records = append(records, metadata.Record{ClusterID: cluster.ID})
	}
	if t[producerIDsPath] != "" {
		var block producerIDsZnode
		read(producerIDsPath, &block)
		records = append(records, metadata.Record{NextProducerID: block.End + 1})
	}
	for _, id := range t.children(registrationsPath) {
		var broker metadata.Broker
		read(registrationsPath+"/"+id, &broker)
		records = append(records, metadata.Record{Broker: &broker})
	}
	for _, name := range t.children(topicsPath) {
		var topic topicZnode
		read(topicsPath+"/"+name, &topic)
		records = append(records, metadata.Record{Topic: &metadata.TopicRecord{Name: name, ID: topic.ID}})
		for index := range len(topic.Partitions) {
			var state stateZnode
			var more partitionZnode
			partition := fmt.Sprint(topicsPath, "/", name, "/partitions/", index)
			read(partition+"/state", &state)
			if strings.HasPrefix(t[partition], "{") {
				read(partition, &more)
			} else {
				read(partition, &more.PartitionEpoch) // all that format 1 has here
			}
			records = append(records, metadata.Record{Partition: &metadata.PartitionRecord{Topic: name, Index: int32(index), State: metadata.Partition{
				Replicas: topic.Partitions[index], Adding: topic.Adding[index], Removing: topic.Removing[index],
				ISR: state.ISR, Leader: state.Leader, LeaderEpoch: state.LeaderEpoch, PartitionEpoch: more.PartitionEpoch,
				ELR: more.ELR, LastKnownELR: more.LastKnownELR, LastJoin: more.LastJoin, LastDirectories: more.LastDirectories,
			}}})
		}
	}
	configs, configsErr := t.configRecords()
	access, accessErr := t.accessRecords()
	return slices.Concat(records, configs, access), errors.Join(err, configsErr, accessErr)
}

func (t tree) configRecords() (records []metadata.Record, err error) {
	read := func(parent string, kind metadata.ResourceKind, name string) *metadata.ConfigRecord {
		var settings configZnode
		path := parent + "/" + name
		resource, unreadable := resourceNamed(kind, name)
		err = cmp.Or(err, unreadable, decode(path, t[path], &settings))
		record := &metadata.ConfigRecord{Resource: resource, Settings: settings.Config}
		records = append(records, metadata.Record{Config: record})
		return record
	}
	kinds := []metadata.ResourceKind{metadata.TopicResource, metadata.BrokerResource, metadata.GroupResource, metadata.ClientResource}
	for _, kind := range kinds {
		for _, name := range t.children(kindPath(kind)) {
			read(kindPath(kind), kind, name)
		}
	}
	users := kindPath(metadata.UserResource)
	for _, name := range t.children(users) {
		user := read(users, metadata.UserResource, name).Resource
		clients := users + "/" + name + "/clients"
		for _, name := range t.children(clients) {
			client := read(clients, metadata.ClientResource, name)
			client.Resource.User = user.Name
			client.Resource.DefaultUser = user.Default
		}
	}
	return records, err
}

func kindPath(kind metadata.ResourceKind) string { return configPath + "/" + string(kind) + "s" }

// resourcePath escapes the name as in a URL, since a client id can be any text.
func resourcePath(resource metadata.Resource) string {
	name := escape(resource.Name)
	switch {
	case resource.Default:
		name = "<default>"
	case name == "":
		name = "<empty>"
	case name == "." || name == "..":
		name = strings.Repeat("%2E", len(name))
	}
	if resource.User != "" || resource.DefaultUser {
		return resourcePath(resource.OwnUser()) + "/clients/" + name
	}
	return kindPath(resource.Kind) + "/" + name
}

func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

func resourceNamed(kind metadata.ResourceKind, name string) (metadata.Resource, error) {
	if name == "<default>" || name == "<empty>" {
		return metadata.Resource{Kind: kind, Default: name == "<default>"}, nil
	}
	name, err := url.PathUnescape(name)
	return metadata.Resource{Kind: kind, Name: name}, err
}

func encode(value any) string {
	data, _ := json.Marshal(value) // none of the types above can fail
	return string(data)
}

func decode(path, data string, value any) error {
	if err := json.Unmarshal([]byte(data), value); err != nil {
		return fmt.Errorf("the znode %s is missing or damaged, perhaps by an edit in ZooKeeper's shell: %w", strconv.Quote(path), err)
	}
	return nil
}
