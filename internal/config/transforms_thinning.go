package config

// Thins names the first transform that may drop records of a table's topic, or parts of them, by what each holds. It is empty if there is none.
func (f *Format) Thins(topic string) string {
	for _, t := range f.Transforms {
		if applies, known := t.appliesTo(topic); (applies || !known) && thins(t.Options, topic) {
			return t.Name
		}
		topic = t.destination(topic)
	}
	return ""
}

func thins(options any, topic string) bool {
	switch o := options.(type) {
	case *Script:
		_, matched, _ := o.Topics.Apply(topic) // a failure is for the transform to meet again
		return matched || !o.Limited
	case *Unwrap:
		return o.DropHeader != ""
	case *RecordSize:
		return true
	default:
		return false
	}
}
