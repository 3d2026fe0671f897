// Package script compiles and runs the expressions of Debezium's Filter and ContentBasedRouter, in the expr language.
//
// A record's structs are read a field at a time, as the expression asks for them. A field that does not exist is an
// error, as it is for a script on Kafka Connect, so that a misspelt name cannot drop every record. After ?. it is nil.
//
// Many goroutines may run one [Program] at once, each on a [Record] of its own.
package script

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"
)

// Record holds the variables of an expression.
type Record struct {
	Topic       string `expr:"topic"`
	Key         any    `expr:"key"`
	Value       any    `expr:"value"`
	KeySchema   any    `expr:"keySchema"`
	ValueSchema any    `expr:"valueSchema"`
	Header      any    `expr:"header"`
}

// A Program is a compiled expression. Many goroutines may run it at once.
type Program struct {
	compiled *vm.Program
	spelt    []string
}

// Compile refuses an expression whose result cannot be of the given kind.
func Compile(expression string, result reflect.Kind) (*Program, error) {
	members := &memberPatcher{}
	compiled, err := expr.Compile(expression, expr.Env(&Record{}), expr.Patch(members),
		expr.DisableBuiltin("now"), // a replay has to make the same records
		expr.Function(wholeValue, func(args ...any) (any, error) { return whole(args[0]), nil }),
		expr.Function(strictField, func(args ...any) (any, error) { return field(args[0], args[1], true) }),
		expr.Function(lenientField, func(args ...any) (any, error) { return field(args[0], args[1], false) }))
	switch {
	case members.method != "":
		return nil, fmt.Errorf("it calls the method %s, and a record has only fields, such as value.after.id", members.method)
	case err != nil:
		return nil, firstLine(err)
	}
	if t := compiled.Node().Type(); t != nil && t.Kind() != reflect.Interface && t.Kind() != result {
		return nil, fmt.Errorf("it gives %s, and has to give %s", t, result)
	}
	return &Program{compiled, members.spelt}, nil
}

// Run evaluates the expression. Its error shows no value, since a later transform may be meant to hide it.
func (p *Program) Run(record *Record) (any, error) {
	result, err := vm.Run(p.compiled, record)
	if err != nil {
		return nil, p.withoutValues(err)
	}
	return result, nil
}

// mismatch finds those of expr's messages that name only an operator and its operands' types.
var mismatch = sync.OnceValue(func() *regexp.Regexp {
	const operand = `(?:<nil>|bool|int|float64|string)`
	return regexp.MustCompile(`^invalid operation: ` + operand + ` [-+*/%<>=]+ ` + operand + `$`)
})

// withoutValues keeps of a failure its place in the expression, and its message only if that is known to quote nothing.
func (p *Program) withoutValues(err error) error {
	message := "an operator or function is given a value that it cannot take"
	failure, placed := errors.AsType[*file.Error](err)
	if !placed {
		return errors.New(message)
	}
	if missing, isField := errors.AsType[*fieldError](err); isField {
		if !slices.Contains(p.spelt, missing.name) {
			missing.name = ""
		}
		message = missing.Error()
	} else if mismatch().MatchString(failure.Message) {
		message = failure.Message
	}
	return fmt.Errorf("%s (%d:%d)", message, failure.Line, failure.Column+1)
}

// firstLine leaves out the lines in which expr repeats the expression.
func firstLine(err error) error {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return errors.New(line)
}
