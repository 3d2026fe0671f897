package compat

import "github.com/binwire/binwire/test/stack"

// A variant is one configuration, which both sides run.
type variant struct {
	// prefix is topic.prefix. None starts with another.
	prefix string
	db     *stack.MySQL
	config stack.Config
}

func variants() []variant {
	everything := stack.Config{"database.exclude.list": "departures.*"}
	modes := stack.Config{
		"database.exclude.list": "departures.*,ddl_.*",
		// The narrower time modes cannot hold every TIME and DATETIME.
		"event.converting.failure.handling.mode": "warn",
	}
	return []variant{
		{"defaults", withGTIDs, everything},
		{"bare", withoutGTIDs, everything.With(stack.Config{
			"key.converter.schemas.enable":   "false",
			"value.converter.schemas.enable": "false",
			"skipped.operations":             "none",
		})},
		{"connect", withGTIDs, modes.With(stack.Config{
			"time.precision.mode":                       "connect",
			"bigint.unsigned.handling.mode":             "precise",
			"binary.handling.mode":                      "hex",
			"key.converter.decimal.format":              "NUMERIC",
			"value.converter.decimal.format":            "NUMERIC",
			"value.converter.replace.null.with.default": "false",
			"skipped.operations":                        "none",
		})},
		{"iso", withGTIDs, modes.With(stack.Config{
			"time.precision.mode":           "isostring",
			"decimal.handling.mode":         "string",
			"binary.handling.mode":          "base64-url-safe",
			"bigint.unsigned.handling.mode": "precise",
			"topic.delimiter":               "_",
			"tombstones.on.delete":          "false",
			"extended.headers.enabled":      "false",
		})},
		{"micros", withGTIDs, modes.With(stack.Config{
			"time.precision.mode":          "microseconds",
			"decimal.handling.mode":        "double",
			"binary.handling.mode":         "base64",
			"key.converter.schemas.enable": "false",
			"skipped.operations":           "d",
		})},
		{"nanos", withoutGTIDs, modes.With(stack.Config{
			"time.precision.mode":    "nanoseconds",
			"column.include.list":    `types\.times.*,defaults\..*,keys.*\.id,finish\..*`,
			"include.schema.changes": "false",
		})},
		{"filtered", withoutGTIDs, stack.Config{
			"database.include.list": "keys.*,TYPES,finish",
			"table.exclude.list":    `types\.(?!texts).*`,
			"column.exclude.list":   `keys\.item\.(id|name),keys\.keyless\..*,.*\.c_json`,
			"skipped.operations":    "c",
		}},
		{"restored", withGTIDs, stack.Config{
			"table.include.list":                        `departures.*,finish\.marker`,
			"key.converter.replace.null.with.default":   "true",
			"value.converter.replace.null.with.default": "true",
			"bigint.unsigned.handling.mode":             "long",
			"enable.time.adjuster":                      "true",
			"event.converting.failure.handling.mode":    "warn",
		}},
	}
}

// connector returns a configuration with a server id of its own.
func (v variant) connector() stack.Config {
	// Kafka Connect reads a connector's converter options only if it names the converter.
	const converter = "org.apache.kafka.connect.json.JsonConverter"
	return v.db.Connector(v.prefix).With(stack.Config{"key.converter": converter, "value.converter": converter}).With(v.config)
}

// routed goes before the name of each of Debezium's topics.
const routed = "debezium."

func (v variant) debeziumConnector() stack.Config {
	return v.connector().With(broker.History("history." + v.prefix)).With(stack.Config{
		"transforms":                   "apart",
		"transforms.apart.type":        "org.apache.kafka.connect.transforms.RegexRouter",
		"transforms.apart.regex":       ".+",
		"transforms.apart.replacement": routed + "$0",
	})
}

func (v variant) markerTopic() string {
	delimiter, set := v.config["topic.delimiter"]
	if !set {
		delimiter = "."
	}
	return v.prefix + delimiter + "finish" + delimiter + "marker"
}
