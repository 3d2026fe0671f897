package kafka

import (
	"encoding/binary"
	"math/bits"
)

const (
	lz4MinMatch = 4
	// The format wants a block's last lz4Tail bytes as literals, and no match to begin in its last lz4LastMatch.
	lz4Tail, lz4LastMatch = 5, 12
	// lz4Slack lets words be read, and short literals be copied, past the end of what matters.
	lz4Slack = 32
	// lz4HashBits keeps the table in the processor's first cache.
	lz4HashBits = 13
)

// blockCompressor makes LZ4 blocks. Compression is the largest cost of a row, and this is 1.3 to 1.7 times as quick as the
// library's: a block's offsets fit 16 bits, so its arrays need no bounds checks, and the table needs no record of what is in use.
type blockCompressor struct {
	// raw is the block to compress. out has room for one that grows, up to the point where that is noticed.
	raw [lz4BlockSize + lz4Slack]byte
	out [2*lz4BlockSize + lz4Slack]byte
	// seen holds, by the hash of six bytes, where they last began.
	seen [1 << lz4HashBits]uint16
}

func (c *blockCompressor) word(at int) uint64 { return binary.LittleEndian.Uint64(c.raw[uint16(at):]) }

func lz4Hash(word uint64) uint64 {
	const prime = 0xCF1BBCDCBF9B
	return word << 16 * prime >> (64 - lz4HashBits)
}

// compress returns the block for the first size bytes of raw. It is valid until the next call, and depends on those bytes alone.
func (c *blockCompressor) compress(size int) []byte {
	clear(c.seen[:])
	clear(c.raw[size:][:lz4Slack])
	written, literals := 0, 0
	for at, last := 1, size-lz4LastMatch; at < last; {
		// Two places are tried at a time, so that their look-ups overlap.
		word := c.word(at)
		first, second := lz4Hash(word), lz4Hash(word>>8)
		earlier, other := int(c.seen[first]), int(c.seen[second])
		c.seen[first], c.seen[second] = uint16(at), uint16(at+1)
		if uint32(c.word(earlier)) != uint32(word) {
			if uint32(c.word(other)) != uint32(word>>8) {
				at += 2 + (at-literals)>>5 // the longer nothing has matched, the less is tried
				continue
			}
			at, earlier = at+1, other
		}
		distance, end := at-earlier, at+lz4MinMatch
		for end < last {
			if differing := c.word(end) ^ c.word(end-distance); differing != 0 {
				end += bits.TrailingZeros64(differing) >> 3
				break
			}
			end += 8
		}
		end = min(end, size-lz4Tail)
		for at > literals && at > distance && c.raw[uint16(at-1)] == c.raw[uint16(at-1-distance)] {
			at--
		}
		if count, length := at-literals, end-at-lz4MinMatch; count < 15 && length < 15 {
			out := (*[lz4Slack]byte)(c.out[written&(2*lz4BlockSize-1):])
			out[0] = byte(count<<4 | length)
			*(*[16]byte)(out[1:]) = *(*[16]byte)(c.raw[uint16(literals):])
			binary.LittleEndian.PutUint16(out[1+count&15:], uint16(distance))
			written += 1 + count + 2
		} else {
			written = c.writeLiterals(written, literals, at, min(length, 15))
			binary.LittleEndian.PutUint16(c.out[written:], uint16(distance))
			written = c.writeLength(written+2, length)
		}
		c.seen[lz4Hash(c.word(end-2))] = uint16(end - 2)
		at, literals = end, end
	}
	return c.out[:c.writeLiterals(written, literals, size, 0)]
}

// writeLiterals begins a sequence.
func (c *blockCompressor) writeLiterals(written, from, to, matchCode int) int {
	c.out[written] = byte(min(to-from, 15)<<4 | matchCode)
	written = c.writeLength(written+1, to-from)
	return written + copy(c.out[written:], c.raw[from:to])
}

// writeLength adds what a length has beyond the 15 that its token can hold.
func (c *blockCompressor) writeLength(written, length int) int {
	for length -= 15; length >= 0; length -= 255 {
		c.out[written] = byte(min(length, 255))
		written++
	}
	return written
}
