package config

import (
	"errors"
	"fmt"
	"strings"
)

// commaList cuts a list at its commas, and drops blank entries.
func commaList(value string) (entries []string) {
	for entry := range strings.SplitSeq(value, ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// listItems also cuts at spaces, as Kafka's lists of plain words allow.
func listItems(list string) []string {
	return strings.Fields(strings.ReplaceAll(list, ",", " "))
}

// nameList accepts a list of at least one name.
func nameList[S any](field func(*S) *[]string) parser[S] {
	return into(field, func(value string) ([]string, error) {
		names := commaList(value)
		if len(names) == 0 {
			return nil, errors.New("list at least one name")
		}
		return names, nil
	})
}

// eachOf reads a list with the reader of one item.
func eachOf[T any](read func(string) (T, error)) func(string) ([]T, error) {
	return func(value string) (items []T, _ error) {
		for _, text := range commaList(value) {
			item, err := read(text)
			if err != nil {
				return nil, fmt.Errorf("for %.200q, %w", text, err)
			}
			items = append(items, item)
		}
		return items, nil
	}
}
