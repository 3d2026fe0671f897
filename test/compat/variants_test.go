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
		"database.exclude.list": "departures.*,ddl_.*,rules,mysql_charsets",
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
			"message.key.columns":                       "departures.nulls:id",
			"enable.time.adjuster":                      "true",
			"event.converting.failure.handling.mode":    "warn",
		}},
		{"described", withoutGTIDs, stack.Config{
			"database.include.list":        "types,keys,rules,spatial_data,mysql9_vector,finish",
			"include.schema.comments":      "true",
			"column.propagate.source.type": ".*",
			"schema.name.adjustment.mode":  "avro",
			"field.name.adjustment.mode":   "avro",
		}},
		{"cut", withGTIDs, stack.Config{
			"database.include.list":       "types,defaults,rules,spatial_data,finish",
			"column.truncate.to.5.chars":  ".*",
			"schema.name.adjustment.mode": "avro_unicode",
			"field.name.adjustment.mode":  "avro_unicode",
			"message.key.columns":         `rules.person:region,code; spatial_data\.shapes:c_any,id;types.(numbers|nothing):c_.?big;rules.zeros:absent;.*places:spot`,
		}},
		{"masked", withGTIDs, masks},
		{"converted", withGTIDs, converters},
		{"maria", mariaDB, everything.With(stack.Config{"skipped.operations": "none"})},
		{"other-maria", mariaDB, masks.With(stack.Config{
			"database.include.list":                  "types,defaults,rules,mariadb_types,finish",
			"event.converting.failure.handling.mode": "warn",
			"time.precision.mode":                    "connect",
			"decimal.handling.mode":                  "string",
			"binary.handling.mode":                   "base64",
			"bigint.unsigned.handling.mode":          "precise",
			"include.schema.changes":                 "false",
		})},
	}
}

var masks = stack.Config{
	"database.include.list":                        "rules,finish",
	"column.mask.with.4.chars":                     `rules.person.(stars|stars_required|stars_enum|code)`,
	"column.mask.with.0.chars":                     `.*\.STARS_NONE`,
	"column.mask.hash.SHA-256.with.salt.pep.per":   `.*\.hash1.*`,
	"column.mask.hash.v2.SHA-256.with.salt.pepper": `.*\.hash2.*`,
	"column.mask.hash.v2.md5.with.salt.é":          `.*\.md5`,
	"column.mask.hash.v2.SHA.with.salt.1":          `.*\.sha1`,
	"column.mask.hash.v2.SHA3-384.with.salt.2":     `.*\.sha3`,
	"column.mask.hash.SHA-512/256.with.salt.3":     `.*\.sha512`,
	"datatype.propagate.source.type":               `.+\.INT,rules\.converted\.(TINYINT UNSIGNED|DECIMAL)`,
	"message.key.columns":                          "rules.person:id,code",
}

var converters = stack.Config{
	"database.include.list":                     "rules,finish",
	"converters":                                "sink, single,bool,unchecked,none,zero",
	"sink.type":                                 "io.debezium.connector.binlog.converters.JdbcSinkDataTypesConverter",
	"sink.selector.boolean":                     ".*sink_bool.*",
	"sink.selector.real":                        ".*sink_real.*",
	"sink.selector.string":                      ".*sink_string.*",
	"single.type":                               "io.debezium.connector.mysql.converters.JdbcSinkDataTypesConverter",
	"single.selector.real":                      ".*sink_single",
	"single.treat.real.as.double":               "false",
	"bool.type":                                 "io.debezium.connector.mysql.converters.TinyIntOneToBooleanConverter",
	"unchecked.type":                            "io.debezium.connector.binlog.converters.TinyIntOneToBooleanConverter",
	"unchecked.selector":                        "rules.converted.unchecked",
	"unchecked.length.checker":                  "false",
	"none.type":                                 "io.debezium.connector.binlog.converters.ZeroDateFallbackConverter",
	"none.selector":                             ".*none_.*",
	"zero.type":                                 "io.debezium.connector.binlog.converters.ZeroDateFallbackConverter",
	"zero.fallback.date":                        "1900-01-01",
	"zero.fallback.datetime":                    "1960-02-03 04:05:06",
	"zero.fallback.timestamp":                   "2000-01-01T01:00:00.5+02:00",
	"zero.column.rules.zeros.own.fallback":      "9999-12-31",
	"time.precision.mode":                       "connect",
	"value.converter.replace.null.with.default": "false",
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
