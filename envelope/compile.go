package envelope

import (
	"cmp"
	"slices"
	"sync"
	"unique"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// A program writes one shape: its head, then each step, then its tail.
type program struct {
	// head holds the schema, which is long and the same for all of a table's operations, or else its id.
	head  unique.Handle[string]
	steps []step
	tail  string
	// headers are those that the converter adds to the record.
	headers []Header
}

// size is about the bytes that p holds, and 0 for nil.
func (p *program) size() int {
	const programBytes, stepBytes = 96, 96
	if p == nil {
		return 0
	}
	size := programBytes + len(p.tail)
	if p.head != (unique.Handle[string]{}) { // an inner program has none
		size += len(p.head.Value())
	}
	for i := range p.steps {
		size += stepBytes + len(p.steps[i].lead) + p.steps[i].inner.size()
	}
	return size
}

// A step writes its lead and then one slot, or else runs an inner program. Each table has dozens, so it is kept small.
type step struct {
	lead string
	// null is what to write for a null slot. It is empty if the schema allows none, unless the form is asOmittable.
	null       string
	conversion *schemas.Conversion
	// inner writes the struct that a column's slot holds. With the form asSteadyRun it holds neighbouring steps that
	// all read one steady bank, whose text the encoder keeps, in its memo number slot, until the bank changes.
	inner *program
	slot  int32
	bank  shape.Bank
	style style
}

// A notation is a converter's way to write Connect values.
type notation interface {
	// styleOf says how to write a leaf that is not null.
	styleOf(*schemas.Schema) style
	// null is what stands for null under an optional schema.
	null(*schemas.Schema) string
	// addParts adds a struct, array or map that is not null.
	addParts(*compiler, *shape.Shape)
}

func compile(n notation, nulls config.NullHandling, s *shape.Shape, head []byte, tail string) (*program, error) {
	c := compilers.Get().(*compiler)
	defer compilers.Put(c)
	*c = compiler{notation: n, nulls: nulls, steps: c.steps[:0], pending: c.pending[:0]}
	c.add(s)
	return &program{head: unique.Make(string(head)), steps: groupSteadySteps(c.steps), tail: string(c.pending) + tail}, c.err
}

// compilers keeps the working space, since thousands of tables may have to be compiled again and again.
var compilers = sync.Pool{New: func() any { return new(compiler) }}

type compiler struct {
	notation notation
	nulls    config.NullHandling
	steps    []step
	// pending is the constant text since the last step.
	pending []byte
	err     error
}

func (c *compiler) add(s *shape.Shape) {
	switch {
	case s.Bank != shape.NoBank && s.Composite:
		c.addStep(s, step{null: c.nullText(s), inner: c.nest(func(inner *compiler) { c.notation.addParts(inner, s) })})
	case s.Bank != shape.NoBank:
		c.addStep(s, step{null: c.nullText(s), style: c.notation.styleOf(s.Schema)})
	case s.Composite:
		c.notation.addParts(c, s)
	case s.Constant.Kind != schemas.KindNull:
		c.pending = c.notation.styleOf(s.Schema).append(c.pending, &s.Constant)
	case c.nullText(s) == "":
		c.err = cmp.Or(c.err, errNullResult)
	default:
		c.pending = append(c.pending, c.nullText(s)...)
	}
}

// addStep completes a step that reads the slot of s.
func (c *compiler) addStep(s *shape.Shape, next step) {
	next.lead, next.bank, next.slot, next.conversion = string(c.pending), s.Bank, int32(s.Slot), s.Conversion
	c.steps, c.pending = append(c.steps, next), c.pending[:0]
}

// nest returns the inner program of what fill adds.
func (c *compiler) nest(fill func(*compiler)) *program {
	inner := compiler{notation: c.notation, nulls: c.nulls}
	fill(&inner)
	c.err = cmp.Or(c.err, inner.err)
	return &program{steps: inner.steps, tail: string(inner.pending)}
}

func (c *compiler) nullText(s *shape.Shape) string {
	if s.Schema.Optional {
		s = s.OrDefault(c.nulls)
	}
	switch forNull := s.IfNull(); {
	case forNull.Kind != schemas.KindNull:
		return string(c.notation.styleOf(s.Schema).append(nil, &forNull))
	case !s.Schema.Optional:
		return ""
	default:
		return c.notation.null(s.Schema)
	}
}

// groupSteadySteps makes one step of each run of neighbours that read the same steady bank. It overwrites steps.
func groupSteadySteps(steps []step) []step {
	grouped := steps[:0]
	var memos int32
	for len(steps) > 0 {
		next, length := steps[0], 0
		// An inner program may read other banks.
		for length < len(steps) && next.bank.Steady() && steps[length].bank == next.bank && steps[length].inner == nil {
			length++
		}
		if length > 0 {
			next = step{bank: next.bank, slot: memos, style: style{form: asSteadyRun}, inner: &program{steps: slices.Clone(steps[:length])}}
			memos++
		}
		grouped, steps = append(grouped, next), steps[max(length, 1):]
	}
	return slices.Clone(grouped)
}
