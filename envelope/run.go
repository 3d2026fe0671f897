package envelope

import (
	"errors"
	"fmt"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// A memo is the text that a step's inner program wrote for one edition of its bank.
type memo struct {
	step    *step
	edition uint64
	text    []byte
}

// render runs a program on the current change. The result is of no use if e.failure is then set.
func (e *Encoder) render(p *program) []byte {
	start := len(e.out)
	e.out = append(e.run(append(e.out, p.head.Value()...), p.steps), p.tail...)
	return e.out[start:len(e.out):len(e.out)]
}

func (e *Encoder) run(dst []byte, steps []step) []byte {
	for i := range steps {
		s := &steps[i]
		if s.style.form == asSteadyRun {
			dst = e.runSteady(dst, s)
			continue
		}
		dst = append(dst, s.lead...)
		value := &e.row.Banks[s.bank][s.slot]
		if s.conversion != nil && value.Kind != schemas.KindNull {
			if err := s.conversion.Apply(value, &e.converted); err != nil {
				e.converted.Value = e.standIn(s, err)
			}
			value = &e.converted.Value
		}
		switch {
		case value.Kind == schemas.KindNull:
			if dst = append(dst, s.null...); s.null == "" && s.style.form != asOmittable {
				e.fail(s, errRequired)
			}
		case s.inner != nil:
			dst = append(e.run(dst, s.inner.steps), s.inner.tail...)
		default:
			dst = s.style.append(dst, value)
		}
	}
	return dst
}

func (e *Encoder) runSteady(dst []byte, s *step) []byte {
	for int(s.slot) >= len(e.memos) {
		e.memos = append(e.memos, memo{})
	}
	m := &e.memos[s.slot]
	if m.step != s || m.edition != e.editions[s.bank] {
		m.step, m.edition, m.text = s, e.editions[s.bank], e.run(m.text[:0], s.inner.steps)
		if e.failure != nil { // the text may lack a value, and the next row has to fail for it too
			m.step = nil
		}
	}
	return append(dst, m.text...)
}

// errNullResult is for a slot that is no column's.
var errNullResult = errors.New("a transform gives null for a field that its schema requires; make the field optional")

var errRequired = errors.New("the connector's definition of the column says NOT NULL, so it is out of date; " +
	"read the definitions again with snapshot.mode=recovery")

// fail refuses the change for the value that a step reads.
func (e *Encoder) fail(s *step, cause error) {
	if s.bank != shape.BeforeBank && s.bank != shape.AfterBank {
		e.refuse(errNullResult)
	} else if e.failure == nil {
		e.refuse(fmt.Errorf("%s: %w", e.describeSlot(s), cause))
	}
}

// standIn applies the failure mode to a value that cannot be converted.
func (e *Encoder) standIn(s *step, cause error) schemas.Value {
	value, ok := s.conversion.StandIn(cause)
	if !ok {
		e.fail(s, cause)
	} else if e.format.settings.Types.Unconvertible == config.FailureWarns {
		e.warn(s)
	}
	return value
}

// warn logs at most one stand-in a minute for each table.
func (e *Encoder) warn(s *step) {
	const quietMillis = 60_000
	now, until := e.now(), e.plan.quietUntil.Load()
	if now >= until && e.plan.quietUntil.CompareAndSwap(until, now+quietMillis) {
		e.format.log.Warn("a value cannot be converted, so null, its column's default or the epoch is published instead; "+
			"others in this table are not logged for a minute", "change", e.format.Describe(e.change), "value", e.describeSlot(s))
	}
}

func (e *Encoder) describeSlot(s *step) string {
	return fmt.Sprintf("column %s holds %s", e.table.Columns[s.slot].Name, e.format.describeColumn(e.table, int(s.slot), &e.row.Banks[s.bank][s.slot]))
}
