package config

import (
	"errors"
	"math"
	"slices"
	"strconv"
)

// eventTransforms are Debezium's that adjust a change event and keep its envelope.
func eventTransforms() []pluginClass {
	return slices.Concat(
		class(debeziumPackage+"partitions.PartitionRouting", partitionRoutingRows(), nil),
		class(debeziumPackage+"ExtractChangedRecordState", changedFieldsRows(), nil),
		class(debeziumPackage+"HeaderToValue", headerToValueRows(), (*HeaderToValue).complete),
		class(debeziumPackage+"TimezoneConverter", timezoneConverterRows(), (*TimezoneConverter).complete),
		class(debeziumPackage+"SchemaChangeEventFilter", schemaChangeFilterRows(), nil),
		class(debeziumPackage+"EnforceRecordSize", recordSizeRows(), nil),
		class(debeziumPackage+"GeometryFormatTransformer", geometryFormatRows(), nil),
		class(debeziumPackage+"SwapGeometryCoordinates", swapCoordinatesRows(), nil),
		class(debeziumPackage+"VectorToJsonConverter", table[VectorToJSON]{}, nil),
		class(debeziumPackage+"ExtractSchemaToNewRecord", sourceSchemaRows(), nil),
		class("io.debezium.connector.mysql.transforms.ReadToInsertEvent", table[ReadToInsert]{}, nil),
	)
}

// PartitionRouting holds the options of the transform of that name.
type PartitionRouting struct {
	Fields     []string
	Partitions int
	// Murmur is set unless the hash is Java's hashCode.
	Murmur bool
}

func partitionRoutingRows() table[PartitionRouting] {
	type options = PartitionRouting
	return table[options]{
		require("partition.payload.fields", "the fields that decide the partition, such as change.customer_id or source.table",
			nameList(func(o *options) *[]string { return &o.Fields })),
		require("partition.topic.num", "the number of the topic's partitions", into(func(o *options) *int { return &o.Partitions }, between(1, math.MaxInt32))),
		honour("partition.hash.function", "java", "the hash of each field", toggle(func(o *options) *bool { return &o.Murmur }, "murmur", "java")),
	}
}

// ChangedFields holds the options of ExtractChangedRecordState: the names of its headers, either of which may be empty.
type ChangedFields struct{ Changed, Unchanged string }

func changedFieldsRows() table[ChangedFields] {
	return table[ChangedFields]{
		honour("header.changed.name", "", "a header for the names of the fields that an update changed",
			text(func(o *ChangedFields) *string { return &o.Changed })),
		honour("header.unchanged.name", "", "a header for the names of the others", text(func(o *ChangedFields) *string { return &o.Unchanged })),
	}
}

// HeaderToValue holds the options of the transform of that name.
type HeaderToValue struct{ HeaderFields }

func headerToValueRows() table[HeaderToValue] {
	return headerFieldsRows(func(o *HeaderToValue) *HeaderFields { return &o.HeaderFields })
}

// SchemaChangeFilter holds the options of SchemaChangeEventFilter.
type SchemaChangeFilter struct{ Excluded []string }

func schemaChangeFilterRows() table[SchemaChangeFilter] {
	return table[SchemaChangeFilter]{
		require("schema.change.event.exclude.list", "the kinds of schema change to drop, of CREATE, ALTER, DROP, TRUNCATE and DATABASE",
			into(func(o *SchemaChangeFilter) *[]string { return &o.Excluded }, eachOf(oneOf("CREATE", "ALTER", "DROP", "TRUNCATE", "DATABASE")))),
	}
}

// RecordSize holds the options of EnforceRecordSize.
type RecordSize struct {
	MaxBytes, MinFieldSize int
	CompressionRatio       float64
}

func recordSizeRows() table[RecordSize] {
	return table[RecordSize]{
		require("max.bytes", "the estimated size above which a record's long columns are cut",
			into(func(o *RecordSize) *int { return &o.MaxBytes }, between(1, math.MaxInt32))),
		honour("compression.ratio", "1.0", "what the estimate is multiplied by", into(func(o *RecordSize) *float64 { return &o.CompressionRatio }, positiveRatio)),
		honour("min.field.size", "25000", "the length up to which a column is never cut",
			into(func(o *RecordSize) *int { return &o.MinFieldSize }, between(0, math.MaxInt32))),
	}
}

func positiveRatio(value string) (float64, error) {
	ratio, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(ratio) || ratio <= 0 || ratio > 1e6 {
		return 0, errors.New("use a number above 0, such as 0.5")
	}
	return ratio, nil
}

// GeometryFormat holds the options of GeometryFormatTransformer.
type GeometryFormat struct{ Extended bool }

func geometryFormatRows() table[GeometryFormat] {
	return table[GeometryFormat]{
		honour("format", "wkb", "ewkb puts the SRID into a geometry's bytes", toggle(func(o *GeometryFormat) *bool { return &o.Extended }, "ewkb", "wkb")),
	}
}

// SwapCoordinates holds the options of SwapGeometryCoordinates.
type SwapCoordinates struct{ SRIDs []int }

func swapCoordinatesRows() table[SwapCoordinates] {
	return table[SwapCoordinates]{
		honour("srids", "4326,3857,4269", "the SRIDs of the geometries whose x and y change places",
			into(func(o *SwapCoordinates) *[]int { return &o.SRIDs }, eachOf(between(math.MinInt32, math.MaxInt32)))),
	}
}

// VectorToJSON stands for VectorToJsonConverter, which has no options.
type VectorToJSON struct{}

// SourceSchema stands for ExtractSchemaToNewRecord.
type SourceSchema struct{}

func sourceSchemaRows() table[SourceSchema] {
	return table[SourceSchema]{ignore[SourceSchema]("the names that it adds need no adjusting", "schema.name.adjustment.mode")}
}

// ReadToInsert stands for ReadToInsertEvent, which has no options.
type ReadToInsert struct{}
