package registry

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
)

// Schema returns the text of the schema that has an id.
func (c *Client) Schema(ctx context.Context, id int64) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.connectLocked(); err != nil {
		return "", err
	}
	var failure error
	for _, s := range c.servers {
		schema, err := s.read(ctx, id)
		if err == nil || ctx.Err() != nil {
			return schema, context.Cause(ctx)
		}
		if failure = cmp.Or(failure, fmt.Errorf("the schema registry at %s gives no schema for id %d: %w", s.url, id, causeOf(err))); !isOutage(err) {
			break
		}
	}
	return "", failure
}

func (c confluent) read(ctx context.Context, id int64) (string, error) {
	var found struct{ Schema string }
	_, err := confluentID(1, c.client.Do(ctx, http.MethodGet, "/schemas/ids/"+strconv.FormatInt(id, 10), nil, &found))
	return found.Schema, err
}

func (a *apicurio) read(ctx context.Context, id int64) (string, error) {
	path := "/ids/globalIds/" + strconv.FormatInt(id, 10) + "?dereference=true"
	if a.contentIDs {
		path = "/ids/contentIds/" + strconv.FormatInt(id, 10) + "/"
	}
	schema, err := a.call(ctx, http.MethodGet, path, http.Header{}, "")
	return string(schema), err
}
