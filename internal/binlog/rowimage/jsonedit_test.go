package rowimage

import (
	"encoding/binary"
	"testing"
)

// kit is {"a":[1,2],"bb":"x"}.
var kit = unhex("00 0200 2100 12000100 13000200 021500 0c1f00 61 6262 0200 0a00 050100 050200 0178")

const seven, emptyObject = "05 0700", "00 0000 0400"

type edit struct {
	operation      byte
	path, document string
}

func edited(document []byte, edits ...edit) []byte {
	all := append(binary.LittleEndian.AppendUint32([]byte{jsonEdited}, uint32(len(document))), document...)
	for _, e := range edits {
		all = append(append(all, e.operation, byte(len(e.path))), e.path...)
		if value := unhex(e.document); e.operation != editRemove {
			all = append(append(all, byte(len(value))), value...)
		}
	}
	return all
}

// The edits of a case with no text do not fit the document.
var editCases = []struct {
	want  string
	edits []edit
}{
	{`{"a":[1,7],"bb":7}`, []edit{{editReplace, "$.a[last]", seven}, {editReplace, "$.bb", seven}}},
	{`{"a":[7,1,2,7],"bb":"x"}`, []edit{{editInsert, "$.a[9]", seven}, {editInsert, "$.a[last-9]", seven}}},
	{`{"a":[2]}`, []edit{{editRemove, "$.a[last-1]", ""}, {editRemove, "$.bb", ""}}},
	{`{"a":[1,2],"z":{"":7},"bb":"x"}`, []edit{{editInsert, "$.z", emptyObject}, {editInsert, `$.z.""`, seven}}},
	{`{"a":[1,2],"bb":"x","\"\n\u001F":7}`, []edit{{editInsert, `$."\"\n\u001f"`, seven}}},
	{"", []edit{{editReplace, "$", seven}}},
	{"", []edit{{editReplace, "$.c", seven}}},
	{"", []edit{{editInsert, "$.a", seven}}},
	{"", []edit{{editRemove, "$.a[2]", ""}}},
	{"", []edit{{editRemove, "$[0]", ""}}},
	{"", []edit{{editRemove, "$.bb.c", ""}}},
	{"", []edit{{editRemove, "$.a[*]", ""}}},
	{"", []edit{{editRemove, `$."a`, ""}}},
	{"", []edit{{editReplace, "$.a", ""}}},
	{"", []edit{{3, "$.a", seven}}},
}

func TestJSONEdits(t *testing.T) {
	for _, c := range editCases {
		if got, ok := appendJSON(nil, edited(kit, c.edits...)); ok != (c.want != "") || ok && string(got) != c.want {
			t.Errorf("%v: got %s, %v; want %s", c.edits, got, ok, c.want)
		}
	}
}
