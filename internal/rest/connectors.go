package rest

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/worker"
)

const connectorType = "source"

type connectorInfo struct {
	Name   string            `json:"name"`
	Config map[string]string `json:"config"`
	Tasks  []taskID          `json:"tasks"`
	Type   string            `json:"type"`
}

type taskID struct {
	Connector string `json:"connector"`
	Task      int    `json:"task"`
}

func (a *api) infoOf(c worker.Connector) connectorInfo {
	info := connectorInfo{Name: c.Name, Config: a.Settings.Shown(c.Properties), Tasks: []taskID{}, Type: connectorType}
	if c.Task != nil {
		info.Tasks = append(info.Tasks, taskID{Connector: c.Name})
	}
	return info
}

func (a *api) list(r *http.Request) (reply, error) {
	connectors, err := a.Worker.Connectors()
	if err != nil {
		return reply{}, err
	}
	expand := r.URL.Query()["expand"]
	names, expanded := []string{}, map[string]map[string]any{}
	for _, c := range connectors {
		names = append(names, c.Name)
		expanded[c.Name] = map[string]any{}
		if slices.Contains(expand, "status") {
			expanded[c.Name]["status"] = statusOf(c)
		}
		if slices.Contains(expand, "info") {
			expanded[c.Name]["info"] = a.infoOf(c)
		}
	}
	if len(expand) == 0 {
		return ok(names), nil
	}
	return ok(expanded), nil
}

func (a *api) info(r *http.Request) (reply, error) {
	c, err := a.Worker.Connector(r.PathValue("name"))
	return ok(a.infoOf(c)), err
}

func (a *api) config(r *http.Request) (reply, error) {
	c, err := a.Worker.Connector(r.PathValue("name"))
	return ok(a.Settings.Shown(c.Properties)), err
}

func (a *api) create(r *http.Request) (reply, error) {
	definition, err := readBody(r, config.DecodeDefinition)
	if err == nil {
		err = a.Worker.Create(r.Context(), definition)
	} else if _, missing := a.Worker.Connector(definition.Name); missing == nil {
		// A script that registers its connector at every start has to see 409, whatever else is wrong.
		err = worker.ErrExists
	}
	if errors.Is(err, worker.ErrExists) {
		return reply{}, fail(http.StatusConflict, "Connector %s already exists", definition.Name)
	}
	if err != nil {
		return reply{}, err
	}
	return a.created(r, definition), nil
}

// readConfig reads flat properties for the connector that the path names.
func readConfig(r *http.Request) (config.Definition, error) {
	properties, err := readBody(r, config.DecodeProperties)
	if err != nil {
		return config.Definition{}, err
	}
	definition, err := config.DefineExactly(r.PathValue("name"), properties)
	if err != nil {
		return definition, failure{http.StatusBadRequest, err.Error()}
	}
	return definition, nil
}

func (a *api) put(r *http.Request) (reply, error) {
	definition, err := readConfig(r)
	if err != nil {
		return reply{}, err
	}
	switch isNew, err := a.Worker.Put(r.Context(), definition); {
	case err != nil:
		return reply{}, err
	case isNew:
		return a.created(r, definition), nil
	}
	return a.info(r)
}

func (a *api) patch(r *http.Request) (reply, error) {
	changes, err := readBody(r, config.DecodePatch)
	if err == nil {
		err = a.Worker.Patch(r.Context(), r.PathValue("name"), changes)
	}
	if err != nil {
		return reply{}, err
	}
	return a.info(r)
}

// created lists no task, as Connect has made none by then.
func (a *api) created(r *http.Request, definition config.Definition) reply {
	segment := url.PathEscape(definition.Name)
	if segment == "." || segment == ".." { // a client would take them as steps in the path
		segment = strings.ReplaceAll(segment, ".", "%2E")
	}
	return reply{
		code:     http.StatusCreated,
		body:     a.infoOf(worker.Connector{Name: definition.Name, Properties: definition.Properties}),
		location: schemeOf(r) + "://" + r.Host + "/connectors/" + segment,
	}
}

func (a *api) remove(r *http.Request) (reply, error) {
	return reply{code: http.StatusNoContent}, a.Worker.Delete(r.Context(), r.PathValue("name"))
}
