package logs

import "sort"

// Epochs says where each leader began to write. Both columns rise.
//
// Offsets alone cannot tell whether two replicas agree, since two leaders may
// each have written their own record at one offset. But only one leader writes in
// an epoch, so the same offset in the same epoch is the same record. The list is
// never changed in place, and may be kept.
//
// In Kafka: LeaderEpochFileCache, and KIP-101. Lab 13.
type Epochs []EpochStart

// EpochStart is the first offset of one leader's time.
type EpochStart struct {
	Epoch  int32
	Offset int64
}

// EndOf answers a follower whose last record is from the given epoch: the latest
// epoch up to that one which this log knows, and where that ended here. The
// follower must drop whatever it has beyond.
//
// Say that epoch 0 began at offset 0, and epoch 2 at offset 5. A follower whose last
// record is from epoch 0 is told (0, 5). So is one from epoch 1, which this log never saw.
//
// In Kafka: LeaderEpochFileCache.endOffsetFor.
func (e Epochs) EndOf(epoch int32, logEndOffset int64) (foundEpoch int32, endOffset int64) {
	next := sort.Search(len(e), func(i int) bool { return e[i].Epoch > epoch })
	switch {
	case epoch == none || epoch > e.Latest():
		return none, none
	case next == len(e):
		return epoch, logEndOffset // the latest epoch is still going on
	case next == 0:
		return epoch, e[0].Offset
	}
	return e[next-1].Epoch, e[next].Offset
}

// Latest is the last epoch, or -1.
func (e Epochs) Latest() int32 {
	if len(e) == 0 {
		return none
	}
	return e[len(e)-1].Epoch
}
