package verify

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
)

// blockSize is what a pile holds in memory.
const blockSize = 32 << 10

// spool keeps blocks in a temporary file, which it makes for the first. The file has no name,
// and its key is only in memory, so nothing of a row can be read from the disk.
type spool struct {
	file   *os.File
	cipher cipher.Block
	size   int64
}

// extent is where a block lies.
type extent struct {
	offset int64
	length int
}

// put leaves the block scrambled.
func (s *spool) put(block []byte) (extent, error) {
	if err := s.open(); err != nil {
		return extent{}, diskError(err)
	}
	at := extent{s.size, len(block)}
	s.crypt(block, at)
	s.size += int64(len(block))
	_, err := s.file.WriteAt(block, at.offset)
	return at, diskError(err)
}

func (s *spool) open() error {
	if s.file != nil {
		return nil
	}
	file, err := os.CreateTemp("", "binwire-verify-")
	if err != nil {
		return err
	}
	key := make([]byte, aes.BlockSize)
	rand.Read(key)
	s.file = file
	s.cipher, err = aes.NewCipher(key)
	return cmp.Or(os.Remove(file.Name()), err)
}

// get reuses the memory of buffer.
func (s *spool) get(buffer []byte, at extent) ([]byte, error) {
	block := slices.Grow(buffer[:0], at.length)[:at.length]
	_, err := s.file.ReadAt(block, at.offset)
	s.crypt(block, at)
	return block, diskError(err)
}

func (s *spool) crypt(block []byte, at extent) {
	var counter [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[:], uint64(at.offset))
	cipher.NewCTR(s.cipher, counter[:]).XORKeyStream(block, block)
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted any more
	}
}

func diskError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the worker cannot keep a temporary file in %s: %w; make room there, or start the worker with TMPDIR set to another folder", os.TempDir(), err)
}

// pile is a sequence of items, all but the last block of which are in a spool.
type pile struct {
	stored []extent
	open   []byte
}

func (p *pile) add(s *spool, item []byte) error {
	if len(p.open)+len(item)+binary.MaxVarintLen32 > blockSize {
		if err := p.flush(s); err != nil {
			return err
		}
	}
	p.open = appendSized(p.open, item)
	if len(p.open) > blockSize { // one large item must not hold its memory for good
		defer func() { p.open = nil }()
		return p.flush(s)
	}
	return nil
}

func (p *pile) flush(s *spool) error {
	if len(p.open) == 0 {
		return nil
	}
	at, err := s.put(p.open)
	p.stored, p.open = append(p.stored, at), p.open[:0]
	return err
}

func (p *pile) blocks() int { return len(p.stored) + 1 }

// each visits the items of the blocks from one number up to another. They are borrowed from buffer.
func (p *pile) each(s *spool, from, to int, buffer *[]byte, visit func(item []byte) error) (err error) {
	for i := from; i < min(to, p.blocks()) && err == nil; i++ {
		block := p.open
		if i < len(p.stored) {
			*buffer, err = s.get(*buffer, p.stored[i])
			block = *buffer
		}
		for len(block) > 0 && err == nil {
			var item []byte
			item, block = cutSized(block)
			err = visit(item)
		}
	}
	return err
}

func appendSized[T string | []byte](dst []byte, item T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(item))), item...)
}

// cutSized and cutNumber read only what this package has written.
func cutSized(data []byte) (item, rest []byte) {
	size, rest := cutNumber(data)
	return rest[:size:size], rest[size:]
}

func cutNumber(data []byte) (number uint64, rest []byte) {
	number, size := binary.Uvarint(data)
	return number, data[size:]
}
