package schemas

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// codePage describes a character set that is no form of Unicode, by how the server's departs from
// the nearest standard one. A code is its bytes as one big-endian number.
type codePage struct {
	base encoding.Encoding
	// Any of leads and then any of trails make a code of two bytes.
	leads, trails []byteRange
	// longest is 3 for EUC's codes that start with eucPlane, and 4 for those of GB 18030.
	longest int
	// patches are in the order of their codes.
	patches []patch

	once   sync.Once
	decode func(dst, src []byte) []byte
}

type byteRange struct{ first, last byte }

// patch gives the codes from first to last the characters from char on. If char is unassigned or
// U+FFFD, it is that of them all.
type patch struct {
	first, last uint32
	char        rune
}

const (
	unassigned = '?'
	eucPlane   = 0x8F
	// GB 18030's codes of four bytes are counted in their order. The first quadsInBMP are in a
	// table, and those from firstAstralQuad on are the characters from U+10000 on.
	quadsInBMP      = 39420
	firstAstralQuad = 189000
	// Where a table has the codes of each length. EUC's third plane fills a gap below the pairs.
	tripleSlots = 0x7FFF
	quadSlots   = 0x10000
)

func (p *codePage) decoder() func(dst, src []byte) []byte {
	p.once.Do(func() { p.decode = p.table().appendText })
	return p.decode
}

func (p *codePage) table() *codeTable {
	t := &codeTable{longest: p.longest, keepsASCII: true}
	if p.longest > 1 {
		t.long = make([]glyph, quadSlots+quadsInBMP*(p.longest/4))
	}
	base, patches := p.base.NewDecoder(), p.patches
	for slot, code := range p.codes() {
		for len(patches) > 0 && patches[0].last < code {
			patches = patches[1:]
		}
		var char rune
		if len(patches) > 0 && patches[0].first <= code {
			char = patches[0].at(code)
		} else {
			char = standardChar(base, code)
		}
		if slot < len(t.single) {
			t.single[slot] = newGlyph(char)
			t.keepsASCII = t.keepsASCII && (slot >= utf8.RuneSelf || char == rune(slot))
		} else {
			t.long[slot] = newGlyph(char)
		}
	}
	return t
}

func (p patch) at(code uint32) rune {
	if p.char == unassigned || p.char == utf8.RuneError {
		return p.char
	}
	return p.char + rune(code-p.first)
}

func standardChar(base *encoding.Decoder, code uint32) rune {
	stored := binary.BigEndian.AppendUint32(nil, code)[bits.LeadingZeros32(code|1)/8:]
	var text [4 * utf8.UTFMax]byte
	n, _, err := base.Transform(text[:], stored, true)
	if char, size := utf8.DecodeRune(text[:n]); err == nil && size == n && char != utf8.RuneError {
		return char
	}
	return unassigned
}

// codes yields, in order, each code that a table holds, after its slot there.
func (p *codePage) codes() iter.Seq2[int, uint32] {
	return func(yield func(int, uint32) bool) {
		for code := range uint32(1 << 16) {
			first, last := byte(code>>8), byte(code)
			single := first == 0 && !within(p.leads, last) && (p.longest != 3 || last != eucPlane)
			if (single || within(p.leads, first) && within(p.trails, last)) && !yield(int(code), code) {
				return
			}
		}
		for code := uint32(0xA1A1); p.longest == 3 && code <= 0xFEFE; code++ {
			if within(p.trails, byte(code)) && !yield(int(code&tripleSlots), eucPlane<<16|code) {
				return
			}
		}
		for n := uint32(0); p.longest == 4 && n < quadsInBMP; n++ {
			if !yield(quadSlots+int(n), 0x81308130+(n/12600<<24|n/1260%10<<16|n/10%126<<8|n%10)) {
				return
			}
		}
	}
}

func within(ranges []byteRange, b byte) bool {
	return slices.ContainsFunc(ranges, func(r byteRange) bool { return r.first <= b && b <= r.last })
}

// glyph is a character's UTF-8 from the lowest byte up, and above those four bytes their number.
// It is 0 where a table has no code.
type glyph uint64

func newGlyph(char rune) glyph {
	var text [utf8.UTFMax]byte
	size := utf8.EncodeRune(text[:], char)
	return glyph(size)<<32 | glyph(binary.LittleEndian.Uint32(text[:]))
}

// codeTable is a code page in the form that is quickest to read.
type codeTable struct {
	single     [256]glyph
	long       []glyph
	longest    int
	keepsASCII bool
}

func (t *codeTable) appendText(dst, src []byte) []byte {
	// Room is made for the worst case, so a step at a time: a large text seldom triples.
	const step, growth, wordSize = 4096, 3, 8
	dst = slices.Grow(dst, len(src))
	for len(src) > 0 {
		size := min(len(src), step)
		dst = slices.Grow(dst, growth*size+wordSize)
		written, read := t.convert(dst[len(dst):cap(dst)], src, size)
		dst, src = dst[:len(dst)+written], src[read:]
	}
	return dst
}

// convert decodes the codes that start in src[:size].
func (t *codeTable) convert(out, src []byte, size int) (written, read int) {
	const highBits = 0x8080808080808080
	for read < size {
		first := src[read]
		if first < utf8.RuneSelf && t.keepsASCII && read+8 <= size {
			word := binary.LittleEndian.Uint64(src[read:])
			binary.LittleEndian.PutUint64(out[written:], word)
			plain := bits.TrailingZeros64(word&highBits) / 8
			written, read = written+plain, read+plain
			continue
		}
		g, length := t.single[first], 1
		if g == 0 && read+1 < len(src) {
			g, length = t.long[int(first)<<8|int(src[read+1])], 2
		}
		if g == 0 {
			g, length = t.beyondPairs(src[read:])
		}
		binary.LittleEndian.PutUint32(out[written:], uint32(g))
		written, read = written+int(g>>32), read+length
	}
	return written, read
}

// beyondPairs reads a code of three or four bytes, or else gives up on one byte.
func (t *codeTable) beyondPairs(src []byte) (g glyph, length int) {
	switch {
	case len(src) < t.longest:
	case t.longest == 3 && src[0] == eucPlane && src[1] >= 0xA1:
		g = t.long[binary.BigEndian.Uint16(src[1:])&tripleSlots]
	case t.longest == 4 && src[1]-'0' < 10 && src[2]-0x81 < 126 && src[3]-'0' < 10:
		g = t.quad(((int(src[0]-0x81)*10+int(src[1]-'0'))*126+int(src[2]-0x81))*10 + int(src[3]-'0'))
	}
	if g == 0 {
		return newGlyph(utf8.RuneError), 1
	}
	return g, t.longest
}

func (t *codeTable) quad(n int) glyph {
	if n < quadsInBMP {
		return t.long[quadSlots+n]
	}
	if char := rune(0x10000 + n - firstAstralQuad); n >= firstAstralQuad && char <= utf8.MaxRune {
		return newGlyph(char)
	}
	return newGlyph(unassigned)
}
