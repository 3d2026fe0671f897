package rest

import (
	"errors"
	"net/http"

	"github.com/binwire/binwire/internal/takeover"
)

// adoptee is a connector of another cluster, with the topics that it has written.
type adoptee struct {
	Config map[string]string `json:"config"`
	Topics []string          `json:"topics"`
}

func (a *api) keptConverters(r *http.Request) (reply, error) {
	body, err := readBody(r, decodeJSON[adoptee])
	if err != nil {
		return reply{}, err
	}
	kept, err := a.Worker.KeptConverters(r.Context(), r.PathValue("name"), body.Config, body.Topics)
	if errors.Is(err, takeover.ErrUnknownConverter) {
		return reply{}, failure{http.StatusUnprocessableEntity, err.Error()}
	}
	return ok(kept), err
}
