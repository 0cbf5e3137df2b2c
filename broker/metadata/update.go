package metadata

import "errors"

// Update is what the controller sends to a broker: the records that lead from
// one version of the image to a later one. From is 0 for a whole snapshot.
type Update struct {
	From    int64    `json:"from"`
	To      int64    `json:"to"`
	Records []Record `json:"records"`
}

// Follow returns the image after an update, or the same image if the update is
// not news. A deposed controller may still be answering with its old state, and
// a broker that believed it could take back a leadership that it has lost.
func (image *Image) Follow(update Update) *Image {
	switch {
	case update.To <= image.Version:
		return image
	case update.From == 0:
		next := Restore(update.To, update.Records)
		next.FromSnapshot = true
		return next
	case update.From == image.Version:
		next := image.Apply(update.Records)
		next.Version = update.To
		return next
	}
	return image
}

// ErrTooLarge refuses a change that the store has no room for. Nothing was written.
var ErrTooLarge = errors.New("the change is too large for the metadata store")
