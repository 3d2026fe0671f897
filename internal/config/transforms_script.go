package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/binwire/binwire/internal/config/script"
)

// Script holds the options of Debezium's Filter and ContentBasedRouter.
type Script struct {
	Program *script.Program
	// Routes says that the program gives a topic. Otherwise it says whether the record is kept.
	Routes bool
	// Topics, if Limited, matches the topics whose records are evaluated.
	Topics  Rewrite
	Limited bool
	// OnNull is keep, drop or evaluate.
	OnNull string
}

func scriptClass(name, key, about string, result reflect.Kind) []pluginClass {
	rows := table[Script]{
		require("language", "expr", check[Script](scriptLanguage, "expr")),
		require(key, about, anyText[Script]()), // compiled once the language is known
		honour("topic.regex", "", "a regular expression for the topics whose records are evaluated; others pass",
			regexOf(func(o *Script) *Rewrite { return &o.Topics })),
		honour("null.handling.mode", "keep", "what happens to a record whose value is null",
			choice(func(o *Script) *string { return &o.OnNull }, "keep", "drop", "evaluate")),
	}
	return class(debeziumPackage+name, rows, func(o *Script, found *findings) {
		var err error
		if o.Program, err = script.Compile(found.given[key], result); err != nil {
			found.refuse(key, fmt.Sprintf("the expression does not compile: %.500s; docs/transforms.md has examples", err))
		}
		o.Routes, o.Limited = result == reflect.String, isSet(found.given, "topic.regex")
	})
}

func scriptLanguage(value string) (string, error) {
	if !strings.EqualFold(value, "expr") {
		return "", errors.New("binwire cannot run Groovy, JavaScript or WebAssembly; set it to expr, and see " +
			`"Expressions" in docs/transforms.md for equivalent examples`)
	}
	return value, nil
}
