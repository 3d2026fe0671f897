package rest

import (
	"net/http"
	"strings"

	"github.com/binwire/binwire/internal/config"
)

// connectorFile is a file as it was read. Its secrets are the caller's own, who needs them for the calls that follow.
type connectorFile struct {
	Name         string              `json:"name"`
	Config       map[string]string   `json:"config"`
	InitialState config.InitialState `json:"initial_state,omitempty"`
	Lines        config.Lines        `json:"lines"`
}

// readConnectorFile lets a web page have pasted text read as a file would be.
func readConnectorFile(r *http.Request) (reply, error) {
	pasted, err := readBody(r, decodeJSON[struct{ Text string }])
	if err != nil {
		return reply{}, err
	}
	definition, err := config.DecodeConnector(strings.NewReader(pasted.Text))
	if err != nil {
		return reply{}, failure{http.StatusBadRequest, err.Error()}
	}
	return ok(connectorFile{definition.Name, definition.Properties, definition.InitialState, definition.Lines}), nil
}

type difference struct {
	Exists   bool              `json:"exists"`
	Changes  []config.Change   `json:"changes"`
	Problems []refusedProperty `json:"problems"`
}

type refusedProperty struct {
	Key     string `json:"key"`
	Message string `json:"message"`
}

func (a *api) difference(r *http.Request) (reply, error) {
	definition, err := readConfig(r)
	if err != nil {
		return reply{}, err
	}
	found, err := a.Worker.Compare(r.Context(), definition)
	answer := difference{found.Exists, found.Changes, []refusedProperty{}}
	for _, problem := range found.Problems {
		answer.Problems = append(answer.Problems, refusedProperty{problem.Key, problem.String()})
	}
	return ok(answer), err
}
