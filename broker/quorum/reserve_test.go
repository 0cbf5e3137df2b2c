package quorum

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func reserveSize(t *testing.T, d *disk) int64 {
	info, err := os.Stat(filepath.Join(d.path, reserveFile))
	require.NoError(t, err)
	return info.Size()
}

func TestTheReserveGivesUpOnlyWhatAWriteNeeds(t *testing.T) {
	for name, c := range map[string]struct {
		failure     error
		needs, left int64
		succeeds    bool
	}{
		"there is room":        {syscall.ENOSPC, 0, reserveBytes, true},
		"the disk is full":     {syscall.ENOSPC, reservePiece + 1, reserveBytes - 2*reservePiece, true},
		"the quota is used up": {syscall.EDQUOT, 1, reserveBytes - reservePiece, true},
		"the write needs more": {syscall.ENOSPC, reserveBytes + 1, 0, false},
		"room would not help":  {syscall.EIO, 1, reserveBytes, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := &disk{path: t.TempDir()}
			d.fillReserve()
			err := d.withReserve(func() error {
				if reserveBytes-reserveSize(t, d) < c.needs {
					return fmt.Errorf("writing: %w", c.failure)
				}
				return nil
			})
			if c.succeeds {
				assert.NoError(t, err)
			} else {
				assert.ErrorIs(t, err, c.failure)
			}
			assert.Equal(t, c.left, reserveSize(t, d))

			d.fillReserve()
			assert.EqualValues(t, reserveBytes, reserveSize(t, d))
		})
	}
}
