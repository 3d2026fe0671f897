package rowimage

import "encoding/binary"

// The types of value in MySQL's binary JSON.
const (
	jsonSmallObject = iota
	jsonLargeObject
	jsonSmallArray
	jsonLargeArray
	jsonLiteral
	jsonInt16
	jsonUint16
	jsonInt32
	jsonUint32
	jsonInt64
	jsonUint64
	jsonDouble
	jsonString
	jsonOpaque = 15
)

const (
	// maxJSONDepth is twice MySQL's own limit.
	maxJSONDepth  = 200
	keyLengthSize = 2
)

// jsonScalarSizes has the size of each type from jsonLiteral to jsonDouble.
var jsonScalarSizes = [...]uint8{
	jsonLiteral: 1, jsonInt16: 2, jsonUint16: 2, jsonInt32: 4, jsonUint32: 4, jsonInt64: 8, jsonUint64: 8, jsonDouble: 8,
}

func isFixedScalar(typ byte) bool { return typ >= jsonLiteral && typ <= jsonDouble }

// appendJSON appends a binary JSON document as Debezium's compact text.
func appendJSON(dst, document []byte) ([]byte, bool) {
	if len(document) == 0 {
		// This is what a NOT NULL column holds if it was never set, and SELECT shows it as null.
		return append(dst, "null"...), true
	}
	p := jsonPrinter{text: dst, unread: len(document)}
	ok := p.value(document[0], document[1:], 0)
	return p.text, ok
}

// jsonPrinter walks a document. Its methods report whether what they read was sound.
type jsonPrinter struct {
	text []byte
	// unread is the document's size less all that was read. No byte of a sound document is read
	// twice, so this bounds the work on one whose offsets all point at the same place.
	unread int
}

// read returns size bytes of data from offset on.
func (p *jsonPrinter) read(data []byte, offset, size uint64) ([]byte, bool) {
	if offset+size > uint64(len(data)) || size > uint64(p.unread) {
		return nil, false
	}
	p.unread -= int(size)
	return data[offset : offset+size], true
}

// counted returns the bytes that follow a variable-length count of them.
func (p *jsonPrinter) counted(data []byte) ([]byte, bool) {
	size, n := binary.Uvarint(data[:min(len(data), binary.MaxVarintLen32)])
	if n <= 0 {
		return nil, false
	}
	return p.read(data, uint64(n), size)
}

// value prints the value that data starts with.
func (p *jsonPrinter) value(typ byte, data []byte, depth int) bool {
	switch {
	case typ <= jsonLargeArray:
		return depth < maxJSONDepth && p.container(typ, data, depth+1)
	case isFixedScalar(typ):
		_, ok := p.read(data, 0, uint64(jsonScalarSizes[typ]))
		return ok && p.scalar(typ, word(data))
	case typ == jsonString:
		text, ok := p.counted(data)
		p.text = appendJSONString(p.text, text)
		return ok
	case typ == jsonOpaque && len(data) > 0:
		stored, ok := p.counted(data[1:])
		return ok && p.opaque(storedType(data[0]), stored)
	}
	return false
}

// container prints an object or array. It starts with its number of members and its size. An object
// then has an offset and a length for each key. Each value has a type and either an offset or, if
// that is room enough, the value itself. All but key lengths are 2 bytes wide, or 4 in a large one.
func (p *jsonPrinter) container(typ byte, data []byte, depth int) bool {
	width, brackets, keySize := uint8(2), "[]", uint64(0)
	if typ == jsonLargeObject || typ == jsonLargeArray {
		width = 4
	}
	if typ <= jsonLargeObject {
		brackets, keySize = "{}", uint64(width+keyLengthSize)
	}
	header, ok := p.read(data, 0, 2*uint64(width))
	if !ok {
		return false
	}
	members, size := littleEndian(word(data), width), littleEndian(word(data[width:]), width)
	if size > uint64(len(data)) {
		return false
	}
	data = data[:size]
	valueSize := 1 + uint64(width)
	entries, ok := p.read(data, uint64(len(header)), members*(keySize+valueSize))
	if !ok {
		return false
	}
	p.text = append(p.text, brackets[0])
	for i := range members {
		if i > 0 {
			p.text = append(p.text, ',')
		}
		if keySize > 0 && !p.key(data, entries[i*keySize:], width) {
			return false
		}
		if !p.member(data, entries[members*keySize+i*valueSize:], width, depth) {
			return false
		}
	}
	p.text = append(p.text, brackets[1])
	return true
}

func (p *jsonPrinter) key(container, entry []byte, width uint8) bool {
	key, ok := p.read(container, littleEndian(word(entry), width), littleEndian(word(entry[width:]), keyLengthSize))
	p.text = append(appendJSONString(p.text, key), ':')
	return ok
}

func (p *jsonPrinter) member(container, entry []byte, width uint8, depth int) bool {
	typ, field := entry[0], littleEndian(word(entry[1:]), width)
	if isFixedScalar(typ) && jsonScalarSizes[typ] <= width {
		return p.scalar(typ, field)
	}
	return field < uint64(len(container)) && p.value(typ, container[field:], depth)
}
