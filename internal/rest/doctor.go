package rest

import (
	"bytes"
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/schemas"
)

const (
	// examinationTimeout leaves time for a reply that says what has not been checked.
	examinationTimeout            = callTimeout - 2*time.Second
	listedTables, maxListedTables = 100, 1000
)

// patient reads a config in any form that a connector's file may have as JSON.
func (a *api) patient(r *http.Request) (doctor.Patient, error) {
	definition, err := readBody(r, func(text []byte) (config.Definition, error) {
		if err := config.DecodeJSON(text, new(map[string]any)); err != nil {
			return config.Definition{}, err
		}
		return config.DecodeConnector(bytes.NewReader(text))
	})
	if err != nil {
		return doctor.Patient{}, err
	}
	return a.Worker.Patient(definition.Properties), nil
}

func (a *api) findings(r *http.Request) (reply, error) {
	patient, err := a.patient(r)
	if err != nil {
		return reply{}, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), examinationTimeout)
	defer cancel()
	return ok(doctor.Examine(ctx, patient)), nil
}

func (a *api) serverTables(r *http.Request) (reply, error) {
	query := r.URL.Query()
	page := doctor.Page{Search: query.Get("search"), Database: query.Get("database"), OnlyCaptured: flag(r, "captured"), Limit: listedTables}
	for _, number := range []struct {
		key         string
		into        *int
		least, most int
	}{{"offset", &page.Offset, 0, math.MaxInt32}, {"limit", &page.Limit, 1, maxListedTables}} {
		if text := query.Get(number.key); text != "" {
			n, err := strconv.Atoi(text)
			if *number.into = n; err != nil || n < number.least || n > number.most {
				return reply{}, fail(http.StatusBadRequest, "%s takes a whole number from %d to %d", number.key, number.least, number.most)
			}
		}
	}
	patient, err := a.patient(r)
	if err != nil {
		return reply{}, err
	}
	listing, err := doctor.Tables(r.Context(), patient, page)
	return ok(listing), blame(err)
}

func (a *api) preview(r *http.Request) (reply, error) {
	patient, err := a.patient(r)
	if err != nil {
		return reply{}, err
	}
	sample, err := doctor.Preview(r.Context(), patient, schemas.TableID{Database: r.URL.Query().Get("database"), Name: r.URL.Query().Get("table")})
	return ok(sample), blame(err)
}

// blame tells MySQL's failures from the request's.
func blame(err error) error {
	switch {
	case errors.Is(err, doctor.ErrServer):
		return failure{http.StatusBadGateway, err.Error()}
	case errors.Is(err, doctor.ErrTable):
		return failure{http.StatusBadRequest, err.Error()}
	}
	return err
}
