package metadata

import "fmt"

// FormatVersion is written wherever records are stored. Their JSON names are
// that format, so a change to one needs a new version and a migration.
//
// Format 2 added the eligible leader replicas, and what recovery needs to know.
// Format 1 reads as format 2 with those fields empty, and the controller fills
// them in when it takes over.
//
// Format 3 added ACLs, SCRAM users, quotas by user and unregistered brokers. Earlier
// formats read as having none.
const FormatVersion = 3

// CheckFormat refuses metadata that a later version wrote.
func CheckFormat(format int) error {
	if format < 1 || format > FormatVersion {
		return fmt.Errorf("the metadata has format %d, and this version of Glassbroker reads only formats 1 to %d", format, FormatVersion)
	}
	return nil
}
