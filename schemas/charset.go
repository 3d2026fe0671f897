package schemas

// firstCustomCollation is the id from which MySQL leaves collations to its users, but MariaDB has more of its own.
const firstCustomCollation = 1024

var charsetByCollation = func() map[uint16]string {
	names := make(map[uint16]string)
	for name, charset := range charsets {
		for _, ids := range charset.collations {
			for id := ids.first; id <= ids.last; id++ {
				names[id] = name
			}
		}
	}
	for _, id := range noPadTwins {
		names[id+firstCustomCollation] = names[id]
	}
	return names
}()

// CharsetOfCollation names the character set of a collation id of MySQL or MariaDB, whose built-in ones agree.
// It returns "" for an unknown id, and for one that MySQL's user has defined. The old utf8 is spelled utf8mb3.
func CharsetOfCollation(id uint16, mariaDB bool) string {
	if id >= firstCustomCollation && !mariaDB {
		return ""
	}
	return charsetByCollation[id]
}

// MaxCharBytes returns the size of a character set's longest character, or 0 for an unknown name.
func MaxCharBytes(charset string) int { return charsets[charset].maxBytes }

// TextDecoder returns a function that appends src, which is text in charset, to dst as UTF-8.
// The function is nil for a supported character set whose bytes already are UTF-8. Every character
// set is supported but binary.
//
// The result is that of the server's CONVERT(... USING utf8mb4), which has a question mark for a
// well-formed code with no character. Bytes that are no code become U+FFFD.
func TextDecoder(charset string) (decode func(dst, src []byte) []byte, supported bool) {
	switch charset {
	case "utf8mb4", "utf8mb3", "ascii":
		return nil, true
	case "ucs2", "utf16":
		return appendUTF16BE, true
	case "utf16le":
		return appendUTF16LE, true
	case "utf32":
		return appendUTF32, true
	}
	if page := codePages[charset]; page != nil {
		return page.decoder(), true
	}
	return nil, false
}
