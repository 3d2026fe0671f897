package transform

import (
	"fmt"
	"log/slog"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
)

// newTransform picks the class by the type of its options.
func newTransform(t config.Transform, log *slog.Logger) Transform {
	on := side(t.OnKey)
	switch options := t.Options.(type) {
	case *config.TableRouter:
		return tableRouter{options}
	case *config.Unwrap:
		return unwrap{options}
	case *config.Outbox:
		return outbox{options, log}
	case *config.Script:
		return scripted{options}
	case *config.Cast:
		return cast{options, on}
	case *config.Flatten:
		return flatten{options, on}
	case *config.ExtractField:
		return extractField{options, on}
	case *config.HoistField:
		return hoistField{options, on}
	case *config.InsertField:
		return insertField{options, on}
	case *config.ReplaceField:
		return replaceField{options, on}
	case *config.MaskField:
		return maskField{options, on}
	case *config.SchemaMetadata:
		return setSchemaMetadata{options, on}
	case *config.ValueToKey:
		return valueToKey{options}
	case *config.TimestampConverter:
		return timestampConverter{options, on}
	case *config.RegexRouter:
		return regexRouter{options}
	case *config.TimestampRouter:
		return timestampRouter{options}
	case *config.InsertHeader:
		return insertHeader{shape.Named(options.Header, literalShape(options.Literal))}
	case *config.DropHeaders:
		return dropHeaders{options}
	case *config.HeaderFrom:
		return headerFrom{options, on}
	case *config.DropRecords:
		return dropRecords{}
	case *config.PartitionRouting:
		return partitionRouting{options}
	case *config.ChangedFields:
		return changedFields{options}
	case *config.HeaderToValue:
		return headerToValue{options}
	case *config.TimezoneConverter:
		return timezoneConverter{options}
	case *config.SchemaChangeFilter:
		return schemaChangeFilter{options}
	case *config.RecordSize:
		return recordSize{options}
	case *config.GeometryFormat:
		return geometryFormat{options}
	case *config.SwapCoordinates:
		return swapCoordinates{options}
	case *config.VectorToJSON:
		return vectorToJSON{}
	case *config.SourceSchema:
		return sourceSchema{}
	case *config.ReadToInsert:
		return readToInsert{}
	default:
		panic(fmt.Sprintf("no transform takes %T", options))
	}
}
