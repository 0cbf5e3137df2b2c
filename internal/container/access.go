package container

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// checkAccess explains a data folder that this user cannot write. Docker creates
// a missing folder of the host as root, and other images run as other users.
func checkAccess(folder string) error {
	// A folder that is not there yet will be made in the nearest one that is.
	for !exists(folder) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	for _, path := range []string{folder, filepath.Join(folder, ".lock")} {
		err := unix.Access(path, unix.W_OK)
		if errors.Is(err, unix.EROFS) {
			return fmt.Errorf("the data would go into %s, which is read-only. Mount a volume there, without :ro", folder)
		}
		info, statErr := os.Stat(path)
		if errors.Is(err, unix.EACCES) && statErr == nil {
			owner := info.Sys().(*syscall.Stat_t)
			return fmt.Errorf("this container runs as user %[1]d, who may not write to %[3]s: it belongs to user %[4]d, with mode %[6]o. "+
				"Run chown -R %[1]d:%[2]d on the host's folder that is mounted there, or mount a new named volume, or start the container with --user %[4]d:%[5]d",
				os.Getuid(), os.Getgid(), path, owner.Uid, owner.Gid, info.Mode().Perm())
		}
	}
	return nil
}
