package rowimage

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"strconv"

	"github.com/binwire/binwire/schemas"
)

const (
	inet4Size = 4
	inet6Size = 16
	uuidSize  = 16
)

// identifierSizes lists MariaDB's types that are logged as a BINARY, and so without their last zeros.
var identifierSizes = map[schemas.Type]int{schemas.UUID: uuidSize, schemas.Inet4: inet4Size, schemas.Inet6: inet6Size}

// appendUUID prints a UUID. MariaDB reorders some on disk, but logs all in the order of their text.
func appendUUID(dst, stored []byte) []byte {
	var id [uuidSize]byte
	copy(id[:], stored)
	dst = hex.AppendEncode(dst, id[:4])
	for at := 4; at < 10; at += 2 {
		dst = hex.AppendEncode(append(dst, '-'), id[at:at+2])
	}
	return hex.AppendEncode(append(dst, '-'), id[10:])
}

// appendInet prints an address of size bytes as MariaDB does. Unlike RFC 5952, it shortens a lone
// zero group too, and has the dotted form for an IPv4-compatible address.
func appendInet(dst, stored []byte, size int) []byte {
	var address [inet6Size]byte
	copy(address[:], stored)
	if size == inet4Size {
		return netip.AddrFrom4([inet4Size]byte(address[:])).AppendTo(dst)
	}
	var groups [inet6Size / 2]uint16
	for i := range groups {
		groups[i] = binary.BigEndian.Uint16(address[2*i:])
	}
	start, end := longestZeros(groups[:])
	switch {
	case start == 0 && end == 6:
		return appendInet(append(dst, "::"...), address[12:], inet4Size)
	case start == 0 && end == 5 && groups[5] == 0xFFFF:
		return appendInet(append(dst, "::ffff:"...), address[12:], inet4Size)
	case start == end:
		return appendGroups(dst, groups[:])
	default:
		return appendGroups(append(appendGroups(dst, groups[:start]), "::"...), groups[end:])
	}
}

// longestZeros finds the first of the longest runs of zeros.
func longestZeros(groups []uint16) (start, end int) {
	from := 0
	for i, group := range groups {
		if group != 0 {
			from = i + 1
		} else if i+1-from > end-start {
			start, end = from, i+1
		}
	}
	return start, end
}

func appendGroups(dst []byte, groups []uint16) []byte {
	for i, group := range groups {
		if i > 0 {
			dst = append(dst, ':')
		}
		dst = strconv.AppendUint(dst, uint64(group), 16)
	}
	return dst
}
