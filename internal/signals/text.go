package signals

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"unicode/utf16"

	"github.com/binwire/binwire/connector"
)

// maxStrays is how many entries that are no signals a file may have before the rest of it is left unread.
const maxStrays = 100

var byteOrderMark = []byte("\ufeff")

// text is a file's content, in UTF-8 or in UTF-16.
type text struct {
	raw []byte
	// order is nil for UTF-8, and width is the size of a code unit.
	order binary.ByteOrder
	width int
	// outline has a byte for each code unit, and is true to the ASCII characters. A byte order mark is space in it.
	outline []byte
}

func newText(raw []byte) *text {
	t := &text{raw: raw, width: 2}
	switch {
	case len(raw) >= 2 && (raw[0] == 0xff && raw[1] == 0xfe || raw[0] != 0 && raw[1] == 0):
		t.order = binary.LittleEndian
	case len(raw) >= 2 && (raw[0] == 0xfe && raw[1] == 0xff || raw[0] == 0 && raw[1] != 0):
		t.order = binary.BigEndian
	default:
		t.width, t.outline = 1, bytes.ReplaceAll(raw, byteOrderMark, []byte("   "))
		return t
	}
	for _, unit := range t.units(raw) {
		if unit == '\ufeff' {
			unit = ' '
		}
		t.outline = append(t.outline, byte(min(unit, 0x80)))
	}
	return t
}

func (t *text) units(raw []byte) (units []uint16) {
	for ; len(raw) >= 2; raw = raw[2:] {
		units = append(units, t.order.Uint16(raw))
	}
	return units
}

func (t *text) decode(raw []byte) []byte {
	if t.order == nil {
		return raw
	}
	return []byte(string(utf16.Decode(t.units(raw))))
}

// blank returns spaces to take an entry's place.
func (t *text) blank(e entry) []byte {
	space := []byte{' ', 0}[:t.width]
	if t.order != nil {
		t.order.PutUint16(space, ' ')
	}
	return bytes.Repeat(space, len(e.raw)/t.width)
}

// kind is what an entry seems to be.
type kind uint8

const (
	// obeyable is a signal of a known type, and botched is any other text that starts like one.
	obeyable kind = iota
	botched
	// unfinished is the start of an object, which the file ends in.
	unfinished
	foreign
)

// entry is a JSON object, or else a line.
type entry struct {
	kind   kind
	signal connector.Signal
	raw    []byte
	// start is the place of raw in the file.
	start int64
	line  int
}

func (t *text) entries() (entries []entry) {
	for at, line, strays := 0, 1, 0; ; {
		rest := bytes.TrimLeft(t.outline[at:], " \t\r\n")
		if len(rest) == 0 {
			return entries
		}
		start := len(t.outline) - len(rest)
		e := entry{kind: foreign, start: int64(start * t.width), line: line + bytes.Count(t.outline[at:start], []byte("\n"))}
		size := len(rest)
		if strays < maxStrays {
			size, e.kind = measure(rest)
		}
		e.raw = t.raw[start*t.width : (start+size)*t.width]
		if signal, err := connector.ParseSignal(t.decode(e.raw)); err == nil && signal.Known() {
			e.kind, e.signal = obeyable, signal
		} else {
			strays++
		}
		entries, at, line = append(entries, e), start+size, e.line+bytes.Count(rest[:size], []byte("\n"))
	}
}

// measure finds the end of the first entry, and its kind unless it is obeyable.
func measure(outline []byte) (size int, _ kind) {
	if outline[0] != '{' {
		return lineLength(outline), foreign
	}
	decoder := json.NewDecoder(bytes.NewReader(outline))
	err := decoder.Decode(new(json.RawMessage))
	if err == nil {
		return int(decoder.InputOffset()), botched
	}
	// A damaged object takes the lines that go on as a pretty-printed one would.
	size = lineLength(outline)
	for size < len(outline) && bytes.IndexByte([]byte(" \t\r\n\"}]"), outline[size]) >= 0 {
		size += lineLength(outline[size:])
	}
	if size == len(outline) && errors.Is(err, io.ErrUnexpectedEOF) {
		return size, unfinished
	}
	return size, botched
}

func lineLength(outline []byte) int {
	if i := bytes.IndexByte(outline, '\n'); i >= 0 {
		return i + 1
	}
	return len(outline)
}
