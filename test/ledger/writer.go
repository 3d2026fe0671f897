package ledger

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/test/stack"
)

// WriterSchema makes the table, outside the captured database, that says which transactions have committed.
const WriterSchema = "CREATE DATABASE writer; CREATE TABLE writer.done (step INT PRIMARY KEY)"

// Writer has MySQL apply each step exactly once, however often the server dies meanwhile. That is what makes a ledger
// a record of what MySQL committed. A COMMIT that gets no answer is settled by the server: each transaction first
// inserts its own number, so a second attempt either finds that, or is the only one.
type Writer struct {
	// Server is asked before each connection, since a failover changes it.
	Server func() *stack.MySQL
	// Pause follows each step.
	Pause time.Duration

	session *stack.Session
	steps   int
}

// Write returns once all the steps are applied.
func (w *Writer) Write(steps ...Step) error {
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
		time.Sleep(w.Pause)
	}
	return nil
}

func (w *Writer) attempt(s Step) (err error) {
	if w.session == nil {
		if w.session, err = w.Server().Session(); err != nil {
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

func (w *Writer) disconnect() {
	if w.session != nil {
		_ = w.session.Close()
		w.session = nil
	}
}
