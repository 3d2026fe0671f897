package script

import (
	"fmt"
	"strconv"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"
)

// A Struct is a value whose fields are read on demand.
type Struct interface {
	Names() []string
	Field(name string) (value any, found bool)
}

// The functions that are patched into an expression, which cannot spell their names itself.
const (
	strictField  = "field of"          // a.b
	lenientField = "optional field of" // a?.b
	wholeValue   = "whole of"          // a, where more is wanted of it than one field
)

// A fieldError is a field that is not there. Its name is empty if it may not be shown.
type fieldError struct {
	name  string
	ofNil bool
}

func (e *fieldError) Error() string {
	name := "<computed>"
	if e.name != "" {
		name = strconv.Quote(e.name)
	}
	if e.ofNil {
		return fmt.Sprintf("it reads %s of nil; write ?. where a value may be nil", name)
	}
	return fmt.Sprintf("the record has no field %s; write ?. before a field that only some records have", name)
}

func field(from, name any, strict bool) (any, error) {
	text, _ := name.(string)
	var value any
	var found bool
	switch from := from.(type) {
	case nil:
		if strict {
			return nil, &fieldError{name: text, ofNil: true}
		}
	case Struct:
		value, found = from.Field(text)
	case map[string]any:
		value, found = from[text]
	default:
		value, found = runtime.Fetch(from, name), true
	}
	if !found && strict {
		return nil, &fieldError{name: text}
	}
	return value, nil
}

// whole turns a Struct into a map, on which expr's operators and functions work.
func whole(value any) any {
	s, isStruct := value.(Struct)
	if !isStruct {
		return value
	}
	fields := map[string]any{}
	for _, name := range s.Names() {
		member, _ := s.Field(name)
		fields[name] = whole(member)
	}
	return fields
}

type memberPatcher struct {
	// method is the name of one that the expression calls.
	method string
	// spelt lists the fields that it names, as opposed to those whose names it computes.
	spelt []string
}

// Visit meets a node after its operands. It wraps all that may be a Struct, and the node above unwraps what it can use as it is.
func (m *memberPatcher) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if n.Value == "key" || n.Value == "value" || n.Value == "header" {
			ast.Patch(node, call(wholeValue, n))
		}
	case *ast.BinaryNode:
		if _, withNil := n.Right.(*ast.NilNode); withNil && (n.Operator == "==" || n.Operator == "!=") {
			n.Left = unwrapped(n.Left)
		}
	case *ast.MemberNode:
		if n.Method {
			m.method = n.Property.String()
			return
		}
		if name, isLiteral := n.Property.(*ast.StringNode); isLiteral {
			m.spelt = append(m.spelt, name.Value)
		}
		from, function := unwrapped(n.Node), strictField
		if n.Optional || calls(from, lenientField) { // a?.b.c is nil if a is
			function = lenientField
		}
		ast.Patch(node, call(wholeValue, call(function, from, n.Property)))
	}
}

func call(function string, arguments ...ast.Node) *ast.CallNode {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: arguments}
}

func calls(node ast.Node, function string) bool {
	c, isCall := node.(*ast.CallNode)
	return isCall && c.Callee.String() == function
}

func unwrapped(node ast.Node) ast.Node {
	if calls(node, wholeValue) {
		return node.(*ast.CallNode).Arguments[0]
	}
	return node
}
