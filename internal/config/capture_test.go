package config

import (
	"testing"
	"time"
)

func TestCaptureProperties(t *testing.T) {
	defaults := mustParse(t, nil).Capture
	if defaults.HeartbeatInterval != 0 || defaults.MaxTables != 0 || defaults.Undefined != FailureStops || defaults.Unreadable != FailureStops {
		t.Errorf("the defaults are %+v", defaults)
	}
	c := mustParse(t, nil, "heartbeat.interval.ms=1500", "heartbeat.action.query=DO 1", "guardrail.collections.max=7", "guardrail.collections.limit.action=FAIL",
		"inconsistent.schema.handling.mode=ignore", "event.deserialization.failure.handling.mode=warn", history+".skip.unparseable.ddl=true")
	if got := c.Capture; got.HeartbeatInterval != 1500*time.Millisecond || got.HeartbeatQuery != "DO 1" || got.MaxTables != 7 || !got.MaxTablesStops ||
		got.Undefined != FailureSkips || got.Unreadable != FailureWarns || len(c.Unused) > 0 {
		t.Errorf("parsed %+v, and left %v unused", got, c.Unused)
	}
}

func TestBadCaptureProperties(t *testing.T) {
	for _, c := range []struct{ key, value, cause string }{
		{"heartbeat.interval.ms", "-1", "whole number"},
		{"guardrail.collections.limit.action", "skip", "fail or warn"},
		{"inconsistent.schema.handling.mode", "drop", "fail or warn or skip or ignore"},
		{ddlFilterKey, "CREATE (", "regular expression"},
	} {
		_, err := ParseConnector(with(leastConnector, c.key+"="+c.value), nil)
		wantProblem(t, err, c.key, c.cause)
	}
}

func TestTheDDLFilterMatchesWholeStatementsAcrossLines(t *testing.T) {
	capture := mustParse(t, nil, ddlFilterKey+"=flush .*,CREATE EVENT .*").Capture
	for statement, want := range map[string]bool{"FLUSH TABLES": true, "create event e\nON SCHEDULE": true, "/* */ FLUSH TABLES": false} {
		if got, err := capture.FiltersOut([]byte(statement)); got != want || err != nil {
			t.Errorf("%q is filtered: %v, %v", statement, got, err)
		}
	}
}

func TestPostProcessors(t *testing.T) {
	for _, prefix := range []string{"again.", "post.processors.again."} {
		c := mustParse(t, nil, "post.processors=again", prefix+"type="+reselectClass, prefix+"reselect.columns.include.list=d.t:a.*", prefix+"reselect.use.event.key=true")
		r := c.Capture.Reselections[0]
		listed, _ := r.Covers("d.t", "AB")
		unlisted, _ := r.Covers("d.t", "b")
		if !listed || unlisted || !r.ByEventKey || r.Stops || len(c.Unused) > 0 {
			t.Errorf("parsed %+v, and left %v unused", r, c.Unused)
		}
	}
	base := with(leastConnector, "post.processors=again", "again.type="+reselectClass)
	_, err := ParseConnector(with(base, "again.type=com.example.Mine"), nil)
	wantProblem(t, err, "again.type", "no Java class")
	_, err = ParseConnector(with(base, "skip.messages.without.change=true"), nil)
	wantProblem(t, err, "post.processors", "remove one of them")
}
