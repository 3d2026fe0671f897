package ddl

import (
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd    tokenKind = iota
	tokenWord             // a keyword or a bare name
	tokenName             // a quoted name
	tokenString           // '...', "..." or N'...'
	tokenNumber
	tokenHex    // x'1F' or 0x1F
	tokenBits   // b'101' or 0b101
	tokenSymbol // any other single byte
	tokenBroken // a quote that is never closed
)

// token is a piece of the source as it was written, in the client's character set.
type token struct {
	kind  tokenKind
	text  string
	start int
	// qualified is set on a word that follows a dot, where no word is a keyword.
	qualified bool
}

func (t token) end() int { return t.start + len(t.text) }

func (t token) isName() bool { return t.kind == tokenWord || t.kind == tokenName }

// is reports whether the token is the given keyword or symbol.
func (t token) is(text string) bool {
	return (t.kind == tokenWord && !t.qualified || t.kind == tokenSymbol) &&
		len(t.text) == len(text) && strings.EqualFold(t.text, text)
}

// keyword returns a word in upper case, and "" for any other token.
func (t token) keyword() string {
	if t.kind != tokenWord || t.qualified {
		return ""
	}
	return strings.ToUpper(t.text)
}

// digits returns the digits of a hexadecimal or bit literal.
func (t token) digits() string { return strings.Clone(strings.TrimSuffix(t.text[2:], "'")) }

// lexer cuts tokens on demand, so that a huge INSERT costs no memory. A copy of it is a bookmark.
type lexer struct {
	source  string
	mode    uint64
	mariaDB bool
	// pairs is set for a character set in which a character's second byte can look like ASCII.
	pairs  *bytePairs
	offset int
	// versioned is set inside /*! ... */. The server blanks the "!" of each such comment that it
	// did not run before it logs the statement, so all that remain count as text.
	versioned bool
	// afterName and afterDot describe the previous token.
	afterName, afterDot bool
}

// over returns a lexer of the same kind at the start of another text.
func (l *lexer) over(source string) lexer {
	return lexer{source: source, mode: l.mode, mariaDB: l.mariaDB, pairs: l.pairs}
}

// wordSize measures the run of letters, digits and other characters of names that s begins with.
func (l *lexer) wordSize(s string) int {
	size := 0
	for size < len(s) && isWordByte(s[size]) {
		size += l.pairs.size(s[size:])
	}
	return size
}

func (l *lexer) next() token {
	previousEnd := l.offset
	l.skipBlanks()
	adjacent := l.offset == previousEnd
	t := token{start: l.offset, qualified: l.afterDot && adjacent}
	rest := l.source[l.offset:]
	var size int
	switch {
	case rest == "":
	case t.qualified && isWordByte(rest[0]):
		t.kind, size = tokenWord, l.wordSize(rest)
	case rest[0] == '.' && l.afterName && adjacent:
		t.kind, size = tokenSymbol, 1
	default:
		t.kind, size = l.scan(rest)
	}
	t.text = rest[:size]
	l.offset += size
	l.afterName, l.afterDot = t.isName(), t.text == "."
	return t
}

func (l *lexer) skipBlanks() {
	for {
		l.offset += span(l.source[l.offset:], isSpace)
		rest := l.source[l.offset:]
		switch {
		case strings.HasPrefix(rest, "/*!"):
			l.versioned = true
			l.offset += 3 + l.versionSize(rest[3:])
		case l.mariaDB && strings.HasPrefix(rest, "/*M!"):
			l.versioned = true
			l.offset += 4 + l.versionSize(rest[4:])
		case l.versioned && strings.HasPrefix(rest, "*/"):
			l.versioned = false
			l.offset += 2
		case strings.HasPrefix(rest, "/*"):
			l.offset += 2 + sizeThrough(rest[2:], "*/")
		case strings.HasPrefix(rest, "#"), strings.HasPrefix(rest, "--") && (len(rest) == 2 || rest[2] <= ' '):
			l.offset += sizeThrough(rest, "\n")
		default:
			return
		}
	}
}

// versionSize measures the version that opens a versioned comment: five digits or six. MySQL wants a space after six.
func (l *lexer) versionSize(s string) int {
	switch digits := span(s, isDigit); {
	case digits >= 6 && (l.mariaDB || len(s) > 6 && isSpace(s[6])):
		return 6
	case digits >= 5:
		return 5
	}
	return 0
}

func sizeThrough(s, closer string) int {
	if i := strings.Index(s, closer); i >= 0 {
		return i + len(closer)
	}
	return len(s)
}

func (l *lexer) scan(s string) (tokenKind, int) {
	switch first := s[0]; {
	case first == '`', first == '"' && l.mode&modeANSIQuotes != 0, first == '[' && l.mode&modeMSSQL != 0:
		return l.scanQuoted(tokenName, s, 0)
	case first == '\'', first == '"':
		return l.scanQuoted(tokenString, s, 0)
	case len(s) > 1 && s[1] == '\'':
		switch first {
		case 'x', 'X':
			return l.scanQuoted(tokenHex, s, 1)
		case 'b', 'B':
			return l.scanQuoted(tokenBits, s, 1)
		case 'n', 'N':
			return l.scanQuoted(tokenString, s, 1)
		}
	}
	return scanBare(s, l.wordSize(s))
}

// scanQuoted measures a token whose opening quote is at s[open].
func (l *lexer) scanQuoted(kind tokenKind, s string, open int) (tokenKind, int) {
	escapes := kind == tokenString && l.mode&modeNoBackslashEscapes == 0
	quote := closingQuote(s[open])
	for i := open + 1; i < len(s); i++ {
		switch {
		case l.pairs.size(s[i:]) > 1:
			i++
		case s[i] == '\\' && escapes:
			i++
		case s[i] != quote:
		case i+1 < len(s) && s[i+1] == quote:
			i++
		default:
			return kind, i + 1
		}
	}
	return tokenBroken, len(s)
}

func closingQuote(opening byte) byte {
	if opening == '[' {
		return ']'
	}
	return opening
}

// scanBare tells numbers from words, which may begin with digits too.
func scanBare(s string, word int) (tokenKind, int) {
	switch {
	case word > 2 && s[:2] == "0x" && span(s[2:], isHexDigit) == word-2:
		return tokenHex, word
	case word > 2 && s[:2] == "0b" && strings.Trim(s[2:word], "01") == "":
		return tokenBits, word
	}
	if number := numberSize(s); number > 0 && number >= word {
		return tokenNumber, number
	}
	if word > 0 {
		return tokenWord, word
	}
	return tokenSymbol, 1
}

func numberSize(s string) int {
	size := span(s, isDigit)
	if strings.HasPrefix(s[size:], ".") {
		size += 1 + span(s[size+1:], isDigit)
	}
	if size == 0 || s[:size] == "." {
		return 0
	}
	if size+1 >= len(s) || s[size] != 'e' && s[size] != 'E' {
		return size
	}
	exponent := size + 1
	if s[exponent] == '+' || s[exponent] == '-' {
		exponent++
	}
	if digits := span(s[exponent:], isDigit); digits > 0 {
		return exponent + digits
	}
	return size
}

// unquote returns the bytes that a name or string stands for.
func (l *lexer) unquote(t token) string {
	if t.kind != tokenName && t.kind != tokenString {
		return strings.Clone(t.text)
	}
	quoted := strings.TrimLeft(t.text, "nN")
	escapes := t.kind == tokenString && l.mode&modeNoBackslashEscapes == 0
	var out strings.Builder
	for i := 1; i < len(quoted)-1; i++ {
		switch {
		case l.pairs.size(quoted[i:]) > 1:
			out.WriteString(quoted[i : i+2])
			i++
		case quoted[i] == '\\' && escapes:
			i++
			out.WriteString(unescape(quoted[i : i+1]))
		case quoted[i] == closingQuote(quoted[0]):
			out.WriteByte(quoted[i])
			i++
		default:
			out.WriteByte(quoted[i])
		}
	}
	return out.String()
}

// unescape returns what a byte means after a backslash.
func unescape(b string) string {
	if i := strings.Index("0bnrtZ", b); i >= 0 {
		return "\x00\b\n\r\t\x1a"[i : i+1]
	}
	if b == "%" || b == "_" {
		return `\` + b
	}
	return b
}

// span counts the leading bytes of s that match.
func span(s string, match func(byte) bool) int {
	i := 0
	for i < len(s) && match(s[i]) {
		i++
	}
	return i
}

func isSpace(b byte) bool    { return b == ' ' || '\t' <= b && b <= '\r' }
func isDigit(b byte) bool    { return '0' <= b && b <= '9' }
func isHexDigit(b byte) bool { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'f' }

func isWordByte(b byte) bool {
	return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z' || b == '_' || b == '$' || b >= utf8.RuneSelf
}

func isASCII(s string) bool { return span(s, func(b byte) bool { return b < utf8.RuneSelf }) == len(s) }
