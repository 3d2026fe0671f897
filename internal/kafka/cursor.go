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
