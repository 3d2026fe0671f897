package binlog

import gomysql "github.com/go-mysql-org/go-mysql/mysql"

// fields reads an event's body from the front. Past its end, it gives zeros and sets short.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) bytes(n uint64) []byte {
	if n > uint64(len(f.rest)) {
		f.rest, f.short = nil, true
		return nil
	}
	taken := f.rest[:n]
	f.rest = f.rest[n:]
	return taken
}

func (f *fields) part(n uint64) fields { return fields{rest: f.bytes(n)} }

// number reads n bytes, the lowest first.
func (f *fields) number(n uint64) uint64 { return gomysql.FixedLengthInt(f.bytes(n)) }

// packed reads a length-encoded integer.
func (f *fields) packed() uint64 {
	switch first := f.number(1); first {
	case 0xfc:
		return f.number(2)
	case 0xfd:
		return f.number(3)
	case 0xfe:
		return f.number(8)
	default:
		return first
	}
}
