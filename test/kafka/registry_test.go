package kafka_test

import (
	"fmt"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/registry"
	"github.com/binwire/binwire/test/stack"
)

// Avro's bytes have no names, so under the other order's id a consumer would read each value into the wrong column.
func TestALookUpNeverGivesTheIDOfAnotherOrderOfFields(t *testing.T) {
	server := stack.Use(stack.StartRegistry())(t)
	row := func(space, first, second string) schemas.Avro {
		const form = `{"type":"record",%s"name":"Row","fields":[{"name":%q,"type":"int"},{"name":%q,"type":"int"}]}`
		return schemas.Avro{Text: fmt.Sprintf(form, space, first, second)}
	}
	before, moved, respaced := row("", "a", "b"), row("", "b", "a"), row("  ", "a", "b")
	for topic, settings := range map[string]config.Registry{
		"confluent":  {URLs: []string{server.URL()}},
		"normalized": {URLs: []string{server.URL()}, Normalizes: true},
		"apicurio":   {URLs: []string{server.ApicurioURL()}, Apicurio: true},
		"latest":     {URLs: []string{server.ApicurioURL()}, Apicurio: true, UsesLatest: true},
	} {
		t.Run(topic, func(t *testing.T) {
			id := func(schema schemas.Avro, registers bool) (int64, error) {
				settings.Registers = registers
				return registry.New(&settings).ID(t.Context(), topic, false, schema)
			}
			check := func(schema schemas.Avro, want int64) {
				t.Helper()
				if found, err := id(schema, false); found != want || err != nil {
					t.Errorf("%s has the id %d, want %d: %v", schema.Text, found, want, err)
				}
			}
			first := stack.Must(id(before, true))(t)
			if settings.Apicurio {
				check(respaced, first)
			}
			_, err := id(moved, false)
			checkError(t, err, nil, "turn auto-registration on")

			second := stack.Must(id(moved, true))(t)
			if second == first {
				t.Fatalf("both orders have the id %d", first)
			}
			check(before, first)
			check(moved, second)
		})
	}
}
