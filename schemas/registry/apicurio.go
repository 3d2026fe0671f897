package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// apicurio speaks version 2 of that registry's own API, which alone has groups and global ids.
type apicurio struct {
	client     *http.Client
	base       *url.URL
	contentIDs bool
}

// A version is the part of an artifact's metadata that identifies its schema.
type version struct{ GlobalID, ContentID int64 }

func (a *apicurio) register(ctx context.Context, s subject, schema string) (int64, error) {
	header := http.Header{"X-Registry-Artifactid": {s.name}, "X-Registry-Artifacttype": {"AVRO"}}
	found, err := a.version(ctx, http.MethodPost, artifactsOf(s)+"?ifExists=RETURN_OR_UPDATE&canonical=false", header, schema)
	return a.idOf(found), err
}

// find asks for the very text first, since several versions can share a canonical form.
func (a *apicurio) find(ctx context.Context, s subject, schema string) (int64, string, error) {
	found, err := a.version(ctx, http.MethodPost, metaDataOf(s)+"?canonical=false", http.Header{}, schema)
	if statusOf(err) != http.StatusNotFound {
		return a.idOf(found), schema, err
	}
	return a.versionWithText(ctx, http.MethodPost, metaDataOf(s)+"?canonical=true", schema)
}

func (a *apicurio) latest(ctx context.Context, s subject) (int64, string, error) {
	return a.versionWithText(ctx, http.MethodGet, metaDataOf(s), "")
}

func (a *apicurio) versionWithText(ctx context.Context, method, path, body string) (int64, string, error) {
	found, err := a.version(ctx, method, path, http.Header{}, body)
	if err != nil {
		return 0, "", err
	}
	schema, err := a.call(ctx, http.MethodGet, textOf(found.GlobalID), http.Header{}, "")
	return a.idOf(found), string(schema), err
}

func (a *apicurio) read(ctx context.Context, id int64) (string, error) {
	path := textOf(id)
	if a.contentIDs {
		path = "/ids/contentIds/" + strconv.FormatInt(id, 10) + "/"
	}
	schema, err := a.call(ctx, http.MethodGet, path, http.Header{}, "")
	return string(schema), err
}

func (a *apicurio) list(ctx context.Context) error {
	var found struct{ Count *int }
	answer, err := a.call(ctx, http.MethodGet, "/search/artifacts?limit=1", http.Header{}, "")
	if err == nil && (json.Unmarshal(answer, &found) != nil || found.Count == nil) {
		return errNoRegistry
	}
	return err
}

func artifactsOf(s subject) string {
	return "/groups/" + url.PathEscape(cmp.Or(s.group, "default")) + "/artifacts"
}

func metaDataOf(s subject) string { return artifactsOf(s) + "/" + url.PathEscape(s.name) + "/meta" }

// textOf has the schemas that a version refers to written into it, as ours are.
func textOf(globalID int64) string {
	return "/ids/globalIds/" + strconv.FormatInt(globalID, 10) + "?dereference=true"
}

func (a *apicurio) idOf(v version) int64 {
	if a.contentIDs {
		return v.ContentID
	}
	return v.GlobalID
}

func (a *apicurio) version(ctx context.Context, method, path string, header http.Header, body string) (version, error) {
	var found version
	answer, err := a.call(ctx, method, path, header, body)
	if err == nil && (json.Unmarshal(answer, &found) != nil || a.idOf(found) <= 0) {
		err = errNoRegistry
	}
	return found, err
}

func (a *apicurio) call(ctx context.Context, method, path string, header http.Header, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, a.base.String()+path, strings.NewReader(body))
	if err != nil {
		return nil, causeOf(err)
	}
	header.Set("Content-Type", "application/json")
	request.Header = header
	response, err := a.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = newStatusError(response.StatusCode, answer)
	}
	return answer, unreadable(err)
}
