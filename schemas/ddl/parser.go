package ddl

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/binwire/binwire/schemas"
)

// parser is a cursor over a statement. After its first error it stays at the end of the text,
// so that callers need not check each step. A copy of it is a bookmark.
type parser struct {
	lexer
	token token
	// consumed is where the last token before this one ends.
	consumed int
	err      error

	statement          *Statement
	clientCharset      string
	connectionCharset  string
	serverCharset      string
	explicitTimestamps bool
	// byServer is set if the server wrote the text, which then spells out every NOT NULL.
	byServer      bool
	shown, failed bool // as in Query
	// binaryClient is set if strings reach the connection's character set as the bytes that they are.
	binaryClient bool
	// modeUntold is set if the text may have been read under another sql_mode than mode.
	modeUntold bool
	// charsetProblem is set when the text cannot be decoded.
	charsetProblem error
}

func newParser(q Query) *parser {
	p := &parser{
		lexer:              lexer{source: string(q.Text), mode: q.SQLMode, mariaDB: q.MariaDB},
		statement:          &Statement{database: strings.Clone(q.Database), session: q.Session, usesTemporary: q.UsesTemporary},
		clientCharset:      schemas.CharsetOfCollation(q.ClientCollation, q.MariaDB),
		connectionCharset:  schemas.CharsetOfCollation(q.ConnectionCollation, q.MariaDB),
		serverCharset:      schemas.CharsetOfCollation(q.ServerCollation, q.MariaDB),
		explicitTimestamps: q.ExplicitTimestampDefaults,
		shown:              q.shown,
		failed:             q.Failed,
	}
	if !q.MariaDB {
		p.mode &^= modeOracle | modeMSSQL | modeMaxDB
	}
	if p.byServer = q.shown || !q.MariaDB && writtenByServer(p.source); p.byServer {
		p.explicitTimestamps = true
		p.clientCharset, p.connectionCharset = utf8mb4, utf8mb4
		p.mode &^= modeNoBackslashEscapes
	}
	if p.binaryClient = p.clientCharset == binary; p.binaryClient || q.ClientCollation == 0 {
		p.clientCharset = utf8mb4
	}
	if _, supported := schemas.TextDecoder(p.clientCharset); !supported && !isASCII(p.source) {
		p.charsetProblem = fmt.Errorf("its DDL has non-ASCII text in a client character set that is not known (collation %d)", q.ClientCollation)
	}
	p.pairs = pairsOf(p.clientCharset)
	p.advance()
	return p
}

// writtenByServer recognises the CREATE TABLE that the server logs in place of the client's,
// for CREATE ... SELECT and for a generated primary key. That text is UTF-8 with backslash
// escapes, although its event carries the client's settings.
func writtenByServer(source string) bool {
	return strings.HasPrefix(source, "CREATE TABLE ") && utf8.ValidString(source) &&
		(hasStartTransaction(lexer{source: source}) ||
			strings.Contains(source, " bigint unsigned NOT NULL AUTO_INCREMENT /*!80023 INVISIBLE */,\n"))
}

// printedOpening matches the server's way to begin a list of columns, up to a type in lower case.
var printedOpening = regexp.MustCompile(" \\(\n  ((`[^`]*`)+|(\"[^\"]*\")+|[^ `\"]+) [a-z]")

// looksPrinted recognises the server's layout where nothing else gives it away: after CREATE ... LIKE
// a temporary table, and after a CREATE ... SELECT on MariaDB or into an engine other than InnoDB.
// A dump has that layout too, but always with a character set, and under NO_AUTO_VALUE_ON_ZERO.
func (p *parser) looksPrinted() bool {
	if !strings.HasPrefix(p.source, "CREATE ") || !printedOpening.MatchString(p.source) {
		return false
	}
	return !strings.Contains(p.source, " DEFAULT CHARSET=") ||
		p.mode&modeNoAutoValueOnZero == 0 && (p.mariaDB || !strings.Contains(p.source, "\n) ENGINE=InnoDB"))
}

func (p *parser) advance() token {
	taken := p.token
	if p.err != nil {
		return taken
	}
	p.consumed = taken.end()
	p.token = p.next()
	if p.token.kind == tokenBroken {
		p.fail("a quote is not closed")
	}
	return taken
}

func (p *parser) peek() token {
	ahead := p.lexer
	return ahead.next()
}

func (p *parser) atEnd() bool { return p.token.kind == tokenEnd || p.token.is(";") }

func (p *parser) fail(reason string) {
	if p.err == nil {
		p.err = fmt.Errorf("its DDL could not be read: %s", reason)
	}
	p.token = token{start: len(p.source)}
}

func (p *parser) unexpected() {
	if p.atEnd() {
		p.fail("it ends too soon")
		return
	}
	p.fail(fmt.Sprintf("unexpected %.40q at byte %d", p.token.text, p.token.start))
}

// at reports whether the current token is one of the given keywords or symbols.
func (p *parser) at(choices ...string) bool { return slices.ContainsFunc(choices, p.token.is) }

// accept consumes a sequence of keywords and symbols, either whole or not at all.
func (p *parser) accept(sequence ...string) bool {
	if !p.token.is(sequence[0]) {
		return false
	}
	ahead := p.lexer
	for _, text := range sequence[1:] {
		if !ahead.next().is(text) {
			return false
		}
	}
	for range sequence {
		p.advance()
	}
	return true
}

func (p *parser) acceptAny(choices ...string) bool {
	found := p.at(choices...)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(sequence ...string) {
	if !p.accept(sequence...) {
		p.unexpected()
	}
}

func (p *parser) takeKeyword() string { return p.advance().keyword() }

// skip passes one token, or a whole parenthesised group.
func (p *parser) skip() {
	for depth := 0; ; {
		switch {
		case p.atEnd():
			p.unexpected()
			return
		case p.at("("):
			depth++
		case p.at(")"):
			depth--
		}
		p.advance()
		if depth <= 0 {
			return
		}
	}
}

// skipUntil stops at the end, or at one of the given tokens outside parentheses.
func (p *parser) skipUntil(stops ...string) {
	for !p.atEnd() && !p.at(stops...) {
		p.skip()
	}
}

// list reads items that commas separate.
func (p *parser) list(item func()) {
	for item(); p.accept(","); {
		item()
	}
}

// group reads a list in parentheses.
func (p *parser) group(item func()) {
	p.expect("(")
	p.list(item)
	p.expect(")")
}

// display turns source text into valid UTF-8, replacing what cannot be decoded.
func (p *parser) display(raw string) string {
	text, _ := decodeText(raw, p.clientCharset)
	return string([]rune(text))
}

func (p *parser) name() string {
	if !p.token.isName() && (!p.modeUntold || p.token.kind != tokenString) {
		p.unexpected()
		return ""
	}
	name := p.display(p.unquote(p.advance()))
	if name == "" {
		p.fail("a name is empty")
	}
	return name
}

// objectName reads the name of a table or database.
func (p *parser) objectName() string {
	if p.charsetProblem != nil && !isASCII(p.token.text) {
		p.statement.garbledNames = true
	}
	return p.name()
}

func (p *parser) tableID() schemas.TableID {
	p.accept(".") // MariaDB reads .t as t.
	id := schemas.TableID{Database: p.statement.database, Name: p.objectName()}
	if p.token.is(".") && !p.peek().is("*") {
		p.advance()
		id = schemas.TableID{Database: id.Name, Name: p.objectName()}
	}
	return id
}

// subject reads the name of a table that the statement changes, and lists it.
func (p *parser) subject() schemas.TableID {
	id := p.tableID()
	if id.Name != "" {
		p.statement.Tables = append(p.statement.Tables, id)
	}
	return id
}

// integer reads a length or scale. The server drops a fraction, as in VARCHAR(10.5).
func (p *parser) integer() int {
	whole, _, _ := strings.Cut(p.token.text, ".")
	n, err := strconv.ParseUint(whole, 10, 32)
	if p.token.kind != tokenNumber || err != nil {
		p.unexpected()
		return 0
	}
	p.advance()
	return int(min(n, 1<<31-1))
}
