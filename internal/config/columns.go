package config

import (
	"crypto"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// ColumnRules holds the properties that pick columns by regular expression. A nil one picks none.
// Its methods fail only if an expression backtracks too much. It is safe for concurrent use.
type ColumnRules struct {
	// keys has an item for each column that message.key.columns lists.
	keys  []Names
	masks []selected[ColumnMask]
	// truncations are sorted by length, so that the shortest wins.
	truncations                    []selected[int]
	propagateNamed, propagateTyped Names
	converters                     []converterRule
}

// ColumnMask hides a column's text, behind asterisks or, if Digest is set, behind a hash.
type ColumnMask struct {
	// Property names the mask without giving its salt away.
	Property  string
	Asterisks int
	Digest    crypto.Hash
	// Salt is a secret.
	Salt []byte
	// Serialized hashes the text as Java serializes a string, and not as UTF-8.
	Serialized bool
}

// ColumnTreatment is what the rules do to a column in an event's value. Keys are exempt, as in
// Debezium. At most one field is set, and a mask comes first, so that no other rule can undo it.
type ColumnTreatment struct {
	Mask       *ColumnMask
	TruncateTo *int
	// Propagate puts the column's declared type into its schema's parameters.
	Propagate bool
}

type selected[T any] struct {
	Names
	setting T
}

func firstSelected[T any](rules []selected[T], name string) (*T, error) {
	for i := range rules {
		if matched, err := rules[i].Matches(name); matched || err != nil {
			return &rules[i].setting, err
		}
	}
	return nil, nil
}

// Key returns those of a table's columns that message.key.columns picks, in its order. The table is given as db.table.
func (r *ColumnRules) Key(table string, columns []string) ([]string, error) {
	if r == nil {
		return nil, nil
	}
	var key []string
	for _, part := range r.keys {
		for _, column := range columns {
			matched, err := part.Matches(table + "." + column)
			if err != nil {
				return nil, err
			}
			if matched && !slices.Contains(key, column) {
				key = append(key, column)
			}
		}
	}
	return key, nil
}

// Treatment returns what is done to a column of db.table, whose type is spelled as in its DDL.
func (r *ColumnRules) Treatment(table, column, declaredType string) (t ColumnTreatment, err error) {
	if r == nil {
		return t, nil
	}
	name := table + "." + column
	if t.Mask, err = firstSelected(r.masks, name); t.Mask != nil {
		return t, err
	}
	if t.TruncateTo, err = firstSelected(r.truncations, name); t.TruncateTo != nil {
		return t, err
	}
	if t.Propagate, err = r.propagateNamed.Matches(name); t.Propagate || err != nil {
		return t, err
	}
	t.Propagate, err = r.propagateTyped.Matches(table + "." + declaredType)
	return t, err
}

// Conceals reports whether a column of db.table is masked or truncated, or may be.
// No error, log line or dead letter may then show its value.
func (r *ColumnRules) Conceals(table, column string) bool {
	t, err := r.Treatment(table, column, "")
	return t.Mask != nil || t.TruncateTo != nil || err != nil
}

// rules returns the draft's rules, which exist only once a property needs them.
func (t *Types) rules() *ColumnRules {
	if t.Rules == nil {
		t.Rules = &ColumnRules{}
	}
	return t.Rules
}

var columnRows = table[connectorDraft]{
	honour("message.key.columns", "", "keys other than the tables' own, as db.table:column,column;db.table:column",
		into(func(c *connectorDraft) *[]Names { return &c.Format.Types.rules().keys }, keySelectors)),
	honourEach("column.truncate*", "column.truncate.to.N.chars cuts each db.table.column that matches to N UTF-16 units, or bytes", addTruncation),
	honourEach("column.mask*", "column.mask.with.N.chars replaces each db.table.column that matches by N asterisks, and "+
		"column.mask.hash.v2.ALGORITHM.with.salt.SALT, with or without v2, by its hash; an event's key keeps the value", addMask),
	selectorRow("column.propagate.source.type", "puts the declared type of each db.table.column that matches into its schema",
		func(r *ColumnRules) *Names { return &r.propagateNamed }),
	selectorRow("datatype.propagate.source.type", "does the same for each db.table.TYPE that matches",
		func(r *ColumnRules) *Names { return &r.propagateTyped }),
	// parseConverters reads it, together with the properties that it names.
	honour("converters", "", "aliases, each with an ALIAS.type that is one of Debezium's "+strings.Join(converterNames, ", "),
		anyText[connectorDraft]()),
}

func selectorRow(key, about string, field func(*ColumnRules) *Names) property[connectorDraft] {
	return honour(key, "", about, into(func(c *connectorDraft) *Names { return field(c.Format.Types.rules()) },
		func(list string) (Names, error) { return parseNames(key, list) }))
}

var keyEntry = regexp.MustCompile(`^([^:]+):([^:,]+(?:,[^:,]+)*)$`)

func keySelectors(value string) ([]Names, error) {
	var selectors []Names
	for entry := range strings.SplitSeq(strings.TrimRight(value, ";"), ";") {
		parts := keyEntry.FindStringSubmatch(strings.TrimSpace(entry))
		if parts == nil {
			return nil, errors.New("write db.table:column,column for each table, with semicolons between the tables")
		}
		for column := range strings.SplitSeq(parts[2], ",") {
			s, err := parseNames("message.key.columns", strings.TrimSpace(parts[1])+"."+strings.TrimSpace(column))
			if err != nil {
				return nil, err
			}
			selectors = append(selectors, s)
		}
	}
	return selectors, nil
}

var (
	truncateKey  = regexp.MustCompile(`^column\.truncate\.to\.(\d+)\.chars$`)
	asterisksKey = regexp.MustCompile(`^column\.mask\.with\.(\d+)\.chars$`)
	hashKey      = regexp.MustCompile(`^column\.mask\.hash\.(v2\.)?([^.]+)\.with\.salt\.(.+)$`)

	errMisspeltMask = errors.New("there is no such property, and without it the columns would be published whole; use " +
		"column.truncate.to.N.chars, column.mask.with.N.chars or column.mask.hash.v2.ALGORITHM.with.salt.SALT")
)

func addTruncation(c *connectorDraft, key, list string) error {
	parts := truncateKey.FindStringSubmatch(key)
	if parts == nil {
		return errMisspeltMask
	}
	length, err := between(0, math.MaxInt32)(parts[1])
	if err != nil {
		return inKey(err)
	}
	s, err := parseNames(key, list)
	r := c.Format.Types.rules()
	r.truncations = append(r.truncations, selected[int]{s, length})
	slices.SortFunc(r.truncations, func(a, b selected[int]) int { return a.setting - b.setting })
	return err
}

func addMask(c *connectorDraft, key, list string) error {
	mask, err := maskOf(key)
	if err != nil {
		return err
	}
	s, err := parseNames(mask.Property, list)
	r := c.Format.Types.rules()
	at := len(r.masks)
	if mask.Digest == 0 { // as in Debezium, asterisks come before hashes
		at = 0
	}
	r.masks = slices.Insert(r.masks, at, selected[ColumnMask]{s, mask})
	return err
}

const maxAsterisks = 1 << 16

func maskOf(key string) (ColumnMask, error) {
	if parts := asterisksKey.FindStringSubmatch(key); parts != nil {
		count, err := between(0, maxAsterisks)(parts[1])
		return ColumnMask{Property: key, Asterisks: count}, inKey(err)
	}
	parts := hashKey.FindStringSubmatch(key)
	if parts == nil {
		return ColumnMask{}, errMisspeltMask
	}
	digest, err := digestNamed(parts[2])
	return ColumnMask{Property: shownKey(key), Digest: digest, Salt: []byte(parts[3]), Serialized: parts[1] == ""}, inKey(err)
}

func inKey(err error) error {
	if err != nil {
		return fmt.Errorf("in the property's name, %w", err)
	}
	return nil
}

var digests = []crypto.Hash{
	crypto.MD5, crypto.SHA1, crypto.SHA224, crypto.SHA256, crypto.SHA384, crypto.SHA512, crypto.SHA512_224, crypto.SHA512_256,
	crypto.SHA3_224, crypto.SHA3_256, crypto.SHA3_384, crypto.SHA3_512,
}

// digestNamed reads Java's name of a digest, which is also Go's, or an alias such as SHA256 or SHA.
func digestNamed(name string) (crypto.Hash, error) {
	var names []string
	for _, digest := range digests {
		standard := digest.String()
		_, err := oneOf(standard, strings.Replace(standard, "SHA-", "SHA", 1), strings.TrimSuffix(standard, "-1"))(name)
		if err == nil {
			return digest, nil
		}
		names = append(names, standard)
	}
	return 0, errors.New("use one of the algorithms " + strings.Join(names, ", "))
}
