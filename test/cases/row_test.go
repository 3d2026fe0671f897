package cases

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// cell is a column's value in a plain form, to which both SELECT's and Kafka's are brought.
type cell struct{ column, value string }

type row []cell

const null = "NULL"

// shows reports whether a published row is the selected one.
func (r row) shows(selected row) bool {
	return slices.EqualFunc(r, selected, func(p, s cell) bool {
		if truth := p.value == "true"; (truth || p.value == "false") && s.value != null {
			return p.column == s.column && truth == (s.value != "0")
		}
		return p == s
	})
}

func sameRows(a, b []row) bool { return slices.Equal(sortedRows(a), sortedRows(b)) }

func sortedRows(rows []row) (texts []string) {
	for _, r := range rows {
		texts = append(texts, fmt.Sprint(r))
	}
	slices.Sort(texts)
	return texts
}

// longestShown is the length above which a value is compared by its digest.
const longestShown = 64

func plainBytes(value []byte) string {
	if len(value) > longestShown {
		return fmt.Sprintf("%d bytes#%.8x", len(value), sha256.Sum256(value))
	}
	return fmt.Sprintf("0x%x", value)
}

func plainText(value string) string {
	if len(value) > longestShown {
		return "text of " + plainBytes([]byte(value))
	}
	return strconv.Quote(value)
}

func plainFloat(text string, bits int) string {
	value, err := strconv.ParseFloat(text, bits)
	if err != nil {
		return err.Error()
	}
	return strconv.FormatFloat(value, 'e', -1, 64)
}

func plainTime(moment time.Time) string { return moment.UTC().Format(time.RFC3339Nano) }

var (
	opaquePrefix  = regexp.MustCompile(`"base64:type\d+:`)
	trailingZeros = regexp.MustCompile(`(:\d\d)(?:(\.\d*[1-9])0*|\.0+)"`)
)

// plainJSON drops what the stream's form is documented to drop. Numbers become doubles, so
// their exact digits are for a case's expectations to check.
func plainJSON(text string) string {
	text = trailingZeros.ReplaceAllString(opaquePrefix.ReplaceAllString(text, `"`), `$1$2"`)
	var document any
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return fmt.Sprintf("%q: %v", text, err)
	}
	return fmt.Sprintf("JSON %#v", document)
}
