package rowimage

import (
	"errors"
	"strings"
	"testing"

	"github.com/binwire/binwire/schemas"
)

var (
	compressedLine = textual(schemas.VarChar, 255, "latin1", "8d 0001")
	compressedBlob = plain(schemas.Blob, "8c 04")
)

// The stream 4b4c1cd10000 is MariaDB's for 255 times the letter a.
var compressedSamples = map[string]struct {
	shape
	stored, want string
	sound        bool
}{
	"empty":             {compressedBlob, "00000000", "", true},
	"left plain":        {compressedLine, "0400 00 6162e9", "abé", true},
	"deflated":          {compressedLine, "0800 89ff 4b4c1cd10000", strings.Repeat("a", 255), true},
	"deflated blob":     {compressedBlob, "08000000 89ff 4b4c1cd10000", strings.Repeat("a", 255), true},
	"claims too little": {compressedLine, "0800 89fe 4b4c1cd10000", "", false},
	"claims a gigabyte": {compressedBlob, "0b000000 8c40000000 4b4c1cd10000", "", false},
	"over the length":   {textual(schemas.VarChar, 9, "latin1", "8d 0a00"), "08 89ff 4b4c1cd10000", "", false},
	"cut short":         {compressedLine, "0500 89ff 4b4c1c", "", false},
	"unknown method":    {compressedLine, "0800 99ff 4b4c1cd10000", "", false},
	"wrong checksum":    {compressedLine, "0e00 81ff 789c 4b4c1cd10000 00000000", "", false},
}

func TestCompressedColumns(t *testing.T) {
	for name, c := range compressedSamples {
		table, tableMap := c.table()
		d, err := decoderOf(table, tableMap, nil)
		if err != nil {
			t.Fatal(err)
		}
		slots := make([]schemas.Value, 1)
		images, _, err := d.Images(insertOf(image(c.stored)), true, false)
		if err == nil {
			_, err = d.Decode(images, slots, new([]byte))
		}
		if c.sound && (err != nil || string(slots[0].Bytes) != c.want) || !c.sound && !errors.Is(err, errImpossible) {
			t.Errorf("%s: got %q, error %v", name, slots[0].Bytes, err)
		}
	}
}
