package zookeeper

import (
	"cmp"
	"fmt"

	"glassbroker/broker/metadata"
)

// A znode below this holds the ACLs of one pattern, or the credentials of one user, as a metadata.Record.
// Kafka has them in /kafka-acl and /config/users. Either way, whoever can reach ZooKeeper can change them.
const accessPath = "/glassbroker/access"

func (t tree) addAccess(access metadata.Access) {
	for _, record := range access.Records() {
		if record.User != nil {
			t[accessPath+"/user:"+escape(record.User.Name)] = encode(record)
			continue
		}
		pattern := record.ACL.Pattern
		t[fmt.Sprintf("%s/%v:%v:%s", accessPath, pattern.Type, pattern.Kind(), escape(pattern.Name))] = encode(record)
	}
}

func (t tree) accessRecords() (records []metadata.Record, err error) {
	for _, name := range t.children(accessPath) {
		var record metadata.Record
		path := accessPath + "/" + name
		err = cmp.Or(err, decode(path, t[path], &record))
		records = append(records, record)
	}
	return records, err
}
