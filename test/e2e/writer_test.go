package e2e

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/test/stack"
)

// writerSchema records, outside the captured database, which transactions have committed.
const writerSchema = "CREATE DATABASE writer; CREATE TABLE writer.done (step INT PRIMARY KEY)"

// writer has MySQL apply each step exactly once, however often the server dies meanwhile.
// That is what makes the workload's ledger a record of what MySQL committed.
type writer struct {
	db      *stack.MySQL
	session *stack.Session
	steps   int
}

func (w *writer) write(steps []step) error {
	defer w.disconnect()
	for _, s := range steps {
		w.steps++
		attempts := 0
		if err := stack.Eventually(func() error {
			attempts++
			err := w.attempt(s)
			if err != nil {
				w.disconnect()
			}
			if attempts > 1 && alreadyApplied(err) {
				return nil
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) attempt(s step) (err error) {
	if w.session == nil {
		if w.session, err = w.db.Session(); err != nil {
			return err
		}
	}
	statements := s.statements
	if s.kind != alters {
		begin := []string{"BEGIN", fmt.Sprintf("INSERT INTO writer.done VALUES (%d)", w.steps)}
		end := map[stepKind]string{commits: "COMMIT", rollsBack: "ROLLBACK"}[s.kind]
		statements = slices.Concat(begin, statements, []string{end})
	}
	for _, statement := range statements {
		if _, err := w.session.Execute(statement); err != nil {
			return fmt.Errorf("%.100s: %w", statement, err)
		}
	}
	return nil
}

// alreadyApplied recognises the second attempt at a step whose answer was lost.
func alreadyApplied(err error) bool {
	answer, ok := errors.AsType[*mysql.MyError](err)
	return ok && slices.Contains([]uint16{mysql.ER_DUP_ENTRY, mysql.ER_DUP_FIELDNAME, mysql.ER_CANT_DROP_FIELD_OR_KEY}, answer.Code)
}

func (w *writer) disconnect() {
	if w.session != nil {
		_ = w.session.Close()
		w.session = nil
	}
}
