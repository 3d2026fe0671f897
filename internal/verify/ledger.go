package verify

import (
	"encoding/binary"
	"sync"
)

// identity is the digest of what tells a row from all others, its table's name included.
type identity [2]uint64

// traits say what an entry stands for.
type traits uint8

const (
	ofTopic traits = 1 << iota
	// removes marks a row that is gone, and inserts one that the table cannot have had before.
	removes
	inserts
	// late marks a key that has had a record since the position that is compared.
	late
)

// order places a record among those of other partitions.
type order struct {
	// stamp grows with the binlog, or is 0 if it is not known. timestamp is the record's.
	stamp     uint64
	timestamp int64
}

// after trusts clocks only where they are far apart, or nothing else tells: units are encoded side by side, but a failover renumbers the binlog.
func (o order) after(other order) bool {
	const closeMillis = 60_000
	apart := o.timestamp - other.timestamp
	if o.stamp != 0 && other.stamp != 0 && o.stamp != other.stamp && max(apart, -apart) < closeMillis {
		return o.stamp > other.stamp
	}
	return apart >= 0
}

// entry is what is kept of one image of a row.
type entry struct {
	identity identity
	traits   traits
	// layout and, for a record of the topic, partition are numbers that the comparison has given.
	layout, partition int
	order
	// hashes has hashSize bytes for each column of the layout. label shows the key, and payload is what a repair needs.
	hashes, label, payload []byte
}

const hashSize = 4

func (e *entry) append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, e.identity[0]), e.identity[1])
	if dst = binary.AppendUvarint(append(dst, byte(e.traits)), uint64(e.layout)); e.traits&ofTopic != 0 {
		dst = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(dst, uint64(e.partition)), e.stamp), uint64(e.timestamp))
	}
	return append(appendSized(appendSized(dst, e.hashes), e.label), e.payload...)
}

// parse borrows from item.
func (e *entry) parse(item []byte) {
	e.identity, e.traits = identity{binary.LittleEndian.Uint64(item), binary.LittleEndian.Uint64(item[8:])}, traits(item[16])
	layout, rest := cutNumber(item[17:])
	if e.layout = int(layout); e.traits&ofTopic != 0 {
		var partition, timestamp uint64
		partition, rest = cutNumber(rest)
		e.stamp, rest = cutNumber(rest)
		timestamp, rest = cutNumber(rest)
		e.partition, e.timestamp = int(partition), int64(timestamp)
	}
	e.hashes, rest = cutSized(rest)
	e.label, e.payload = cutSized(rest)
}

func (e *entry) hash(column int) uint32 {
	return binary.LittleEndian.Uint32(e.hashes[column*hashSize:])
}

// ledger sorts entries into buckets by one byte of their identity, and keeps their order within each. It has a lock.
type ledger struct {
	// depth numbers that byte.
	depth int

	mu      sync.Mutex
	spool   spool
	buckets [256]pile
}

// addAll takes items that each follow their size.
func (l *ledger) addAll(items []byte) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(items) > 0 && err == nil {
		var item []byte
		item, items = cutSized(items)
		err = l.add(item)
	}
	return err
}

func (l *ledger) add(item []byte) error { return l.buckets[item[l.depth]].add(&l.spool, item) }

// seal frees the memory of a ledger that has had to use the disk anyway.
func (l *ledger) seal() error {
	for i := 0; l.spool.file != nil && i < len(l.buckets); i++ {
		if err := l.buckets[i].flush(&l.spool); err != nil {
			return err
		}
		l.buckets[i].open = nil
	}
	return nil
}
