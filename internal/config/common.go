package config

import (
	"errors"
	"math"
)

// JSONConverter is the class of the only converter.
const JSONConverter = "org.apache.kafka.connect.json.JsonConverter"

const defaultMaxRecordBytes = 1 << 20

// converterRows covers key.converter or value.converter. If inherits is set, the options count
// only beside the class, as in Connect, where a connector without one takes the worker's converter whole.
func converterRows[S any](key string, inherits bool, converter func(*S) *Converter) table[S] {
	class := honour(key, JSONConverter, "the converter's class", parser[S]{
		accepts: []string{JSONConverter},
		set: func(settings *S, value string) error {
			*converter(settings) = Converter{Schemas: true}
			if check[S](oneOf(JSONConverter, "JsonConverter", "Json")).set(settings, value) != nil {
				return errors.New("binwire does not support other converters yet; use " + JSONConverter)
			}
			return nil
		},
	})
	options := table[S]{
		honour(key+".schemas.enable", "true", "whether each record carries its schema",
			boolean(func(s *S) *bool { return &converter(s).Schemas })),
		honour(key+".decimal.format", "BASE64", "how a precise decimal is written",
			toggle(func(s *S) *bool { return &converter(s).NumericDecimals }, "NUMERIC", "BASE64")),
		honour(key+".replace.null.with.default", "", "unset, a column's NULL stays null; true writes its default, as Debezium does",
			choice(func(s *S) *NullHandling { return &converter(s).Nulls }, NullsReplaced, NullsKept)),
	}
	if inherits {
		class.fallback = ""
		class.about = "unset, the worker's converter applies with the worker's options, and the three options below are unused"
		for i := range options {
			options[i].moot = func(given map[string]string) bool { return !isSet(given, key) }
		}
	}
	return append(table[S]{class}, options...)
}

// producerRows covers the producer's settings under prefix.
func producerRows[S any](prefix, fallback, about string, maxRecordBytes func(*S) *int) table[S] {
	return table[S]{
		honour(prefix+"max.request.size", fallback, about, into(maxRecordBytes, between(1, math.MaxInt32))),
		refuse[S]("other partitioners", prefix+"partitioner.class"),
		refuse[S]("partitioning without keys", prefix+"partitioner.ignore.keys").unless("false"),
		refuse[S]("producer interceptors", prefix+"interceptor.classes"),
	}
}

// clientRows covers the settings of Connect's Kafka clients, whose prefixes end in infix.
func clientRows[S any](infix string) table[S] {
	each := func(keys ...string) []string {
		var all []string
		for _, client := range []string{"producer.", "consumer.", "admin."} {
			for _, key := range keys {
				all = append(all, client+infix+key)
			}
		}
		return all
	}
	return table[S]{
		refuse[S]("a second Kafka cluster", each("bootstrap.servers")...),
		refuse[S]("secure connections to Kafka", each("security.protocol")...).unless("PLAINTEXT"),
		refuse[S]("secure connections to Kafka", each("ssl.*", "sasl.*")...),
		ignore[S]("binwire's clients tune themselves, and always produce idempotently with acks=all and lz4", each("*")...),
	}
}

func headerConverterRow[S any]() property[S] {
	return refuse[S]("other header converters", "header.converter").
		unless("org.apache.kafka.connect.storage.SimpleHeaderConverter", "SimpleHeaderConverter")
}
