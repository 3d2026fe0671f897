package config

import "strings"

// FieldPath leads from a struct through the structs inside it to a field.
type FieldPath []string

const syntaxKey = "field.syntax.version"

func syntaxRow[S any]() property[S] {
	return honour(syntaxKey, "V1", "V2 reads a.b as a field of a field, and `a.b` as one name", checkOneOf[S]("V1", "V2"))
}

// pathOf reads one name of an option in the syntax that syntaxRow selects.
func pathOf(name, option string, found *findings) FieldPath {
	if !isSetTo(found.given, syntaxKey, "V2") {
		return FieldPath{name}
	}
	var path FieldPath
	for rest, more := name, true; more; {
		var step string
		if !strings.HasPrefix(rest, "`") {
			step, rest, more = strings.Cut(rest, ".")
		} else if end := closingBacktick(rest); end > 0 {
			step = strings.ReplaceAll(rest[1:end], "\\`.", "`.")
			rest, more = strings.CutPrefix(rest[end+1:], ".")
		} else {
			found.refuse(option, "a backtick is not closed; write `a.b`.c for the field c of a.b")
			return nil
		}
		path = append(path, step)
	}
	return path
}

// closingBacktick finds the first that ends a step and has no backslash before it, or returns 0.
func closingBacktick(path string) int {
	for i := 1; i < len(path); i++ {
		if path[i] == '`' && path[i-1] != '\\' && (i+1 == len(path) || path[i+1] == '.') {
			return i
		}
	}
	return 0
}
