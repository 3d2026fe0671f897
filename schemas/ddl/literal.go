package ddl

import (
	"math/big"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// nowWording is how the schema-change topic words a default of CURRENT_TIMESTAMP.
const nowWording = "1970-01-01 00:00:00"

type literalKind uint8

const (
	noLiteral literalKind = iota
	quotedLiteral
	hexLiteral
	bitsLiteral
	otherLiteral
)

// literal is a constant in a DEFAULT clause or in a list of labels.
// Its zero value stands for NULL and for an expression.
type literal struct {
	kind literalKind
	// text is the digits of a hexadecimal or bit literal, or a string in its own character set.
	text    string
	charset string
	// via is the character set that a string without an introducer passes through.
	via string
	// wording is the literal as the schema-change topic gives a default.
	wording string
}

func (p *parser) defaultValue() literal {
	switch {
	case p.at("(", "NULL"):
		p.skip()
		return literal{}
	case p.acceptNow():
		return literal{kind: otherLiteral, wording: nowWording}
	case p.at("TRUE", "FALSE"):
		return literal{kind: otherLiteral, wording: p.display(p.advance().text)}
	case p.at("+", "-"), p.token.kind == tokenNumber:
		return p.number()
	case p.at("DATE", "TIME", "TIMESTAMP") && p.peek().kind == tokenString:
		prefix := p.advance().text + singleQuoted(p.token)
		value := p.stringLiteral()
		value.wording = p.display(prefix)
		return value
	case p.mariaDB && (p.at("@", "{") || p.token.isName() && !p.atIntroducer()):
		p.bareExpression()
		return literal{}
	case p.mariaDB:
		return p.mariaDBString()
	}
	return p.stringLiteral()
}

// mariaDBString words a default as Debezium's parser for MariaDB does: with its introducer,
// and not at all if it is hexadecimal.
func (p *parser) mariaDBString() literal {
	first := p.token
	value := p.stringLiteral()
	switch {
	case value.kind == hexLiteral:
		return literal{}
	case value.kind == quotedLiteral && first.kind == tokenWord:
		value.wording = p.display(first.text) + "'" + value.wording + "'"
	}
	return value
}

func (p *parser) acceptNow() bool {
	if !p.acceptAny("CURRENT_TIMESTAMP", "NOW", "LOCALTIME", "LOCALTIMESTAMP") {
		return false
	}
	if p.at("(") {
		p.skip()
	}
	return true
}

func (p *parser) number() literal {
	var sign string
	if p.at("+", "-") {
		sign = p.advance().text
	}
	if p.token.kind != tokenNumber {
		p.unexpected()
	}
	return literal{kind: otherLiteral, wording: strings.Clone(sign + p.advance().text)}
}

func (p *parser) atIntroducer() bool {
	name, marked := strings.CutPrefix(p.token.text, "_")
	return marked && p.token.kind == tokenWord && schemas.MaxCharBytes(charset(name).name()) > 0
}

// comment reads a comment's text, and words it as the schema-change topic does.
func (p *parser) comment() string {
	p.accept("=")
	return p.stringLiteral().wording
}

// stringLiteral reads quoted, hexadecimal or bit text, after an optional introducer such as _latin1.
func (p *parser) stringLiteral() literal {
	value := literal{kind: quotedLiteral, charset: p.clientCharset, via: p.connectionCharset}
	if p.binaryClient {
		value.charset = p.connectionCharset
	}
	if p.atIntroducer() {
		value.charset, value.via = p.knownCharset(p.unquote(p.advance())[1:]).name(), ""
	}
	if p.token.kind == tokenHex || p.token.kind == tokenBits {
		value.kind = hexLiteral
		if p.token.kind == tokenBits {
			value.kind = bitsLiteral
		}
		// Debezium cuts off the last character as if it were a quote, even in 0x1F and 0b101.
		value.wording = p.display(p.token.text[2:max(2, len(p.token.text)-1)])
		value.text = p.display(p.advance().digits())
		return value
	}
	if p.token.kind != tokenString {
		p.unexpected()
		return literal{}
	}
	var text, written strings.Builder
	for p.token.kind == tokenString { // Adjacent strings are one.
		written.WriteString(singleQuoted(p.token))
		text.WriteString(p.unquote(p.advance()))
	}
	value.text, value.wording = text.String(), p.display(written.String())
	if inner, plain := strings.CutPrefix(value.wording, "'"); plain {
		value.wording = strings.TrimSuffix(inner, "'")
	}
	return value
}

// bytes returns what a string, hexadecimal or bit literal holds.
func (v literal) bytes() string {
	base, bitsPerDigit := 16, 4
	if v.kind == bitsLiteral {
		base, bitsPerDigit = 2, 1
	} else if v.kind != hexLiteral {
		return v.text
	}
	n, ok := new(big.Int).SetString("0"+v.text, base)
	if !ok {
		return ""
	}
	return string(n.FillBytes(make([]byte, (len(v.text)*bitsPerDigit+7)/8)))
}

// declared is the literal as a column's default.
func (v literal) declared() *string {
	if v.kind == noLiteral {
		return nil
	}
	return &v.wording
}
