package envelope

import "github.com/binwire/binwire/schemas"

// Notification tells of a step of a snapshot.
type Notification struct {
	ID, Type, Aggregate string
	// Data is additional_data, in the order in which it is written.
	Data []Detail
}

// Detail is one entry of a notification's data.
type Detail struct{ Name, Value string }

func (e *Encoder) addNotification() {
	f, n := e.format, e.change.Notification
	data := &shape{composite: true, schema: &schemas.Schema{
		Type: schemas.ConnectMap, Optional: true, Keys: required(schemas.ConnectString), Items: required(schemas.ConnectString),
	}}
	for _, detail := range n.Data {
		value := text(detail.Value)
		data.schema.Fields, data.parts = append(data.schema.Fields, schemas.Field{Name: detail.Name, Schema: value.schema}), append(data.parts, value)
	}
	key := structOf(commonSchemas+"NotificationKey", 1, field{"id", text(n.ID)})
	value := structOf(commonSchemas+"Notification", 1,
		field{"id", text(n.ID)},
		field{"type", text(n.Type)},
		field{"aggregate_type", text(n.Aggregate)},
		field{"additional_data", data},
		field{"timestamp", slotOf(required(schemas.ConnectInt64), clockBank, millisSlot)},
	)
	e.records = append(e.records, Record{
		Topic: f.settings.NotificationTopic, Key: e.render(f.keyNotation().compile(key)), Value: e.render(f.valueNotation().compile(value)),
		Headers: e.noHeaders, Role: RoleNotification,
	})
}
