package wire

// Size is the number of bytes that the frame puts on the wire.
func (f *Frame) Size() (size int64) {
	for _, piece := range f.Pieces {
		size += int64(len(piece.Bytes))
		if piece.Region != nil {
			size += piece.Region.Length
		}
	}
	return size
}

// Release lets go of the frame's files, sent or not. A nil frame has none.
func (f *Frame) Release() {
	if f == nil {
		return
	}
	for _, piece := range f.Pieces {
		if piece.Region != nil {
			piece.Region.Release()
		}
	}
	f.Pieces = nil
}

// Bytes is the region's length. A nil region has none.
func (r *Region) Bytes() int {
	if r == nil {
		return 0
	}
	return int(r.Length)
}
