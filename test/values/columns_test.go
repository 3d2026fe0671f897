package values_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// column is a type, as SQL and as a definition, with SQL expressions for values of it.
type column struct {
	schemas.Column
	sql    string
	edges  []string
	random func(*rand.Rand) string
}

func nullable(c column) column {
	c.Nullable = true
	return c
}

func pick[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }

func quote(text string) string { return fmt.Sprintf("_utf8mb4 x'%x'", text) }

// catalogue lists a server's types by family, with every size that changes how one is stored.
func (l *lab) catalogue() map[string][]column {
	families := map[string][]column{
		"float": {float(schemas.Float, "FLOAT"), float(schemas.Float, "FLOAT(9,3)"), float(schemas.Double, "DOUBLE")},
		"date":  {year(), date()},
		"space": {spatial(schemas.Point), spatial(schemas.Geometry)},
	}
	add := func(family string, c ...column) { families[family] = append(families[family], c...) }
	for _, typ := range []schemas.Type{schemas.TinyInt, schemas.SmallInt, schemas.MediumInt, schemas.Int, schemas.BigInt} {
		add("integer", integer(typ, false), integer(typ, true))
	}
	for n := 1; n <= 64; n++ {
		add("bit", bit(n))
	}
	for scale := range 7 {
		add("time", duration(scale), dateTime(scale), timestamp(scale))
	}
	for precision := 1; precision <= 65; precision++ {
		for scale := range min(precision, 30) + 1 {
			add("decimal", decimal(precision, scale))
		}
	}
	for _, charset := range []string{"utf8mb4", "utf8mb3", "latin1", "ascii"} {
		for _, n := range []int{0, 1, 63, 64, 85, 86, 128, 192, 255} {
			add("text", text(schemas.Char, "CHAR", n, charset), text(schemas.VarChar, "VARCHAR", n, charset))
		}
		add("labels", enum(charset, "a", "", "b,c", "'", `\`), set(charset, "", "a", "b"))
	}
	for _, size := range []string{"TINY", "", "MEDIUM", "LONG"} {
		add("text", text(schemas.Text, size+"TEXT", 0, "utf8mb4"), text(schemas.Text, size+"TEXT", 0, "latin1"))
		add("bytes", octets(schemas.Blob, size+"BLOB", 0))
	}
	for _, n := range []int{0, 1, 16, 255} {
		add("bytes", octets(schemas.Binary, "BINARY", n), octets(schemas.VarBinary, "VARBINARY", n+1))
	}
	add("labels", enum("latin1", "crème", "€"), enum("utf8mb4", "🌵", "上海"), set("latin1", "é", "œ"))
	add("labels", enum("ascii", numbered(255)...), enum("ascii", numbered(256)...), enum("ascii", numbered(300)...))
	for _, n := range []int{1, 8, 9, 16, 17, 24, 25, 32, 33, 64} {
		add("labels", set("utf8mb4", numbered(n)...))
	}
	add("labels", enum("binary", "a", "é "), set("binary", "é", "b"))
	l.addCharsets(add)
	l.addOwnTypes(add)
	return families
}

func integer(typ schemas.Type, unsigned bool) column {
	c := column{Column: schemas.Column{Type: typ, Unsigned: unsigned}, sql: string(typ)}
	if unsigned {
		c.sql += " UNSIGNED"
	}
	c.edges = []string{"0", "1", "-1", "128", "32768", "8388608", "2147483648", "9223372036854775808", "18446744073709551615", "-9223372036854775808"}
	c.random = func(r *rand.Rand) string { return fmt.Sprint(int64(r.Uint64()) >> r.IntN(64)) }
	return c
}

func bit(n int) column {
	return column{
		schemas.Column{Type: schemas.Bit, Length: n}, fmt.Sprintf("BIT(%d)", n),
		[]string{"0", "1", fmt.Sprint(uint64(1) << (n - 1)), "~0"},
		func(r *rand.Rand) string { return fmt.Sprint(r.Uint64() >> (64 - n)) },
	}
}

func float(typ schemas.Type, sql string) column {
	edges := []string{"0", "-0e0", "1.1", "1.4e-45", "3.4028234e38", "4.9e-324", "-1.7976931348623157e308"}
	return column{schemas.Column{Type: typ}, sql, edges, randomDouble}
}

func randomDouble(r *rand.Rand) string {
	spread := pick(r, []int{10, 120, 1000})
	return fmt.Sprintf("%.16e", math.Ldexp(r.Float64()-0.5, r.IntN(2*spread)-spread))
}

func decimal(precision, scale int) column {
	nines := strings.Repeat("9", precision-scale) + "." + strings.Repeat("9", scale)
	edges := []string{"0", nines, "-" + nines}
	for _, unscaled := range []int{1, -1, 127, 128, -128, -129} {
		edges = append(edges, fmt.Sprintf("'%de-%d'", unscaled, scale))
	}
	return column{
		schemas.Column{Type: schemas.Decimal, Length: precision, Scale: scale}, fmt.Sprintf("DECIMAL(%d,%d)", precision, scale), edges,
		func(r *rand.Rand) string { return randomDecimal(r, precision-scale, scale) },
	}
}

func randomDecimal(r *rand.Rand, whole, scale int) string {
	digits := []rune("0000123456789")
	return pick(r, []string{"0", "-0"}) + randomText(r, digits, r.IntN(whole+1)) + "." + randomText(r, digits, scale)
}

func randomText(r *rand.Rand, alphabet []rune, length int) string {
	text := make([]rune, length)
	for i := range text {
		text[i] = pick(r, alphabet)
	}
	return string(text)
}

var alphabets = map[string][]rune{
	"ascii":   []rune("ab \x00\n\x1f\x7f\"\\'"),
	"latin1":  []rune("ab \x00é€Ÿ\u0081\u009dÃ©ÿ"),
	"utf8mb3": []rune("ab \x00é上\uffff"),
	"utf8mb4": []rune("abc \x00\b\f\r\t\n\x1f\"\\/é上\u2028\ufffd🌵\U0010ffff"),
}

func sized(sql string, typ schemas.Type, length int) string {
	if typ == schemas.Text || typ == schemas.Blob {
		return sql
	}
	return fmt.Sprintf("%s(%d)", sql, length)
}

func text(typ schemas.Type, sql string, length int, charset string) column {
	return textOf(alphabets[charset], typ, sql, length, charset)
}

func textOf(alphabet []rune, typ schemas.Type, sql string, length int, charset string) column {
	widest := fmt.Sprintf("REPEAT(%s, 70000)", quote(string(alphabet[len(alphabet)-1])))
	return column{
		schemas.Column{Type: typ, Length: length, Charset: charset}, sized(sql, typ, length) + " CHARSET " + charset,
		[]string{"''", "' a  '", quote(string(alphabet)), widest},
		func(r *rand.Rand) string { return quote(randomText(r, alphabet, r.IntN(1<<r.IntN(10)))) },
	}
}

func octets(typ schemas.Type, sql string, length int) column {
	edges := []string{"''", "x'00'", "x'FF0000'", "x'612020'", "REPEAT(x'FE', 70000)"}
	return column{schemas.Column{Type: typ, Length: length}, sized(sql, typ, length), edges, randomBytes}
}

func randomBytes(r *rand.Rand) string {
	return "x'" + randomText(r, []rune("0002789EF"), 2*r.IntN(1<<r.IntN(10))) + "'"
}

func numbered(n int) []string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = fmt.Sprint(n - i)
	}
	return labels
}

func labeled(typ schemas.Type, charset string, labels []string) column {
	escape := strings.NewReplacer(`\`, `\\`, `'`, `''`)
	var quoted []string
	for _, label := range labels {
		quoted = append(quoted, "'"+escape.Replace(label)+"'")
	}
	return column{
		Column: schemas.Column{Type: typ, Charset: charset, Labels: labels},
		sql:    fmt.Sprintf("%s(%s) CHARSET %s", typ, strings.Join(quoted, ","), charset),
	}
}

func enum(charset string, labels ...string) column {
	c := labeled(schemas.Enum, charset, labels)
	c.edges = []string{"'no such label'", "1", "2", fmt.Sprint(len(labels))}
	c.random = func(r *rand.Rand) string { return fmt.Sprint(1 + r.IntN(len(labels))) }
	return c
}

func set(charset string, labels ...string) column {
	c := labeled(schemas.Set, charset, labels)
	c.edges = []string{"0", "1", "3", fmt.Sprint(uint64(1) << (len(labels) - 1)), "~0"}
	c.random = bit(len(labels)).random
	return c
}

func year() column {
	return column{
		schemas.Column{Type: schemas.Year}, "YEAR", []string{"0", "1901", "2000", "2155"},
		func(r *rand.Rand) string { return fmt.Sprint(1901 + r.IntN(255)) },
	}
}

func randomDate(r *rand.Rand) string {
	return fmt.Sprintf("%04d-%02d-%02d", r.IntN(10000), 1+r.IntN(12), 1+r.IntN(28))
}

func randomClock(r *rand.Rand, hours int) string {
	return fmt.Sprintf("%02d:%02d:%02d.%s", r.IntN(hours), r.IntN(60), r.IntN(60), randomText(r, []rune("0000159"), 6))
}

func date() column {
	return column{
		schemas.Column{Type: schemas.Date}, "DATE",
		[]string{"'0000-00-00'", "'0001-01-01'", "'2020-00-07'", "'2020-07-00'", "'1582-10-10'", "'9999-12-31'"},
		func(r *rand.Rand) string { return "'" + randomDate(r) + "'" },
	}
}

func fractional(typ schemas.Type, scale int, edges []string, random func(*rand.Rand) string) column {
	return column{schemas.Column{Type: typ, Scale: scale}, fmt.Sprintf("%s(%d)", typ, scale), edges, random}
}

func duration(scale int) column {
	edges := []string{"0", "'838:59:59'", "'-838:59:59'", "'-00:00:01'", "'-00:00:01.1'", "'-00:00:00.99'", "'24:00:00'"}
	edges = append(edges, fmt.Sprintf("-1e-%d", scale), fmt.Sprintf("1e-%d", scale), "'-838:59:58.999999'")
	return fractional(schemas.Time, scale, edges, func(r *rand.Rand) string {
		return pick(r, []string{"'", "'-"}) + randomClock(r, pick(r, []int{1, 838})) + "'"
	})
}

func dateTime(scale int) column {
	edges := append(date().edges, "'9999-12-31 23:59:59."+"999999"[:scale]+"'", "'1969-12-31 23:59:59.000001'")
	return fractional(schemas.DateTime, scale, edges, func(r *rand.Rand) string {
		return "'" + randomDate(r) + " " + randomClock(r, 24) + "'"
	})
}

func timestamp(scale int) column {
	edges := []string{"0", "'1970-01-01 00:00:01'", "'2038-01-19 03:14:07." + "999999"[:scale] + "'"}
	return fractional(schemas.Timestamp, scale, edges, func(r *rand.Rand) string {
		return fmt.Sprintf("FROM_UNIXTIME(%d.%06d)", 1+r.IntN(math.MaxInt32-2), r.IntN(1e6))
	})
}

func spatial(typ schemas.Type) column {
	edges := []string{"POINT(0, 0)", "ST_GeomFromText('POINT(1 2)', 4326)"}
	if typ == schemas.Geometry {
		edges = append(edges, "ST_GeomFromText('POLYGON((0 0, 0 1, 1 1, 0 0))')", "ST_GeomFromText('GEOMETRYCOLLECTION(LINESTRING(0 0, 1 1))')")
	}
	return column{
		schemas.Column{Type: typ}, string(typ), edges,
		func(r *rand.Rand) string { return fmt.Sprintf("POINT(%d, %s)", r.Int32(), randomDouble(r)) },
	}
}

func document() column {
	const maxDepth = 100
	edges := []string{
		"'null'", "'true'", "'false'", "'{}'", "'[]'", `'""'`, "'0'", "'-1.5'", `'{"":{"":[]}}'`,
		"'" + strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth) + "'",
		// Beyond 64 KiB a container is large, and holds 32-bit integers inline.
		"JSON_ARRAY(REPEAT('é', 40000), -1, 32768, -2147483648, CAST(4294967295 AS UNSIGNED), 2147483648, TRUE, NULL, JSON_ARRAY(70000))",
		"JSON_OBJECT(REPEAT('k', 65535), 1, 'b', -70000, 'c', JSON_OBJECT('d', REPEAT('x', 3000000)))",
		"JSON_ARRAY(4.9e-324, 1.7976931348623157e308, 2.2250738585072014e-308)",
		"JSON_ARRAY(" + strings.Repeat("9", 65) + ", 1 / 3, 0.00, -0.001, " + strings.Repeat("9", 40) + ".5 * " + strings.Repeat("9", 24) + ".25)",
	}
	return column{schemas.Column{Type: schemas.JSON}, "JSON", edges, func(r *rand.Rand) string {
		return "JSON_EXTRACT(JSON_ARRAY(" + randomJSON(r, 3) + "), '$[0]')"
	}}
}

func randomJSON(r *rand.Rand, depth int) string {
	words := text(schemas.Text, "TEXT", 0, "utf8mb4").random
	if depth == 0 || r.IntN(4) == 0 {
		return pick(r, []string{
			"NULL", "TRUE", "FALSE", words(r), randomDouble(r), randomBytes(r), randomDecimal(r, 30, r.IntN(30)),
			integer(schemas.BigInt, false).random(r), fmt.Sprintf("CAST(%d AS UNSIGNED)", r.Uint64()>>r.IntN(64)),
			"DATE" + date().random(r), "TIME" + duration(6).random(r), "TIMESTAMP" + dateTime(6).random(r),
		})
	}
	function := pick(r, []string{"JSON_ARRAY", "JSON_OBJECT"})
	var arguments []string
	for range r.IntN(6) {
		if function == "JSON_OBJECT" {
			arguments = append(arguments, words(r))
		}
		arguments = append(arguments, randomJSON(r, depth-1))
	}
	return function + "(" + strings.Join(arguments, ", ") + ")"
}
