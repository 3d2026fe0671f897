package snapshotread_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/test/stack"
)

// keyType is a column's type, with values of it between bars.
type keyType struct{ sql, values string }

const words = `''|' '|'a'|'A'|'a '|'a\t'|'a\0'|'a b'|'ab'|'Basil'|'_misc'|'7'|'é'|'Épazote'|'e'|'ß'|'ss'|'st'|'c'|'ch'|'cz'|'h'|'i'|'å'|'aa'|'z'|''''|'\\'|'%'`

func keyTypes(db *stack.MySQL) []keyType {
	types := []keyType{
		{"TINYINT", "-128|-1|0|1|127"},
		{"MEDIUMINT", "-8388608|-1|0|8388607"},
		{"INT UNSIGNED ZEROFILL", "0|7|2147483648|4294967295"},
		{"BIGINT", "-9223372036854775808|-9223372036854775807|0|9007199254740993|9007199254740992|9223372036854775807"},
		{"BIGINT UNSIGNED", "0|1|9223372036854775807|9223372036854775808|18446744073709551614|18446744073709551615"},
		{"BIT(1)", "0|1"},
		{"BIT(8)", "0|1|48|49|200|255"},
		{"BIT(64)", "0|49|9223372036854775808|18446744073709551614|18446744073709551615"},
		{"DECIMAL(18,4)", "-99999999999999.9999|-0.0001|0|0.0001|99999999999999.9998|99999999999999.9999"},
		{"DECIMAL(65,30)", "-1.000000000000000000000000000001|-1|-0.5|0|1|1.000000000000000000000000000001|12345678901234567890123456789012345"},
		{"FLOAT", "-3.4e38|-1.1|0|1.4e-45|0.1|1.1|1.1000001|16777216|3.4e38"},
		{"FLOAT(7,2)", "-1.1|0|0.1|0.11|1.1|99999.99"},
		{"DOUBLE", "-1e308|-0.1|0|4.9e-324|0.1|0.10000000000000002|1e308"},
		{"YEAR", "0|1901|1999|2000|2069|2155"},
		{"DATE", "'0000-00-00'|'0001-01-01'|'2020-00-00'|'2020-02-00'|'2020-02-29'|'2020-02-31'|'2020-03-01'|'9999-12-31'"},
		{"DATETIME(6)", "'0000-00-00'|'0001-01-01'|'2020-00-07'|'2020-02-31 01:02:03'|'2020-03-02'|'2020-03-02 00:00:00.000001'|'9999-12-31 23:59:59.999999'"},
		{"TIMESTAMP(3)", "0|'1970-01-01 05:30:01'|'2020-10-25 02:30:00'|'2020-10-25 02:30:00.001'|'2038-01-19 03:14:07.999'"},
		{"TIME(6)", "'-838:59:59'|'-10:00:00'|'-09:00:00'|'-00:00:00.000001'|0|'00:00:00.5'|'99:00:00'|'100:00:00'|'838:59:59'"},
		{"ENUM('small','medium','large','2','1','')", "'none of them'|1|2|3|4|5|6"},
		{"SET('z','y','x','1')", "0|1|2|3|4|8|15"},
		{"BINARY(3)", "x''|x'0001'|x'20'|x'61'|x'6120'|x'80'|x'FFFFFF'"},
		{"VARBINARY(3)", "x''|x'00'|x'0000'|x'20'|x'61'|x'6100'|x'6120'|x'80'|x'FFFFFF'"},
	}
	collations := []string{"utf8mb4_general_ci", "utf8mb4_bin", "utf8mb4_czech_ci", "utf8mb3_danish_ci", "latin1_swedish_ci", "latin1_german2_ci", "utf16_unicode_ci", "gbk_chinese_ci"}
	if db.IsMariaDB() {
		collations = append(collations, "utf8mb4_uca1400_ai_ci")
		types = append(types,
			keyType{"VARCHAR(9) COLLATE utf8mb4_nopad_bin", words},
			keyType{"UUID", "'00000000-0000-0000-0000-000000000000'|'00000001-0000-1000-8000-000000000002'|'00000002-0000-1000-8000-000000000001'|" +
				"'00000003-0000-7000-8000-000000000000'|'f0000000-0000-4000-9000-000000000000'|'ffffffff-ffff-ffff-ffff-ffffffffffff'"},
			keyType{"INET4", "'0.0.0.0'|'9.0.0.0'|'10.0.0.1'|'255.255.255.255'"},
			keyType{"INET6", "'::'|'::1'|'::ffff:1.2.3.4'|'9::'|'10::'|'fe80::1'"})
	} else {
		collations = append(collations, "utf8mb4_0900_ai_ci", "utf8mb4_0900_bin", "utf8mb4_cs_0900_as_cs")
	}
	for _, collation := range collations {
		types = append(types, keyType{"VARCHAR(9) COLLATE " + collation, words}, keyType{"CHAR(9) COLLATE " + collation, words})
	}
	return types
}

// createKeyed makes the table t with a key of these types, and returns its rows' numbers in the key's order.
func (l *lab) createKeyed(random *rand.Rand, descending []bool, types ...keyType) []int64 {
	l.t.Helper()
	var columns, key, rows []string
	for i, k := range types {
		columns = append(columns, fmt.Sprintf("k%d %s NOT NULL", i, k.sql))
		if key = append(key, fmt.Sprint("k", i)); descending[i] {
			key[i] += " DESC"
		}
	}
	for n := range 40 {
		row := fmt.Sprint(n)
		for i, k := range types {
			values, at := strings.Split(k.values, "|"), n
			if i > 0 {
				at = random.IntN(len(values))
			}
			row += "," + values[at%len(values)]
		}
		rows = append(rows, "("+row+")")
	}
	l.exec("DROP TABLE IF EXISTS t; CREATE TABLE t (n INT, %s, PRIMARY KEY (%s))", strings.Join(columns, ","), strings.Join(key, ","))
	l.exec("INSERT IGNORE INTO t VALUES %s", strings.Join(rows, ","))
	return l.numbers("SELECT n FROM t FORCE INDEX (PRIMARY) ORDER BY %s", strings.Join(key, ","))
}

// checkKey reads t a row at a time, compares all pairs of its keys, and reads on from some of them.
func (l *lab) checkKey(random *rand.Rand, single, parallel *snapshot.Reader, want []int64) {
	l.t.Helper()
	target := l.target("t")
	pass := l.open(single, target)
	var order snapshot.Order
	stack.Check(l.t, json.Unmarshal(stack.Must(json.Marshal(pass.Order(0)))(l.t), &order))
	if pass.Whole(0) || !order.Equal(pass.Order(0)) {
		l.t.Fatalf("whole: %v; stored order %+v of %+v", pass.Whole(0), order, pass.Order(0))
	}
	var got []int64
	var keys []snapshot.Key
	for block, err := range pass.Read(l.t.Context(), nil) {
		stack.Check(l.t, err)
		if got = append(got, l.firsts(block, target.Table)...); block.Rows > 0 {
			keys = append(keys, block.Through)
		}
		if len(got) > len(want) {
			break
		}
	}
	if !slices.Equal(got, want) {
		l.t.Fatalf("read %v, want %v", got, want)
	}
	for at, bound := range keys {
		for i, below := range stack.Must(single.AtOrBelow(l.t.Context(), order, keys, bound))(l.t) {
			if below != (i <= at) {
				l.t.Fatalf("key %d (%q) at or below key %d (%q): %v", i, keys[i], at, bound, below)
			}
		}
	}
	for _, done := range []int{0, 1 + random.IntN(len(keys))} {
		if done > 0 {
			target.After = keys[done-1]
		}
		if got := l.read(parallel, target); !slices.Equal(got, want[done:]) {
			l.t.Fatalf("after %d rows, read %v, want %v", done, got, want[done:])
		}
	}
}

func TestEveryKindOfKeyIsReadOnceAndInOrder(t *testing.T) {
	l := newLab(t, shared)
	random := rand.New(rand.NewPCG(5, 55))
	single, parallel := l.reader(snapshot.Options{RangeRows: 1}), l.reader(snapshot.Options{Threads: 3, RangeRows: 2})
	types := keyTypes(shared)
	for _, first := range types {
		composite := []keyType{first, types[random.IntN(len(types))], types[random.IntN(len(types))]}
		for _, key := range [][]keyType{{first}, composite} {
			descending := make([]bool, len(key))
			var name []string
			for i, k := range key {
				descending[i] = len(key) > 1 && random.IntN(4) == 0
				name = append(name, fmt.Sprint(k.sql, descending[i]))
			}
			t.Run(strings.Join(name, ","), func(t *testing.T) {
				sub := *l
				sub.t = t
				sub.checkKey(random, single, parallel, sub.createKeyed(random, descending, key...))
			})
		}
	}
}

func TestARangeCostsOnlyItsOwnRows(t *testing.T) {
	const rows = 3000
	l := newLab(t, shared)
	single, parallel := l.reader(snapshot.Options{RangeRows: 100}), l.reader(snapshot.Options{Threads: 2, RangeRows: 100})
	for _, key := range [][2]string{
		{"BIGINT", "1"}, {"BIGINT", "i*i*i"}, {"BIT(8)", "i%3"}, {"ENUM('c','b','a')", "1+i%3"}, {"SET('c','b')", "i%4"}, {"YEAR", "2000+i%3"},
		{"VARCHAR(40) CHARSET latin1", "i%3"}, {"CHAR(40)", "i*7"}, {"VARBINARY(9)", "i%3"}, {"FLOAT", "i%3/7"}, {"DECIMAL(30,2)", "i%3/7"},
		{"DATE", "20200200+i%3"}, {"DATETIME", "i%2*20200231"}, {"TIMESTAMP", "i%2*20200202"}, {"TIME", "i%3"},
	} {
		l.exec("DROP TABLE IF EXISTS t; CREATE TABLE t (n INT, k %s NOT NULL, filler INT, PRIMARY KEY (k,n), KEY (filler))", key[0])
		l.fill("t", rows, "i,"+key[1]+",0")
		l.exec("ANALYZE TABLE t") // Until its statistics catch up, the server takes the table for empty, and may scan it.
		target := l.target("t")
		for scans, r := range []*snapshot.Reader{single, parallel} {
			pass := l.open(r, target)
			before := l.status("Handler_read_next") + l.status("Handler_read_rnd_next")
			got := l.drain(pass, target)
			steps := l.status("Handler_read_next") + l.status("Handler_read_rnd_next") - before
			if len(got) != rows || steps > int64(scans+1)*rows+rows/2 {
				t.Errorf("%s with %d threads: %d rows of %d took %d steps", key, scans+1, len(got), rows, steps)
			}
		}
	}
}

func TestStaleStatisticsDoNotHaveEachRangeScannedFromTheStart(t *testing.T) {
	const rows = 40_000
	l := newLab(t, shared)
	l.exec("CREATE TABLE t (n INT PRIMARY KEY) STATS_AUTO_RECALC=0")
	l.fill("t", rows, "i")
	l.exec("FLUSH TABLES t") // which leaves only the stored statistics, of an empty table
	target := l.target("t")
	for threads, scans := range map[int]int64{1: 5, 2: 12} {
		pass := l.open(l.reader(snapshot.Options{Threads: threads, RangeRows: 2000}), target)
		before := l.status("Handler_read_next")
		got := l.drain(pass, target)
		if steps := l.status("Handler_read_next") - before; !slices.Equal(got, sequence(1, rows)) || steps > scans*rows {
			t.Errorf("with %d threads, %d rows of %d took %d steps", threads, len(got), rows, steps)
		}
	}
}

func TestTheIndexDecidesWhetherATableIsReadWhole(t *testing.T) {
	l := newLab(t, shared)
	r := l.reader(snapshot.Options{Threads: 2, RangeRows: 2})
	type layout struct {
		definition string
		surrogate  []string
		whole      bool
	}
	layouts := []layout{
		{"(n INT, k INT)", nil, true},
		{"(n INT, k INT UNIQUE)", nil, true},
		{"(n INT UNIQUE, k INT NOT NULL UNIQUE)", nil, false},
		{"(n INT, k TEXT, PRIMARY KEY (k(5)))", nil, true},
		{"(n INT PRIMARY KEY, k INT) ENGINE=MyISAM", nil, true},
		{"(n INT PRIMARY KEY, k INT) ENGINE=MEMORY", nil, true},
		{"(n INT PRIMARY KEY, k INT) PARTITION BY HASH (n) PARTITIONS 3", nil, false},
		{"(n INT, k SET('a','b','c','d','e','f','g','h','i','j','k','l','m') PRIMARY KEY)", nil, true},
		{"(n INT PRIMARY KEY, k INT NOT NULL UNIQUE)", []string{"K"}, false},
		{"(n INT PRIMARY KEY, k INT NOT NULL, KEY (k))", []string{"k"}, true},
	}
	if shared.IsMariaDB() {
		l.exec("SET GLOBAL system_versioning_asof='2001-01-01'")
		defer l.exec("SET GLOBAL system_versioning_asof=DEFAULT")
		layouts = append(layouts,
			layout{"(n INT, k CHAR(9) COLLATE utf8mb4_nopad_bin PRIMARY KEY)", nil, true},
			layout{"(n INT, k TEXT NOT NULL UNIQUE)", nil, true},
			layout{"(n INT PRIMARY KEY, k INT) ENGINE=Aria", nil, true},
			layout{"(n INT PRIMARY KEY, k INT) WITH SYSTEM VERSIONING", nil, false},
			layout{"(n INT PRIMARY KEY, k INT, s TIMESTAMP(6) AS ROW START, e TIMESTAMP(6) AS ROW END, PERIOD FOR SYSTEM_TIME(s,e)) WITH SYSTEM VERSIONING", nil, false})
	} else {
		layouts = append(layouts, layout{"(n INT PRIMARY KEY, k INT NOT NULL, UNIQUE (k) INVISIBLE)", []string{"k"}, false})
	}
	for _, c := range layouts {
		l.exec("DROP TABLE IF EXISTS t; CREATE TABLE t %s", c.definition)
		l.fill("t (n,k)", 9, "i,i")
		l.exec("UPDATE t SET k=20 WHERE n=3")
		target := l.target("t")
		target.Key = c.surrogate
		pass := l.open(r, target)
		whole, got := pass.Whole(0), l.drain(pass, target)
		if slices.Sort(got); whole != c.whole || !slices.Equal(got, sequence(1, 9)) {
			t.Errorf("%s: whole is %v; read %v", c.definition, whole, got)
		}
	}
}
