package controller

import (
	"slices"

	"glassbroker/broker/metadata"
)

// A broker that is further behind than this many changes gets a snapshot.
const changesKept = 128

// feed is what has been committed, kept for the brokers to pull. Like an image
// it is replaced and never modified, so handlers read it without a lock.
type feed struct {
	image *metadata.Image
	// changes holds the records of the latest versions, the newest last.
	changes [][]metadata.Record
}

func (f *feed) with(records []metadata.Record, image *metadata.Image) *feed {
	kept := f.changes[max(0, len(f.changes)-changesKept+1):]
	return &feed{image: image, changes: append(slices.Clone(kept), records)}
}

// after returns what a broker at the given version lacks.
func (f *feed) after(version int64) metadata.Update {
	behind := f.image.Version - version
	switch {
	case behind <= 0:
		return metadata.Update{From: version, To: version}
	case version <= 0 || behind > int64(len(f.changes)):
		return metadata.Update{To: f.image.Version, Records: f.image.Records()}
	}
	missed := f.changes[len(f.changes)-int(behind):]
	return metadata.Update{From: version, To: f.image.Version, Records: slices.Concat(missed...)}
}
