package config

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestTableFilter(t *testing.T) {
	for _, c := range []struct{ assignment, captured, left string }{
		{"table.ignore.builtin=true", "shop.a mysql2.a", "mysql.user SYS.x information_schema.x performance_schema.x"},
		{"table.ignore.builtin=false", "shop.a mysql.user", ""},
		{"database.include.list=shop", "shop.a SHOP.a", "shop2.a myshop.a"},
		{"database.exclude.list=tmp_.*, hr", "shop.a hr2.a", "tmp_1.a hr.a"},
		{"table.include.list=shop.a|shop.b", "shop.a shop.b", "shop.ab myshop.b"},
		{`table.include.list=shop\.t\d{1\,2},,shop\.a\,b`, "shop.t1 shop.t12 shop.a,b", "shop.t123 shop.t١ shop.a"},
		{`table.include.list=shop\.(?!_).*`, "shop.a", "shop._a_gho"},
		{`table.include.list=\Qshop.a[\E\_\w++`, "shop.a[_b", "shop.a[_é"},
		{`table.exclude.list=^shop\.订单$`, "shop.订", "shop.订单"},
	} {
		filter := mustParse(t, nil, c.assignment).Filter
		for want, names := range map[bool]string{true: c.captured, false: c.left} {
			for name := range strings.FieldsSeq(names) {
				if db, table, _ := strings.Cut(name, "."); filter.Table(db, table) != want {
					t.Errorf("%s: captured(%s) is not %v", c.assignment, name, want)
				}
			}
		}
	}
}

func TestColumnFilter(t *testing.T) {
	filter := mustParse(t, nil, `column.exclude.list=.*\.secret`).Filter
	if filter.Column("shop", "a", "Secret") || !filter.Column("shop", "a", "secret2") {
		t.Error("the exclude list is not applied to db.table.column")
	}
	filter = mustParse(t, nil, "column.include.list=shop.a.id").Filter
	if !filter.Column("shop", "a", "id") || filter.Column("shop", "b", "id") {
		t.Error("the include list is not applied to db.table.column")
	}
}

func TestOtherDialectsAreRefused(t *testing.T) {
	for _, list := range []string{`t\d{1,2}`, `(?P<n>a)`, `\p{InGreek}`, `a\y`, `a)|(b`, `a\`, `*`} {
		_, err := ParseConnector(with(leastConnector, "table.include.list="+list), nil)
		wantProblem(t, err, "table.include.list", "regular expression")
	}
}

func TestTimeoutIsNotSilent(t *testing.T) {
	usual := matchTimeout
	t.Cleanup(func() { matchTimeout = usual })
	matchTimeout = time.Millisecond
	filter := mustParse(t, nil, `table.exclude.list=shop\.(a|aa|a.?)+(?=b)\1c`).Filter
	if filter.Table("shop", strings.Repeat("a", 62)+"!c") {
		t.Error("a guess captures the table")
	}
	if err := filter.Err(); err == nil || !strings.Contains(err.Error(), "table.exclude.list") {
		t.Errorf("the failure is %v", err)
	}
}

func TestLiteralMatchesOnlyItself(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("aAEQ1华é .,\\$^*+?()[]{}|:&-\n")
	name := func() string {
		runes := make([]rune, 1+random.IntN(3))
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(runes)
	}
	for range 500 {
		literal := name()
		filter := mustParse(t, nil, "database.include.list="+Literal(literal)).Filter
		for _, other := range []string{literal, strings.ToUpper(literal), literal + "\n", name(), name()} {
			if filter.Database(other) != (other == literal) {
				t.Fatalf("%q is wrong about %q", literal, other)
			}
		}
	}
}

func TestSpelledOutNamesMatchAsExpressions(t *testing.T) {
	names, err := parseNames("list", `shop.orders,shop\.Items,a.b.,x\d,y|zz`)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]int{
		"SHOP.ORDERS": 0, "shop_orders": 0, "shop.items": 1, "a.b华": 2, "x7": 3, "y": 4,
		"shop_items": -1, "myshop.orders": -1, "rs": -1, "": -1, "xd": -1,
	} {
		if have, err := names.index(name); have != want || err != nil {
			t.Errorf("%q is matched by expression %d, want %d (%v)", name, have, want, err)
		}
	}
}
