package flink

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

func tableOf(database, name string, column schemas.Column) *schemas.Table {
	return &schemas.Table{ID: schemas.TableID{Database: database, Name: name}, Key: []string{"id"}, Columns: []schemas.Column{{Name: "id", Type: schemas.Int}, column}}
}

func sqlOf(t *testing.T, more map[string]string, tables ...*schemas.Table) (string, error) {
	t.Helper()
	properties := map[string]string{
		"name": "n", "connector.class": config.MySQLConnector, "topic.prefix": "p", "value.converter": config.JSONConverter,
		"database.hostname": "db", "database.user": "u", "database.server.id": "5",
	}
	maps.Copy(properties, more)
	settings, err := config.ParseConnector(properties, nil)
	if err != nil {
		t.Fatal(err)
	}
	return SQL(Source{Settings: settings, Tables: tables}, Options{Properties: map[string]string{"client.id": "o'clock"}})
}

func TestWhatWouldBeUntrueNamesItsSetting(t *testing.T) {
	type settings = map[string]string
	text := schemas.Column{Name: "c", Type: schemas.VarChar, Nullable: true, Declared: &schemas.Declaration{Default: new("x")}}
	for _, c := range []struct {
		column schemas.Column
		given  settings
		named  string
	}{
		{schemas.Column{Name: "c", Type: schemas.Decimal, Length: 5}, nil, "decimal.handling.mode=string"},
		{schemas.Column{Name: "c", Type: schemas.Decimal, Length: 16}, settings{"decimal.handling.mode": "double"}, "decimal.handling.mode=string"},
		{schemas.Column{Name: "c", Type: schemas.Decimal, Length: 39}, settings{"value.converter.decimal.format": "numeric"}, "decimal.handling.mode=string"},
		{schemas.Column{Name: "c", Type: schemas.BigInt, Unsigned: true}, settings{"bigint.unsigned.handling.mode": "precise"}, "decimal.format=NUMERIC"},
		{schemas.Column{Name: "c", Type: schemas.Blob}, settings{"binary.handling.mode": "hex"}, "binary.handling.mode"},
		{schemas.Column{Name: "c", Type: schemas.DateTime, Scale: 6}, settings{"time.precision.mode": "connect"}, "time.precision.mode"},
		{schemas.Column{Name: "c", Type: schemas.Date}, settings{"time.precision.mode": "isostring"}, "time.precision.mode"},
		{schemas.Column{Name: "c", Type: schemas.Date}, settings{"enable.time.adjuster": "true"}, "enable.time.adjuster"},
		{schemas.Column{Name: "a\nb", Type: schemas.Int}, nil, "column.exclude.list"},
		{text, settings{"value.converter.replace.null.with.default": "true"}, "replace.null.with.default"},
		{text, settings{"skipped.operations": "none"}, "skipped.operations"},
		{text, settings{"column.exclude.list": `d\.t\.id`}, "column.exclude.list"},
		{text, settings{"value.converter": config.StringConverter}, "value.converter"},
		{text, settings{"transforms": "u", "transforms.u.type": "io.debezium.transforms.ExtractNewRecordState"}, "transforms"},
	} {
		if sql, err := sqlOf(t, c.given, tableOf("d", "t", c.column)); !errors.Is(err, ErrUntrue) || !strings.Contains(err.Error(), c.named) || sql != "" {
			t.Errorf("%+v under %v gives %v, want %s", c.column, c.given, err, c.named)
		}
	}
	keyless := tableOf("d", "t", text)
	keyless.Key = nil
	if _, err := sqlOf(t, nil, keyless); err == nil || !strings.Contains(err.Error(), "message.key.columns") {
		t.Errorf("a table without a key gives %v", err)
	}
}

func TestNamesAreKeptApartAndQuoted(t *testing.T) {
	c := schemas.Column{Name: "a`b", Type: schemas.Int}
	sql, err := sqlOf(t, nil, tableOf("a", "t", c), tableOf("b", "t", c), tableOf("a", "u", c), tableOf("a", "u_raw", c))
	for _, want := range []string{"VIEW `a_t`", "VIEW `b_t`", "VIEW `u`", "TABLE `u_raw`", "VIEW `a_u_raw`", "`a``b` INT", "'p.a.t'", "'o''clock'"} {
		if !strings.Contains(sql, want) {
			t.Errorf("there is no %s in %s: %v", want, sql, err)
		}
	}
}
