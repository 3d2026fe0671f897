package worker

import (
	"errors"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/doctor"
)

// Patient readies properties that need not be stored for the doctor. As in Put, a mask stands for the stored secret of
// the connector that they name, unless they would send it somewhere else: the mask then stays, and is a problem.
func (w *Worker) Patient(properties map[string]string) doctor.Patient {
	var stored map[string]string
	if current := w.lookup(properties["name"]); current != nil {
		stored = current.properties
	}
	unmasked, err := config.Unmasked(properties, stored)
	problems, _ := errors.AsType[config.Problems](err)
	return doctor.Patient{Properties: unmasked, Problems: problems, Worker: w.settings}
}
