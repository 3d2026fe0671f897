package config

import (
	"crypto"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestKeyColumnsFollowTheList(t *testing.T) {
	rules := mustParse(t, nil, `message.key.columns=shop.item:B, a,.*; (.*)\.order:n\d;`).Format.Types.Rules
	for table, want := range map[string][]string{"shop.item": {"b", "a", "n1", "n2"}, "any.order": {"n1", "n2"}, "shop.other": nil} {
		if got, err := rules.Key(table, []string{"a", "n1", "b", "n2"}); err != nil || !slices.Equal(got, want) {
			t.Errorf("the key of %s is %v (%v), want %v", table, got, err, want)
		}
	}
}

func TestNoRuleUndoesAMask(t *testing.T) {
	rules := mustParse(t, nil, "column.mask.hash.v2.sha256.with.salt.a.b=d.t.(hashed|starred)", "column.mask.with.2.chars=d.t.starred",
		"column.truncate.to.10.chars=d.t.*", "column.truncate.to.9.chars=d.t.*", "column.propagate.source.type=.*").Format.Types.Rules
	treatment := func(table, column string) ColumnTreatment {
		treatment, err := rules.Treatment(table, column, "TEXT")
		if err != nil {
			t.Fatal(err)
		}
		return treatment
	}
	if m := treatment("d.t", "hashed").Mask; m == nil || m.Digest != crypto.SHA256 || string(m.Salt) != "a.b" || m.Serialized {
		t.Errorf("the hash is %+v", m)
	}
	if m := treatment("d.t", "starred").Mask; m == nil || m.Asterisks != 2 {
		t.Errorf("the asterisks are %+v", m)
	}
	if got := treatment("d.t", "other"); got.TruncateTo == nil || *got.TruncateTo != 9 || !rules.Conceals("d.t", "other") {
		t.Errorf("the truncation is %+v", got)
	}
	if got := treatment("d.u", "other"); !got.Propagate || rules.Conceals("d.u", "other") {
		t.Errorf("another table's column gets %+v", got)
	}
}

func TestBadColumnRulesAreRefused(t *testing.T) {
	const converter = "c.type=io.debezium.connector.binlog.converters."
	for want, assignments := range map[string][]string{
		"db.table:column":              {"message.key.columns=shop.item"},
		"regular expression":           {"message.key.columns=shop.item:("},
		"not a usable":                 {"column.mask.hash.MD5.with.salt.pepper=("},
		"SHA3-256":                     {"column.mask.hash.v2.MD2.with.salt.pepper=a"},
		"no such property":             {"column.mask.hash.v3.MD5.with.salt.pepper=a"},
		"column.truncate.to.N.chars":   {"column.truncate.to.ten.chars=a"},
		"published whole":              {"column.masks.with.3.chars=a"},
		"from 0 to 65536":              {"column.mask.with.9999999999.chars=a"},
		"com.example.Mine":             {"converters=c", "c.type=com.example.Mine"},
		"c.type is not set":            {"converters=c"},
		"true or false":                {"converters=c", converter + tinyIntConverter, "c.length.checker=maybe"},
		"1970-01-01 00:00:00":          {"converters=c", converter + zeroDateConverter, "c.fallback.datetime=2020-01-01"},
		"c.column.d.t.c.fallback":      {"converters=c", converter + zeroDateConverter, "c.column.d.t.c.fallback=soon"},
		"DATE or DATETIME":             {"converters=c", converter + zeroDateConverter, "c.target.types=DATE,TIME"},
		"none or avro or avro_unicode": {"field.name.adjustment.mode=upper"},
	} {
		_, err := ParseConnector(with(leastConnector, assignments...), nil)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "pepper") {
			t.Errorf("%v gives %v, want %q and no salt", assignments, err, want)
		}
	}
}

func TestOnlyAListedConvertersOptionsAreUsed(t *testing.T) {
	class := "type=io.debezium.connector.mysql.converters." + tinyIntConverter
	c := mustParse(t, nil, "converters=on", "on."+class, "on.selector=a", "on.selectr=a", "off."+class)
	if want := []string{"off.type", "on.selectr"}; !slices.Equal(c.Unused, want) {
		t.Errorf("unused: %v, want %v", c.Unused, want)
	}
}

func TestAMisspeltMaskIsRefusedWithoutItsSalt(t *testing.T) {
	for key := range strings.FieldsSeq(`columns.mask.with.3.chars colum.mask.with.3.chars Column.Mask.With.3.Chars column_mask_with_3_chars
		mask.with.3.chars column.maks.with.3.chars column.trunc.to.3.chars column.turncate.to.3.chars truncate.to.3.chars mask.columns
		database.column.mask.with.3.chars debezium.source.column.truncate.to.3.chars debezium.column.exclude.list
		column.hash.SHA-256.with.salt.pepper COLUMN_MASK_HASH_V2_MD5_WITH_SALT_pepper column.mask.hash.MD5.with.slat.pepper`) {
		_, err := ParseConnector(with(leastConnector, key+"=a.b.c"), nil)
		if err == nil || !strings.Contains(err.Error(), "would be published") || strings.Contains(err.Error(), "pepper") {
			t.Errorf("%s: %v", key, err)
		}
	}
	mustParse(t, nil, "#column.mask.with.3.chars=a.b.c", "transforms.mask.fields=c", "task.class=c", "database.maxRows=1", "truncate.handling.mode=skip")
}
