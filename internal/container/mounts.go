package container

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

// lifetime is how long what is written to a mount lasts.
type lifetime int

const (
	fleeting  lifetime = iota // no mount, a tmpfs, or one that is read-only
	anonymous                 // a volume with no name, which the next container does not get
	lasting                   // a named volume, or a folder of the host
)

// Docker, Podman and containerd all name an anonymous volume with 64 hex digits.
var generatedName = regexp.MustCompile(`/[0-9a-f]{64}(/|$)`)

// readMounts returns the lifetime of each mount point. A line of mountinfo is
//
//	id parent device source mount-point options ... - type ...
func readMounts(mountinfo string) map[string]lifetime {
	mounts := map[string]lifetime{}
	text, _ := os.ReadFile(mountinfo) // without /proc, nothing is known to be mounted
	for line := range strings.Lines(string(text)) {
		mount, filesystem, _ := strings.Cut(line, " - ")
		fields := strings.Fields(mount)
		if len(fields) < 6 {
			continue
		}
		source, point, options := fields[3], fields[4], strings.Split(fields[5], ",")
		switch {
		case slices.Contains(options, "ro"), strings.HasPrefix(filesystem, "tmpfs ") && source == "/":
			mounts[point] = fleeting
		case generatedName.MatchString(source):
			mounts[point] = anonymous
		default:
			mounts[point] = lasting
		}
	}
	return mounts
}
