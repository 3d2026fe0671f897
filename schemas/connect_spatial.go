package schemas

import (
	"encoding/binary"
	"errors"
)

// A spatial slot is a little-endian SRID and then WKB, which starts with its byte order and its type.
const (
	sridSize      = 4
	wkbHeaderSize = 5
	xOffset       = sridSize + wkbHeaderSize
	yOffset       = xOffset + 8
	pointSize     = yOffset + 8
)

var (
	errNoGeometry = errors.New("it is no geometry; leave the column out with " +
		"column.exclude.list or, unless it is a NOT NULL POINT, set event.converting.failure.handling.mode to warn to publish null")
	errNoVector = errors.New("it is no whole number of 32-bit floats; leave the column out with column.exclude.list")
)

func pointType() *Schema {
	return &Schema{Type: ConnectStruct, Name: "io.debezium.data.geometry.Point", Version: 1, Doc: "Geometry (POINT)", Fields: pointFields}
}

// geometryType is optional even for a NOT NULL column.
func geometryType() *Schema {
	return &Schema{Type: ConnectStruct, Optional: true, Name: "io.debezium.data.geometry.Geometry", Version: 2, Doc: "Geometry", Fields: geometryFields}
}

func vectorType() *Schema {
	schema := logicalType(ConnectArray, LogicalFloatVector)
	schema.Items = &Schema{Type: ConnectFloat32}
	return schema
}

var (
	sridField   = Field{"srid", &Schema{Type: ConnectInt32, Optional: true}}
	pointFields = []Field{
		{"x", &Schema{Type: ConnectFloat64}}, {"y", &Schema{Type: ConnectFloat64}}, {"wkb", &Schema{Type: ConnectBytes, Optional: true}}, sridField,
	}
	geometryFields = []Field{
		{"wkb", &Schema{Type: ConnectBytes}}, sridField,
		{"extensions", &Schema{Type: ConnectMap, Optional: true, Keys: &Schema{Type: ConnectString}, Items: &Schema{Type: ConnectString}}},
	}
	spatialParts = map[string]*Conversion{"x": {rule: pointToX}, "y": {rule: pointToY}, "wkb": {rule: spatialToWKB}, "srid": {rule: spatialToSRID}}
)

// Part returns the conversion that gives a field of a spatial column's struct, from the column's
// slot once the column's own conversion has accepted it. It is nil for a field that is always null.
func (f Field) Part() *Conversion { return spatialParts[f.Name] }

func (c *Conversion) fromSpatial(stored []byte, out *Converted) error {
	switch c.rule {
	case pointToX:
		out.setBits(KindFloat64, wkbOrder(stored).Uint64(stored[xOffset:]))
	case pointToY:
		out.setBits(KindFloat64, wkbOrder(stored).Uint64(stored[yOffset:]))
	case spatialToWKB:
		out.Kind, out.Bytes = KindBytes, stored[sridSize:]
	case spatialToSRID:
		if out.setInt(int64(int32(binary.LittleEndian.Uint32(stored)))); out.Bits == 0 {
			out.Kind = KindNull
		}
	default:
		return c.checkSpatial(stored, out)
	}
	return nil
}

func (c *Conversion) checkSpatial(stored []byte, out *Converted) error {
	switch {
	case len(stored) == 0 && c.schema.Optional: // a NOT NULL column that was never set, which ST_AsText calls NULL
		out.Kind = KindNull
	case len(stored) < sridSize+wkbHeaderSize || c.rule == checkPoint && len(stored) != pointSize:
		return errNoGeometry
	default:
		out.Kind, out.Bytes = KindBytes, stored
	}
	return nil
}

func wkbOrder(stored []byte) binary.ByteOrder {
	if stored[sridSize] == 0 {
		return binary.BigEndian
	}
	return binary.LittleEndian
}
