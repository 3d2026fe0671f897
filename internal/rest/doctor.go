package rest

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/schemas"
)

// examinationTimeout leaves time for a reply that says what has not been checked.
const examinationTimeout = callTimeout - 2*time.Second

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
	offset, limit, err := pageBounds(r)
	if err != nil {
		return reply{}, err
	}
	query := r.URL.Query()
	page := doctor.Page{Search: query.Get("search"), Database: query.Get("database"), OnlyCaptured: flag(r, "captured"), Offset: offset, Limit: limit}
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
