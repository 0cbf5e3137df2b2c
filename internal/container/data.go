package container

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glassbroker/broker/events"
)

// ownFolder is the image's VOLUME. Docker mounts an anonymous volume there
// unless the user mounts something.
const ownFolder = "/var/lib/kafka/data"

// place is where people mount a volume for Kafka, and the folder to use in it.
type place struct{ mountPoint, folder string }

// places are in order of preference. docker/image/lay-out.sh makes each mount point.
var places = []place{
	{ownFolder, ownFolder},
	{"/bitnami/kafka/data", "/bitnami/kafka/data"},
	{"/bitnami/kafka", "/bitnami/kafka/data"},
	{"/bitnami", "/bitnami/kafka/data"},
	{"/var/lib/kafka", "/var/lib/kafka/glassbroker"}, // the VOLUME hides this volume's own "data"
	{"/kafka", "/kafka/kafka-logs"},
	{"/tmp/kafka-logs", "/tmp/kafka-logs"},
	{"/tmp/kraft-combined-logs", "/tmp/kraft-combined-logs"},
}

// chooseDataFolder settles log.dirs. Whatever it chooses, records that an earlier
// container stored must not be left behind without a word.
func (p *planner) chooseDataFolder() (string, error) {
	mounts := readMounts(p.path("/proc/self/mountinfo"))
	volume := bestPlace(mounts)
	folder := cmp.Or(p.get("log.dirs"), p.get("log.dir"))
	if folder != "" {
		folder = p.keepEarlierFolder(folder)
	} else {
		var err error
		folder, err = p.findFolder(volume)
		if err != nil {
			return "", err
		}
		p.set("log.dirs", folder)
	}
	if mounts[volume.mountPoint] == lasting && !p.lasts(folder, mounts) {
		p.note(events.Storage.Warn("data-outside-volume",
			"The data in {folder} is not on the volume at {volume}, and a new container will not have it. "+
				"To keep it, stop the node, move what is in that folder to {better}, and name that one in log.dirs",
			"folder", folder, "volume", volume.mountPoint, "better", volume.folder))
	}
	forMetadata := p.get("metadata.log.dir")
	if forMetadata != "" && p.lasts(folder, mounts) && !p.lasts(forMetadata, mounts) {
		p.note(events.Storage.Warn("metadata-outside-volume",
			"metadata.log.dir, {folder}, is on no lasting volume, so a new container would have the records without the metadata log. "+
				"Mount a volume there, or move the log into {data} and remove the setting", "folder", forMetadata, "data", folder))
	}
	return folder, nil
}

// bestPlace is where the longest-lived volume is mounted.
func bestPlace(mounts map[string]lifetime) place {
	best := places[0]
	for _, other := range places[1:] {
		longer := mounts[other.mountPoint] > mounts[best.mountPoint]
		// The image asks for its own anonymous volume. Any other was asked for by the user.
		wanted := best == places[0] && mounts[best.mountPoint] == anonymous && mounts[other.mountPoint] == anonymous
		if longer || wanted {
			best = other
		}
	}
	return best
}

// findFolder is for settings that name none.
func (p *planner) findFolder(volume place) (string, error) {
	var used []string
	for _, place := range places {
		for _, folder := range []string{p.path(place.folder), p.path(place.mountPoint)} {
			if holdsOurData(folder) && !slices.Contains(used, folder) {
				used = append(used, folder)
			}
		}
	}
	if len(used) > 1 {
		used = slices.DeleteFunc(used, p.holdsOnlyMetadata)
	}
	if len(used) > 1 {
		return "", fmt.Errorf("%s each hold a node's data, and nothing was changed. Name the one to use in KAFKA_LOG_DIRS", strings.Join(used, " and "))
	}
	if len(used) == 1 {
		p.note(events.Storage.Info("data-found", "No setting names a data folder, and {folder} already holds a node's data, so it is used", "folder", used[0]))
		return used[0], nil
	}
	folder := p.path(volume.folder)
	if volume != places[0] {
		p.note(events.Storage.Info("data-on-volume", "No setting names a data folder, and a volume is mounted at {volume}, so the data goes to {folder}",
			"volume", volume.mountPoint, "folder", folder))
		p.mentionOtherData(p.path(volume.mountPoint), folder)
	}
	return folder, nil
}

// holdsOnlyMetadata finds metadata.log.dir, unless a broker has kept its checkpoints there too.
func (p *planner) holdsOnlyMetadata(folder string) bool {
	checkpoints, _ := filepath.Glob(filepath.Join(folder, "*-checkpoint")) // the pattern is well formed
	return folder == filepath.Clean(p.get("metadata.log.dir")) && len(checkpoints) == 0
}

// mentionOtherData is for a volume in which another image kept its data under a
// name of its own, such as kafka-logs-HOSTNAME. The node itself refuses Kafka's
// data in the folder that it is given.
func (p *planner) mentionOtherData(volume, chosen string) {
	inVolume, _ := filepath.Glob(filepath.Join(volume, "meta.properties")) // the patterns are well formed
	inFolders, _ := filepath.Glob(filepath.Join(volume, "*", "meta.properties"))
	for _, identity := range slices.Concat(inVolume, inFolders) {
		other := filepath.Dir(identity)
		if other != chosen && other != p.path(ownFolder) && !p.holdsOnlyMetadata(other) {
			p.note(events.Storage.Warn("other-data-on-volume", "{other} holds another broker's data. It is left as it is, and its topics are not served", "other", other))
		}
	}
}

// keepEarlierFolder is for a folder that is named where the first release did not
// look: in Bitnami's variable, in a mounted file, or as a file's log.dir. That
// release stored the records somewhere else.
func (p *planner) keepEarlierFolder(named string) string {
	delete(p.given.fromFile, "log.dir")
	earlier := cmp.Or(p.given.get("log.dirs"), p.given.get("log.dir"), p.path(ownFolder))
	if earlier == named || !holdsOurData(earlier) || holdsOurData(named) {
		return named
	}
	p.note(events.Storage.Warn("data-kept-in-place",
		"The settings name the data folder {named}, but this node's data is in {earlier}, so that is used. To change over, stop the node and move it",
		"named", named, "earlier", earlier))
	p.set("log.dirs", earlier)
	return earlier
}

// lasts reports whether the nearest mount above a folder outlives the container.
func (p *planner) lasts(folder string, mounts map[string]lifetime) bool {
	folder, _ = filepath.Abs(folder) // the node reports a working folder that is gone
	inImage := filepath.Join("/", strings.TrimPrefix(folder, p.root))
	for ; inImage != "/"; inImage = filepath.Dir(inImage) {
		if lifetime, mounted := mounts[inImage]; mounted {
			return lifetime == lasting
		}
	}
	return false
}

// holdsOurData reports whether one of our nodes has run in a folder. One that has
// only been formatted holds nothing to lose.
func holdsOurData(folder string) bool {
	identity, err := os.ReadFile(filepath.Join(folder, "meta.properties"))
	if err != nil {
		return !os.IsNotExist(err) && exists(filepath.Join(folder, "meta.properties")) // another user's: checkAccess explains
	}
	// Java begins the file with a comment, and leaves the lock file empty.
	holder, _ := os.ReadFile(filepath.Join(folder, ".lock"))
	if bytes.HasPrefix(identity, []byte("#")) && len(holder) == 0 {
		return false
	}
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return entry.IsDir() && entry.Name() != "lost+found" || strings.HasSuffix(entry.Name(), "-checkpoint")
	})
}
