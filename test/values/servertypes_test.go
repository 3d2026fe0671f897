package values_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

// sampler has letters of many scripts. The low or high byte of some is that of a space in UTF-16.
const sampler = "ab \x00\\~¥‾äéłőšğāЖїλאبაԱก€†Ġ\u2020上海ｱ丂한😀"

// addCharsets adds text and labels in each of the server's character sets.
func (l *lab) addCharsets(add func(family string, c ...column)) {
	for _, charset := range l.charsets() {
		held := l.query(fmt.Sprintf("SELECT CONVERT(CONVERT(%s USING %s) USING utf8mb4)", quote(sampler), charset))[0][0]
		alphabet := []rune(strings.ReplaceAll(held, "?", ""))
		label := "x" + string(alphabet[len(alphabet)-1])
		if len(label) > 4 { // the server's dictionary cannot hold an emoji
			label = "x上"
		}
		add("charsets", textOf(alphabet, schemas.Char, "CHAR", 70, charset), textOf(alphabet, schemas.VarChar, "VARCHAR", 9, charset),
			textOf(alphabet, schemas.Text, "TEXT", 0, charset), enum(charset, "a", label), set(charset, label, "b"))
	}
}

// addOwnTypes adds the types that only some servers have.
func (l *lab) addOwnTypes(add func(family string, c ...column)) {
	if !l.server.IsMariaDB() {
		add("json", document())
		if l.server.Version == stack.MySQL9 {
			add("vector", vector(1), vector(300))
		}
		return
	}
	add("identifiers", uuid(), inet4(), inet6())
	add("json", column{
		schemas.Column{Type: schemas.Text, Charset: "utf8mb4"}, "JSON", []string{`'{"b":  1, "a": "🌵"}'`},
		func(r *rand.Rand) string { return fmt.Sprintf("JSON_ARRAY(%d)", r.Int()) },
	})
	add("compressed", compressedColumns()...)
}

func vector(dimensions int) column {
	return column{schemas.Column{Type: schemas.Vector}, fmt.Sprintf("VECTOR(%d)", dimensions), nil, func(r *rand.Rand) string {
		var stored []byte
		for range 1 + r.IntN(dimensions) {
			stored = binary.LittleEndian.AppendUint32(stored, math.Float32bits(r.Float32()))
		}
		return fmt.Sprintf("x'%x'", stored)
	}}
}

func compressedColumns() []column {
	columns := []column{
		text(schemas.VarChar, "VARCHAR", 254, "latin1"), text(schemas.VarChar, "VARCHAR", 255, "latin1"), text(schemas.VarChar, "VARCHAR", 100, "utf8mb4"),
		text(schemas.Text, "TINYTEXT", 0, "utf8mb4"), text(schemas.Text, "TEXT", 0, "latin1"), text(schemas.Text, "LONGTEXT", 0, "utf8mb4"),
		octets(schemas.VarBinary, "VARBINARY", 300), octets(schemas.Blob, "MEDIUMBLOB", 0),
	}
	for i := range columns {
		c := &columns[i]
		c.Compressed, c.sql = true, strings.Join(slices.Insert(strings.Fields(c.sql), 1, "COMPRESSED"), " ")
	}
	return columns
}

// uuid has values of every version and variant that the server takes.
func uuid() column {
	edges := []string{"'00000000-0000-0000-0000-000000000000'", "'ffffffff-ffff-ffff-ffff-ffffffffffff'", "'01020304-0506-1708-890a-202020202020'"}
	return column{schemas.Column{Type: schemas.UUID}, "UUID", edges, func(r *rand.Rand) string {
		return fmt.Sprintf("'%012x%x%03x%016x'", r.Uint64()>>16, r.IntN(8), r.IntN(1<<12), r.Uint64()<<r.IntN(40))
	}}
}

func inet4() column {
	return column{schemas.Column{Type: schemas.Inet4}, "INET4", []string{"'0.0.0.0'", "'255.255.255.255'", "'32.32.32.32'"}, func(r *rand.Rand) string {
		return fmt.Sprintf("x'%08x'", r.Uint32()<<r.IntN(32))
	}}
}

func inet6() column {
	edges := []string{"'::'", "'::1'", "'1::'", "'::1.2.3.4'", "'::ffff:1.2.3.4'", "'::ffff:0.0.0.0'", "'::fffe:1.2.3.4'", "'1:0:2:3:4:5:6:7'"}
	return column{schemas.Column{Type: schemas.Inet6}, "INET6", edges, func(r *rand.Rand) string {
		groups := ""
		for range 8 {
			groups += pick(r, []string{"0000", "0000", "0000", "ffff", "0a00", "00b1"})
		}
		return "x'" + groups + "'"
	}}
}
