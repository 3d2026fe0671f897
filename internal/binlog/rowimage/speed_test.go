package rowimage

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/binwire/binwire/schemas"
)

// jsonOf lays out a small container. It is an object if it has keys.
func jsonOf(keys []string, values ...[]byte) []byte {
	typ, start := byte(jsonSmallArray), 4+4*len(keys)+3*len(values)
	if keys != nil {
		typ = jsonSmallObject
	}
	var entries, data []byte
	add := binary.LittleEndian.AppendUint16
	for _, key := range keys {
		entries, data = add(add(entries, uint16(start+len(data))), uint16(len(key))), append(data, key...)
	}
	for _, value := range values {
		entries, data = add(append(entries, value[0]), uint16(start+len(data))), append(data, value[1:]...)
	}
	return append(append(add(add([]byte{typ}, uint16(len(values))), uint16(start+len(data))), entries...), data...)
}

func largeDocument() []byte {
	var items [][]byte
	for i := range 100 {
		note := fmt.Sprintf("item %d is left at the door, as the customer asked", i)
		items = append(items, jsonOf([]string{"id", "sku", "note", "price"},
			unhex("07 40e20100"), []byte("\x0c\x08AB-12345"), append([]byte{jsonString, byte(len(note))}, note...), unhex("0b 3d0ad7a370fd3340")))
	}
	return jsonOf(nil, items...)
}

func BenchmarkLargeValues(b *testing.B) {
	in := func(charset string) shape { return textual(schemas.Text, 0, charset, "fc 04") }
	for name, c := range map[string]struct {
		shape
		value []byte
	}{
		"json":        {jsonColumn, largeDocument()},
		"edited json": {jsonColumn, edited(largeDocument(), edit{editReplace, "$[50].id", seven})},
		"utf8mb4":     {in("utf8mb4"), bytes.Repeat([]byte("Un café crème à emporter, s'il vous plaît. "), 200)},
		"latin1":      {in("latin1"), bytes.Repeat([]byte("Un caf\xe9 cr\xe8me \xe0 emporter, s'il vous pla\xeet. "), 200)},
		"cp1251":      {in("cp1251"), bytes.Repeat([]byte("\xcf\xf0\xe8\xe2\xe5\xf2, \xec\xe8\xf0! "), 600)},
		"gbk":         {in("gbk"), bytes.Repeat([]byte("\xc9\xcf\xba\xa3\xca\xd0\xc6\xd6\xb6\xab 12\xba\xc5"), 600)},
		"utf16":       {in("utf16"), bytes.Repeat([]byte("\x00c\x00a\x00f\x00\xe9\x4e\x0a"), 800)},
	} {
		b.Run(name, func(b *testing.B) {
			d, slots, scratch := c.decoder(b), make([]schemas.Value, 1), []byte{}
			images := append(binary.LittleEndian.AppendUint32([]byte{0}, uint32(len(c.value))), c.value...)
			b.SetBytes(int64(len(c.value)))
			for b.Loop() {
				scratch = scratch[:0]
				if _, err := d.Decode(images, slots, &scratch); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
