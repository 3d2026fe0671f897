package capture_test

import (
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// maskedCard publishes the statement, and masks the column card after the transforms that are put before it.
var maskedCard = stack.Config{
	"include.query": "true", "transforms": "flat,mask",
	"transforms.flat.type": "io.debezium.transforms.ExtractNewRecordState", "transforms.flat.add.fields": "source.query",
	"transforms.mask.type": "org.apache.kafka.connect.transforms.MaskField$Value", "transforms.mask.fields": "card",
}

func TestAStatementDoesNotLeakWhatMaskFieldHides(t *testing.T) {
	c := newCapture(t, withGTIDs, "CREATE TABLE t (id INT PRIMARY KEY, card TEXT); CREATE TABLE audit (id INT PRIMARY KEY); "+
		"CREATE TRIGGER note AFTER INSERT ON t FOR EACH ROW INSERT INTO audit VALUES (NEW.id)", maskedCard)
	c.catchUp()
	harmless := "INSERT INTO audit VALUES (3)"
	c.exec(c.logQueries(true) + "INSERT INTO t VALUES (1,'secret'); " + harmless)
	c.catchUp()
	if text := c.output.String(); strings.Count(text, "\n") != 3 || strings.Contains(text, "secret") || !strings.Contains(text, harmless) {
		t.Errorf("the records are\n%s", text)
	}
}

func TestAFailingExpressionDoesNotLeakWhatMaskFieldHides(t *testing.T) {
	for condition, want := range map[string]string{
		"int(value.after.card) > 0":             "cannot take (1:1)",
		"date(value.after.card) != nil":         "cannot take (1:1)",
		"'a' matches value.after.card":          "cannot take (1:5)",
		"value.after[value.after.card] != nil":  "no field <computed>",
		"value.before[value.after.card] != nil": "<computed> of nil",
		"value.after.cart != nil":               `no field "cart"`,
		"value.after.card > 0":                  "string > int",
	} {
		c := newCapture(t, withGTIDs, "CREATE TABLE t (id INT PRIMARY KEY, card TEXT)", maskedCard.With(stack.Config{
			"transforms": "keep,flat,mask", "transforms.keep.type": "io.debezium.transforms.Filter", "transforms.keep.language": "expr", "transforms.keep.condition": condition,
		}))
		c.catchUp()
		c.exec("INSERT INTO t VALUES (1,'(secret')")
		if text := c.stops(want).Error() + c.log.String(); strings.Contains(text, "secret") {
			t.Errorf("%s gives: %s", condition, text)
		}
	}
}
