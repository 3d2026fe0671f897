package ddl

import (
	"encoding/hex"
	"math/big"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// nowWording is how the schema-change topic words a default of CURRENT_TIMESTAMP.
const nowWording = "1970-01-01 00:00:00"

// literal is a constant in a DEFAULT clause or in a list of labels.
// Its zero value stands for NULL and for an expression.
type literal struct {
	kind schemas.DefaultKind
	// text is as in schemas.Default, except that a string is still in its own character set.
	text    string
	charset string
	// wording is the literal as the schema-change topic gives a default.
	wording string
}

func (p *parser) defaultValue() literal {
	switch {
	case p.at("(", "NULL"):
		p.skip()
		return literal{}
	case p.acceptNow():
		return literal{kind: schemas.DefaultNow, wording: nowWording}
	case p.at("TRUE"):
		return literal{kind: schemas.DefaultNumber, text: "1", wording: p.display(p.advance().text)}
	case p.at("FALSE"):
		return literal{kind: schemas.DefaultNumber, text: "0", wording: p.display(p.advance().text)}
	case p.at("+", "-"), p.token.kind == tokenNumber:
		return p.number()
	case p.at("DATE", "TIME", "TIMESTAMP"):
		prefix := p.advance().text + singleQuoted(p.token)
		value := p.stringLiteral()
		value.wording = p.display(prefix)
		return value
	}
	return p.stringLiteral()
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
	text := strings.Clone(sign + p.advance().text)
	return literal{kind: schemas.DefaultNumber, text: text, wording: text}
}

// stringLiteral reads quoted, hexadecimal or bit text, after an optional introducer such as _latin1.
func (p *parser) stringLiteral() literal {
	value := literal{kind: schemas.DefaultString, charset: p.clientCharset}
	if p.token.kind == tokenWord && p.token.text[0] == '_' {
		value.charset = p.knownCharset(p.unquote(p.advance())[1:]).name()
	}
	if p.token.kind == tokenHex || p.token.kind == tokenBits {
		value.kind = schemas.DefaultHex
		if p.token.kind == tokenBits {
			value.kind = schemas.DefaultBits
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
	if v.kind == schemas.DefaultBits {
		base, bitsPerDigit = 2, 1
	} else if v.kind != schemas.DefaultHex {
		return v.text
	}
	n, ok := new(big.Int).SetString("0"+v.text, base)
	if !ok {
		return ""
	}
	return string(n.FillBytes(make([]byte, (len(v.text)*bitsPerDigit+7)/8)))
}

// setDefault gives a column, whose type is settled, a new default.
func setDefault(column *schemas.Column, value literal) {
	column.Default, column.Declared.Default = nil, nil
	if value.kind == "" {
		return
	}
	column.Default = &schemas.Default{Kind: value.kind, Text: value.text}
	column.Declared.Default = &value.wording
	if value.kind != schemas.DefaultString {
		return
	}
	// A binary column takes the bytes as they came, and a text column takes the characters.
	text, decoded := decodeText(value.text, value.charset)
	if !decoded || column.Charset == "" && text != value.text {
		column.Default = &schemas.Default{Kind: schemas.DefaultHex, Text: hex.EncodeToString([]byte(value.text))}
		return
	}
	column.Default.Text = text
}
