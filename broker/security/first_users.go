package security

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
)

// Creating a SCRAM user takes a login, so the first ones must come from somewhere else.
// storage format --add-scram leaves them in the data folder, and the controller that
// founds the cluster commits them. After that the file counts for nothing.
//
// In Kafka: bootstrap.checkpoint.
const firstUsersFile = "bootstrap-users.json"

type firstUsers struct {
	Format int                   `json:"format"`
	Users  []metadata.UserRecord `json:"users"`
}

// WriteFirstUsers stores them in a data folder, for only its owner to read.
func WriteFirstUsers(folder string, users []metadata.UserRecord) error {
	data, err := json.Marshal(firstUsers{Format: metadata.FormatVersion, Users: users})
	if err != nil {
		return err
	}
	path := filepath.Join(folder, firstUsersFile)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return err
	}
	return datadir.FlushPath(path)
}

// ReadFirstUsers returns what WriteFirstUsers stored, if anything.
func ReadFirstUsers(folder string) ([]metadata.UserRecord, error) {
	path := filepath.Join(folder, firstUsersFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var stored firstUsers
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, about(path, err)
	}
	return stored.Users, about(path, metadata.CheckFormat(stored.Format))
}
