package rest

import (
	"errors"
	"net/http"
	"net/url"
	"slices"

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

func infoOf(c worker.Connector) connectorInfo {
	info := connectorInfo{Name: c.Name, Config: config.Masked(c.Properties), Tasks: []taskID{}, Type: connectorType}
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
			expanded[c.Name]["info"] = infoOf(c)
		}
	}
	if len(expand) == 0 {
		return ok(names), nil
	}
	return ok(expanded), nil
}

func (a *api) info(r *http.Request) (reply, error) {
	c, err := a.Worker.Connector(r.PathValue("name"))
	return ok(infoOf(c)), err
}

func (a *api) config(r *http.Request) (reply, error) {
	c, err := a.Worker.Connector(r.PathValue("name"))
	return ok(config.Masked(c.Properties)), err
}

func (a *api) create(r *http.Request) (reply, error) {
	definition, err := readBody(r, config.DecodeDefinition)
	if err != nil {
		return reply{}, err
	}
	err = a.Worker.Create(r.Context(), definition)
	if errors.Is(err, worker.ErrExists) {
		return reply{}, fail(http.StatusConflict, "Connector %s already exists", definition.Name)
	}
	if err != nil {
		return reply{}, err
	}
	return a.stored(r, definition.Name, true)
}

func (a *api) put(r *http.Request) (reply, error) {
	properties, err := readBody(r, config.DecodeProperties)
	if err != nil {
		return reply{}, err
	}
	definition, err := config.Define(r.PathValue("name"), properties)
	if err != nil {
		return reply{}, failure{http.StatusBadRequest, err.Error()}
	}
	created, err := a.Worker.Put(r.Context(), definition)
	if err != nil {
		return reply{}, err
	}
	return a.stored(r, definition.Name, created)
}

// stored answers a call that has written the named connector's config.
func (a *api) stored(r *http.Request, name string, created bool) (reply, error) {
	c, err := a.Worker.Connector(name)
	answer := ok(infoOf(c))
	if created {
		answer.code = http.StatusCreated
		answer.location = "http://" + r.Host + "/connectors/" + url.PathEscape(name)
	}
	return answer, err
}

func (a *api) remove(r *http.Request) (reply, error) {
	return reply{code: http.StatusNoContent}, a.Worker.Delete(r.Context(), r.PathValue("name"))
}
