package config

import "errors"

const (
	postProcessorsKey = "post.processors"
	reselectClass     = "io.debezium.processors.reselect.ReselectColumnsPostProcessor"
)

// Reselection is a ReselectColumnsPostProcessor, which replaces the nulls of a changed row with what the table holds by now.
type Reselection struct {
	// ByEventKey finds the row by its event's key, and not by its table's.
	ByEventKey bool
	// Stops says that a row which cannot be read is a stop, and not a warning.
	Stops bool

	included, excluded Names
}

// Covers reports whether a column of db.table is read again. As in Debezium, an include list overrules an exclude list.
func (r *Reselection) Covers(table, column string) (bool, error) {
	if len(r.included.patterns) > 0 {
		return r.included.Matches(table + ":" + column)
	}
	excluded, err := r.excluded.Matches(table + ":" + column)
	return !excluded, err
}

// parsePostProcessors reads each alias's properties, which may have post.processors before them.
func parsePostProcessors(c *Connector, found *findings) {
	for _, alias := range commaList(found.given[postProcessorsKey]) {
		options := converterOptions{postProcessorsKey + "." + alias + ".", found}
		if isSet(found.given, alias+".type") && !isSet(found.given, options.prefix+"type") {
			options.prefix = alias + "."
		}
		if reselection, active := parseReselection(options); active {
			c.Capture.Reselections = append(c.Capture.Reselections, reselection)
		}
	}
	if len(c.Capture.Reselections) > 0 && c.Format.SkipUnchanged {
		found.refuse(postProcessorsKey, "with skip.messages.without.change, whether an update is published would depend on when it is read; remove one of them")
	}
}

// parseReselection leaves reselect.unavailable.values unused, since no event has a placeholder for a value.
func parseReselection(o converterOptions) (r Reselection, active bool) {
	option(o, "type", "", func(class string) (string, error) {
		if class != reselectClass {
			return "", errors.New("binwire runs no Java class, and the one post processor built in is " + reselectClass + "; name that, or remove the alias")
		}
		return class, nil
	})
	r.included = o.rule(NoConverter, "reselect.columns.include.list", "").Names
	r.excluded = o.rule(NoConverter, "reselect.columns.exclude.list", "").Names
	r.ByEventKey = option(o, "reselect.use.event.key", "false", oneOf("true", "false")) == "true"
	r.Stops = option(o, "reselect.error.handling.mode", "warn", oneOf("warn", "fail")) == "fail"
	return r, o.isOn("reselect.null.values")
}
