package logs

import "glassbroker/broker/records"

// At a start, the files can be believed up to the recovery point as last checkpointed.
// Above it a crash may have left anything, so every batch is checked against its
// checksum. This file is what happens at the first one that is not whole.

// endAtDamage decides what a broken batch means, by what comes after it.
//
//	[ ok ][ ok ][ bro          a crash in mid-write: cut it off
//	[ ok ][ 0000 ][ ok ]       a power cut wrote later pages first: end the log
//	                           there, and keep the rest in files of their own
//	[ ok ][ b?d ][ ok ]        the disk or a person changed it: do not start
//
// Kafka cuts the log in all three cases. But in the last, the records that
// follow may have been acknowledged, and this may be their only copy.
//
// In Kafka: LogLoader.recoverLog and LogSegment.recover. Lab 5.
func (l *Log) endAtDamage(s *segment, damage *records.Damage, laterSegments []int64) error {
	tail, err := s.examineTail(damage)
	if err != nil {
		return err
	}
	defer tail.release()
	switch {
	case tail.nothingIntact && len(laterSegments) == 0:
		l.explainTornTail(s, damage, tail)
	case tail.neverWritten && s.nextOffset >= l.RecoveryPoint():
		if err := l.keepUnflushedTail(s, tail.bytes, laterSegments); err != nil {
			return err
		}
	default:
		return l.refuse(s, damage)
	}
	return l.cutOffTail(s)
}
