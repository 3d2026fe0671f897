package rowimage

import (
	"bytes"
	"fmt"
	"strconv"
)

// JSONTypesQuery returns SQL that tells what the text of a document does not: which of its numbers
// are DECIMALs, and which of its strings are times or bytes. Those are its typed scalars.
//
// The answer has a 1 for a typed scalar and a 0 for any other value: first for the document itself,
// then for the members of each object, and after a comma for the elements of each array. Objects
// and arrays are taken in the order in which they begin.
func JSONTypesQuery(document string) string {
	const typed = "JSON_TYPE(%s) IN ('DECIMAL','TIME','DATETIME','TIMESTAMP','BLOB','BIT','OPAQUE')"
	each := func(path string) string {
		return fmt.Sprintf("IFNULL((SELECT GROUP_CONCAT(IFNULL("+typed+",0) ORDER BY leaf.n SEPARATOR '') "+
			"FROM JSON_TABLE(%s,'%s' COLUMNS(n FOR ORDINALITY, v JSON PATH '$')) AS leaf),'')", "leaf.v", document, path)
	}
	return fmt.Sprintf("CONCAT("+typed+",%s,',',%s)", document, each("$**.*"), each("$**[*]"))
}

const opaquePrefix = `"base64:type`

// hasAmbiguousScalar reports whether a printed document has a scalar whose form in the stream depends on its type.
func hasAmbiguousScalar(printed []byte) bool {
	for len(printed) > 0 {
		size := jsonTokenSize(printed)
		if isAmbiguousString(printed[:size]) || isAmbiguousNumber(printed[:size]) {
			return true
		}
		printed = printed[size:]
	}
	return false
}

// isAmbiguousString matches bytes, and a time whose fraction ends in a zero.
func isAmbiguousString(token []byte) bool {
	n := len(token)
	return n >= len(opaquePrefix) && token[0] == '"' &&
		(token[n-2] == '0' && token[n-8] == '.' && token[n-11] == ':' || bytes.HasPrefix(token, []byte(opaquePrefix)))
}

// isAmbiguousNumber matches a plain fraction that, if it is a double, the stream writes out exactly.
func isAmbiguousNumber(token []byte) bool {
	if !isNumberToken(token) || bytes.IndexByte(token, 'e') >= 0 {
		return false
	}
	const plainDigits = 7
	whole, fraction, found := bytes.Cut(bytes.TrimPrefix(token, []byte("-")), []byte("."))
	if !found || len(fraction) > 1 && fraction[len(fraction)-1] == '0' { // no double is printed so
		return false
	}
	return len(whole) > plainDigits || string(whole) == "0" && bytes.HasPrefix(fraction, []byte("000"))
}

func isNumberToken(token []byte) bool { return token[0] == '-' || token[0]-'0' <= 9 }

// jsonTokenSize measures the string, number, word or punctuation that text starts with.
func jsonTokenSize(text []byte) int {
	size := 1
	switch text[0] {
	case '"':
		for size < len(text) && text[size] != '"' {
			if text[size] == '\\' {
				size++
			}
			size++
		}
		return min(size+1, len(text))
	case '{', '}', '[', ']', ',', ':', ' ':
		return size
	}
	for size < len(text) && text[size] != ',' && text[size] != ']' && text[size] != '}' {
		size++
	}
	return size
}

// appendPrintedJSON turns the server's text of a document into the stream's.
// types is the answer to JSONTypesQuery, which may be nil if no scalar is ambiguous.
func appendPrintedJSON(dst, printed, types []byte) ([]byte, bool) {
	p := jsonReprinter{text: dst, rest: printed, hasTypes: len(types) > 0}
	if p.hasTypes {
		p.members, p.elements, _ = bytes.Cut(types[1:], []byte(","))
	}
	ok := p.value(p.hasTypes && types[0] == '1', 0)
	return p.text, ok && len(p.rest)+len(p.members)+len(p.elements) == 0
}

// jsonReprinter walks a printed document. Its methods report whether what they read was sound.
type jsonReprinter struct {
	text, rest []byte
	hasTypes   bool
	// members and elements are the types for the objects and arrays that have not begun yet.
	members, elements []byte
}

func (p *jsonReprinter) value(typed bool, depth int) bool {
	if len(p.rest) == 0 {
		return false
	}
	size := jsonTokenSize(p.rest)
	token := p.rest[:size]
	p.rest = p.rest[size:]
	switch {
	case token[0] == '{':
		return depth < maxJSONDepth && p.container("{}", &p.members, depth+1)
	case token[0] == '[':
		return depth < maxJSONDepth && p.container("[]", &p.elements, depth+1)
	case token[0] == '"':
		p.quoted(token, typed)
	case isNumberToken(token) && !typed && (bytes.IndexByte(token, 'e') >= 0 || isAmbiguousNumber(token)):
		v, err := strconv.ParseFloat(string(token), 64)
		if err != nil {
			return false
		}
		p.text = appendJSONDouble(p.text, v)
	default:
		p.text = append(p.text, token...)
	}
	return true
}

func (p *jsonReprinter) container(brackets string, unclaimed *[]byte, depth int) bool {
	var types []byte
	if p.hasTypes {
		count := countJSONValues(p.rest)
		if count > len(*unclaimed) {
			return false
		}
		types, *unclaimed = (*unclaimed)[:count], (*unclaimed)[count:]
	}
	p.text = append(p.text, brackets[0])
	for i := 0; !p.punctuation(brackets[1]); i++ {
		if i > 0 && !p.punctuation(',') {
			return false
		}
		if brackets == "{}" && (!p.value(false, depth) || !p.punctuation(':')) {
			return false
		}
		if !p.value(i < len(types) && types[i] == '1', depth) {
			return false
		}
	}
	return true
}

// punctuation copies a sign if it comes next, and drops the space after it.
func (p *jsonReprinter) punctuation(sign byte) bool {
	if len(p.rest) == 0 || p.rest[0] != sign {
		return false
	}
	p.text, p.rest = append(p.text, sign), p.rest[1:]
	if len(p.rest) > 0 && p.rest[0] == ' ' {
		p.rest = p.rest[1:]
	}
	return true
}

// countJSONValues counts the values of the object or array that has just begun.
func countJSONValues(text []byte) int {
	if len(text) == 0 || text[0] == '}' || text[0] == ']' {
		return 0
	}
	count := 1
	for depth := 0; depth >= 0 && len(text) > 0; text = text[jsonTokenSize(text):] {
		switch c := text[0]; {
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case c == ',' && depth == 0:
			count++
		}
	}
	return count
}

func (p *jsonReprinter) quoted(token []byte, typed bool) {
	switch {
	case !typed || !isAmbiguousString(token):
		p.text = append(p.text, token...)
		raiseEscapes(p.text[len(p.text)-len(token):])
	case bytes.HasPrefix(token, []byte(opaquePrefix)):
		_, encoded, _ := bytes.Cut(token[len(opaquePrefix):], []byte(":"))
		p.text = append(p.text, '"')
		for line := range bytes.SplitSeq(encoded, []byte(`\n`)) {
			p.text = append(p.text, line...)
		}
	default:
		clock := bytes.TrimSuffix(bytes.TrimRight(token[:len(token)-1], "0"), []byte("."))
		p.text = append(append(p.text, clock...), '"')
	}
}

// raiseEscapes turns \u001a into \u001A. The server writes only control characters so.
func raiseEscapes(text []byte) {
	const size = len(`\u001a`)
	for at := bytes.IndexByte(text, '\\'); at >= 0 && at+size <= len(text); at = bytes.IndexByte(text, '\\') {
		if last := &text[at+size-1]; text[at+1] == 'u' && *last >= 'a' {
			*last -= 'a' - 'A'
		}
		text = text[at+2:]
	}
}
