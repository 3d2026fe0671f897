package kafka

import "encoding/binary"

// cursor reads protocol fields in place. After the first field that does not fit, it is broken and yields zeros,
// so a parser checks once, at its end.
type cursor struct {
	rest   []byte
	broken bool
}

func (c *cursor) take(n int64) []byte {
	if n < 0 || n > int64(len(c.rest)) {
		c.rest, c.broken = nil, true
		return nil
	}
	taken := c.rest[:n:n]
	c.rest = c.rest[n:]
	return taken
}

// nullable takes n bytes, or none if n is the protocol's length for null.
func (c *cursor) nullable(n int64) []byte {
	if n == -1 {
		return nil
	}
	return c.take(n)
}

func (c *cursor) bigEndian(size int64) (n uint64) {
	for _, b := range c.take(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (c *cursor) int16() int16 { return int16(c.bigEndian(2)) }
func (c *cursor) int32() int32 { return int32(c.bigEndian(4)) }
func (c *cursor) int64() int64 { return int64(c.bigEndian(8)) }

func (c *cursor) varint() int64 {
	n, size := binary.Varint(c.rest)
	if size <= 0 {
		c.rest, c.broken = nil, true
		return 0
	}
	c.rest = c.rest[size:]
	return n
}

// count reads an unsigned varint that counts something of at least a byte each, or is one more than that.
func (c *cursor) count() int64 {
	n, size := binary.Uvarint(c.rest)
	if size <= 0 || n > uint64(len(c.rest)) {
		c.rest, c.broken = nil, true
		return 0
	}
	c.rest = c.rest[size:]
	return int64(n)
}

// compact takes a flexible version's string, or its array of items of one size.
func (c *cursor) compact(itemSize int64) []byte { return c.take(max(c.count()-1, 0) * itemSize) }

// eachStruct reads a flexible version's array of structs.
func (c *cursor) eachStruct(readFields func()) {
	for n := c.count() - 1; n > 0 && !c.broken; n-- {
		readFields()
		c.skipTags()
	}
}

func (c *cursor) skipTags() {
	for n := c.count(); n > 0 && !c.broken; n-- {
		c.varint() // the tag, whose sign is of no interest
		c.take(c.count())
	}
}
