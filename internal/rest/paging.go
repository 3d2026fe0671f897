package rest

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// usualRows and mostRows are those of one page of a list.
const usualRows, mostRows = 100, 1000

// listing says how many items a list has, and how many of them pass the query's filter.
type listing struct {
	Total   int `json:"total"`
	Matched int `json:"matched"`
}

// pageOf filters items by their tables' names, sorts them if there is an order, and cuts out the page that the query asks for.
func pageOf[T any](r *http.Request, items []T, table func(T) string, order func(a, b T) int) (listing, []T, error) {
	offset, limit, err := pageBounds(r)
	if err != nil {
		return listing{}, nil, err
	}
	total := len(items)
	if wanted := strings.ToLower(strings.TrimSpace(r.URL.Query().Get("filter"))); wanted != "" {
		items = slices.DeleteFunc(items, func(item T) bool { return !strings.Contains(strings.ToLower(table(item)), wanted) })
	}
	if order != nil {
		slices.SortFunc(items, order)
	}
	rest := items[min(offset, len(items)):]
	return listing{total, len(items)}, listOf(rest[:min(limit, len(rest))]), nil
}

func pageBounds(r *http.Request) (offset, limit int, _ error) {
	offset, offsetErr := countIn(r, "offset", 0, math.MaxInt32)
	limit, limitErr := countIn(r, "limit", usualRows, mostRows)
	return offset, limit, cmp.Or(offsetErr, limitErr)
}

func countIn(r *http.Request, key string, usual, most int) (int, error) {
	text := r.URL.Query().Get(key)
	if text == "" {
		return usual, nil
	}
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 || count > most {
		return 0, fail(http.StatusBadRequest, "%s has to be a whole number from 0 to %d", key, most)
	}
	return count, nil
}
