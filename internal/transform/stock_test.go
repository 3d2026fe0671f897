package transform_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"testing"

	"github.com/linkedin/goavro/v2"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// test/transforms holds the bytes to Connect's. These tests are the quick ones, and cover the departures.

const asJSON, asAvro = "org.apache.kafka.connect.json.JsonConverter", "io.confluent.connect.avro.AvroConverter"

// parseLinks takes links of a class and its options, with a | before each. K. and D. stand for Kafka's and Debezium's packages.
func parseLinks(converter string, links ...string) (*config.Connector, error) {
	properties := map[string]string{
		"name": "shop", "connector.class": config.MySQLConnector, "topic.prefix": "p", "database.hostname": "mysql", "database.user": "cdc",
		"database.server.id": "1", "time.precision.mode": "connect", "extended.headers.enabled": "false",
		"key.converter": asJSON, "key.converter.schemas.enable": "false",
		"value.converter": converter, "value.converter.schemas.enable": "false",
		"value.converter.decimal.format": "NUMERIC", "value.converter.schema.registry.url": "http://registry.invalid",
	}
	packages := strings.NewReplacer("type=K.", "type=org.apache.kafka.connect.transforms.", "type=D.", "type=io.debezium.transforms.")
	for i, link := range links {
		name := fmt.Sprint("s", i)
		properties["transforms"] += "," + name
		for option := range strings.SplitSeq(packages.Replace("type="+link), "|") {
			key, value, _ := strings.Cut(option, "=")
			properties["transforms."+name+"."+key] = value
		}
	}
	return config.ParseConnector(properties, nil)
}

func linksFormat(t *testing.T, converter string, links ...string) *envelope.Format {
	t.Helper()
	c, err := parseLinks(converter, links...)
	if err != nil {
		t.Fatal(err)
	}
	return envelope.NewFormat(c.Format, func(_, _, _ string) bool { return true }, slog.New(slog.DiscardHandler))
}

func sampleUpdate() *envelope.Change {
	table := &schemas.Table{ID: schemas.TableID{Database: "shop", Name: "sample"}, Key: []string{"id"}, Columns: []schemas.Column{
		{Name: "id", Type: schemas.Int},
		{Name: "word", Type: schemas.VarChar, Length: 40, Charset: "utf8mb4"},
		{Name: "price", Type: schemas.Decimal, Length: 8, Scale: 2},
		{Name: "born", Type: schemas.Date},
		{Name: "made", Type: schemas.DateTime},
		{Name: "seen", Type: schemas.Timestamp},
		{Name: "rank", Type: schemas.Int, Nullable: true, Declared: &schemas.Declaration{Default: new("7")}},
		{Name: "near", Type: schemas.Vector, Length: 2},
		{Name: "area", Type: schemas.Geometry},
	}}
	civil := func(year, month, day int) schemas.Value {
		return schemas.Value{Kind: schemas.KindCivil, Bits: uint64(schemas.NewCivil(year, month, day, 0, 0, 0, 0))}
	}
	vector := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, math.Float32bits(1.5)), math.Float32bits(-2e10))
	point := append([]byte{0xe6, 0x10, 0, 0, 1, 1, 0, 0, 0}, "xxxxxxxxyyyyyyyy"...)
	row := func(id int64, word string) []schemas.Value {
		return []schemas.Value{
			schemas.IntValue(id), schemas.TextValue([]byte(word)), {Kind: schemas.KindDecimal, Bits: 1250}, civil(1960, 5, 6), civil(1000, 1, 1),
			{Kind: schemas.KindInstant, Bits: 1625097600e6}, {}, {Kind: schemas.KindBytes, Bytes: vector}, {Kind: schemas.KindBytes, Bytes: point},
		}
	}
	return &envelope.Change{Op: envelope.OpUpdate, Table: table, Before: row(300, "old"), After: row(300, "secret🌵🌵"), Source: &envelope.Source{File: "f"}}
}

const takeAfter = "K.ExtractField$Value|field=after"

var stockCases = []struct {
	links []string
	// want is a part of the record's text, or of the error's.
	want string
}{
	{[]string{takeAfter, "K.Cast$Value|spec=id:int8,word:boolean,price:float32,born:string,rank:string"}, `{"id":44,"word":false,"price":12.5,"born":"1960-05-06",`},
	{[]string{takeAfter, "K.Cast$Value|spec=rank:string"}, `"rank":null`},
	{[]string{takeAfter, "K.Cast$Value|spec=rank:string|replace.null.with.default=true"}, `"rank":"7"`},
	{[]string{takeAfter, "K.Cast$Value|spec=price:string", "K.Cast$Value|spec=price:float64"}, `"price":12.5,`},
	{[]string{takeAfter, "K.MaskField$Value|fields=word,price,near,rank"}, `"word":"","price":0.00,`},
	{[]string{takeAfter, "K.MaskField$Value|fields=near,rank"}, `"rank":null,"near":[]`},
	{[]string{takeAfter, "K.TimestampConverter$Value|field=made|target.type=string|format=yyyy-MM-dd"}, `"made":"1000-01-01"`},
	{[]string{takeAfter, "K.TimestampConverter$Value|field=seen|target.type=unix|unix.precision=seconds|format=yyyy-MM-dd'T'HH:mm:ssX"}, `"seen":1625097600,`},
	{[]string{takeAfter, "K.ReplaceField$Value|whitelist=id,word,born|blacklist=born|renames=word:text", "K.HoistField$Value|field=a", "K.Flatten$Value|delimiter="},
		`{"aid":300,"atext":"secret`},
	{[]string{takeAfter, "K.ValueToKey|fields=price,rank", `K.RegexRouter|regex=p\.(.*)|replacement=$1`, "K.InsertField$Key|topic.field=t"},
		`shop.sample {"price":"BOI=","rank":null,"t":"shop.sample"}`},
	{[]string{"K.HeaderFrom$Key|fields=id|headers=a|operation=move", "K.InsertHeader|header=b|value.literal=[1, 2.50]", "K.DropHeaders|headers=c"}, `a=300 b=[1.0,2.5]`},
	{[]string{"D.ExtractChangedRecordState|header.changed.name=c", "D.HeaderToValue|headers=c|fields=meta.c|operation=move"}, `"meta":{"c":["word"]}}`},
	{[]string{"D.partitions.PartitionRouting|partition.payload.fields=change.id,change.rank|partition.topic.num=100", "K.InsertField$Key|partition.field=p!"}, `"p":7}`},
	{[]string{"D.TimezoneConverter|converted.timezone=Asia/Kolkata"}, `"seen":"2021-07-01T05:30:00+05:30"`},
	{[]string{"D.VectorToJsonConverter"}, `"near":"{ \"values\": [1.5, -2.0E10] }"`},
	{[]string{"D.SwapGeometryCoordinates", "D.GeometryFormatTransformer|format=ewkb"}, `"wkb":"AQEAACDmEAAAeXl5eXl5eXl4eHh4eHh4eA=="`},
	{[]string{"D.EnforceRecordSize|max.bytes=1|min.field.size=5", takeAfter}, `"word":"","price":12.50`},

	{[]string{takeAfter, "K.Cast$Value|spec=word:int32"}, `transform s1: field "word": its text is no number`},
	{[]string{takeAfter, "K.MaskField$Value|fields=price|replacement=0.001"}, `transform s1: field "price": it has 2 digits`},
	{[]string{takeAfter, "K.TimestampConverter$Value|field=word|target.type=Date|format=yyyy"}, `does not match the format yyyy`},
	{[]string{takeAfter, "K.TimestampConverter$Value|field=id|target.type=Date"}, `field "id": it is of type int32`},
	{[]string{"K.ExtractField$Key|field=absent"}, `transform s0: the record has no field "absent"`},
	{[]string{"K.ExtractField$Key|field=id", "K.Flatten$Key"}, `transform s1: it needs a struct`},
	{[]string{"K.InsertField$Value|topic.field=op"}, `two fields named "op"`},
	{[]string{"K.InsertField$Value|timestamp.field=at!"}, `no value for the required field "at"`},
	{[]string{"D.ExtractSchemaToNewRecord"}, `set column.propagate.source.type`},
}

func TestStockTransformsAllocateNothingAndShowNoValueInAnError(t *testing.T) {
	for _, c := range stockCases {
		e, change := linksFormat(t, asJSON, c.links...).NewEncoder(), sampleUpdate()
		for range 2 { // The second row takes the remembered way.
			records, err := e.Records(change)
			got := fmt.Sprint(err)
			for _, r := range records {
				got = fmt.Sprintf("%s %s %s", r.Topic, r.Key, r.Value)
				for _, header := range r.Headers {
					got += fmt.Sprintf(" %s=%s", header.Key, header.Value)
				}
			}
			if !strings.Contains(got, c.want) || err != nil && strings.Contains(got, "secret") {
				t.Errorf("%s\n got %s\nwant %s", c.links, got, c.want)
			}
			if err == nil && testing.AllocsPerRun(10, func() { _, _ = e.Records(change) }) > 0 {
				t.Errorf("%s allocates", c.links)
			}
		}
	}
}

func TestStockTransformsGiveAvroThatGoavroReads(t *testing.T) {
	for _, c := range stockCases {
		if _, err := linksFormat(t, asJSON, c.links...).NewEncoder().Records(sampleUpdate()); err != nil {
			continue
		}
		format, change := linksFormat(t, asAvro, c.links...), sampleUpdate()
		e := format.NewEncoder()
		_, err := e.Records(change)
		unknown, lacks := errors.AsType[*envelope.UnknownSchema](err)
		if !lacks {
			t.Fatalf("%s: %v", c.links, err)
		}
		format.Identify(unknown, 1)
		codec, err := goavro.NewCodec(unknown.Avro.Text)
		records, failure := e.Records(change)
		if err != nil || failure != nil {
			t.Fatalf("%s: %v", c.links, errors.Join(err, failure))
		}
		const framing = 5
		if _, rest, err := codec.NativeFromBinary(records[0].Value[framing:]); err != nil || len(rest) > 0 {
			t.Errorf("%s: %v, and %d bytes are left", c.links, err, len(rest))
		}
	}
}

func TestBadStockOptionsNameTheirTransform(t *testing.T) {
	for link, key := range map[string]string{
		"K.Cast$Value|spec=a:decimal":                                      "spec",
		"K.Cast$Value|spec=int8,a:string":                                  "spec",
		"K.ExtractField$Key|field=`a.b|field.syntax.version=V2":            "field",
		"K.InsertField$Value":                                              "static.field",
		"K.InsertField$Value|static.field=a":                               "static.value",
		"K.InsertField$Value|offset.field=a":                               "offset.field",
		"K.ReplaceField$Value|renames=a":                                   "renames",
		"K.MaskField$Value|fields=,":                                       "fields",
		"K.SetSchemaMetadata$Key":                                          "schema.name",
		"K.ValueToKey|fields=a,a":                                          "fields",
		"K.TimestampConverter$Value|target.type=string":                    "format",
		"K.TimestampConverter$Value|target.type=unix|format=yyyy-MM-ddTHH": "format",
		"K.RegexRouter|regex=(a)|replacement=$2":                           "replacement",
		"K.TimestampRouter|timestamp.format=HH:mm":                         "timestamp.format",
		"K.InsertHeader|header=a":                                          "value.literal",
		"K.HeaderFrom$Value|fields=a,b|headers=a|operation=copy":           "headers",
		"D.HeaderToValue|fields=a|headers=a|operation=swap":                "operation",
		"D.partitions.PartitionRouting|partition.payload.fields=a":         "partition.topic.num",
		"D.TimezoneConverter|converted.timezone=Local":                     "converted.timezone",
		"D.TimezoneConverter|converted.timezone=UTC|include.list=a:b:c":    "include.list",
		"D.SchemaChangeEventFilter|schema.change.event.exclude.list=GRANT": "schema.change.event.exclude.list",
		"D.EnforceRecordSize|max.bytes=1|compression.ratio=NaN":            "compression.ratio",
		"D.SwapGeometryCoordinates|srids=WGS84":                            "srids",
		"D.tracing.ActivateTracingSpan":                                    "type",
	} {
		_, err := parseLinks(asJSON, link)
		problems, _ := errors.AsType[config.Problems](err)
		if len(problems) != 1 || problems[0].Key != "transforms.s0."+key || !strings.HasPrefix(problems[0].Cause, "transform s0: ") {
			t.Errorf("%s: got %v, want a problem with %s", link, err, key)
		}
	}
}
