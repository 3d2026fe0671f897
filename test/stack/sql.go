package stack

import (
	"fmt"

	"github.com/go-mysql-org/go-mysql/client"
	"github.com/go-mysql-org/go-mysql/mysql"
)

// Null stands for SQL's NULL in the rows that Query returns.
const Null = "\x00NULL"

// Session is one connection as root, in utf8mb4. The embedded client has the rest.
type Session struct{ *client.Conn }

// Session opens a connection, which the caller closes.
func (db *MySQL) Session() (*Session, error) {
	conn, err := client.Connect(db.Addr(), "root", "", "")
	if err != nil {
		return nil, fmt.Errorf("connect to MySQL at %s: %w", db.Addr(), err)
	}
	session := &Session{conn}
	if err := session.Exec("SET NAMES utf8mb4"); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return session, nil
}

// Exec runs a script in a session of its own.
func (db *MySQL) Exec(script string) error {
	session, err := db.Session()
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()
	return session.Exec(script)
}

// Query runs a query in a session of its own.
func (db *MySQL) Query(query string) ([][]string, error) {
	session, err := db.Session()
	if err != nil {
		return nil, err
	}
	defer func() { _ = session.Close() }()
	return session.Query(query)
}

// Exec runs a script's statements, as Statements splits them, up to the first that fails.
func (s *Session) Exec(script string) error {
	for _, statement := range Statements(script) {
		if _, err := s.Execute(statement); err != nil {
			return fmt.Errorf("%.200s: %w", statement, err)
		}
	}
	return nil
}

// Query returns a query's rows, each value as the very text that the server sent, or Null.
func (s *Session) Query(query string) ([][]string, error) {
	result, err := s.Execute(query)
	if err != nil {
		return nil, fmt.Errorf("%.200s: %w", query, err)
	}
	if result.Resultset == nil {
		return nil, nil
	}
	var rows [][]string
	for _, data := range result.RowDatas {
		var row []string
		for len(data) > 0 {
			value, null, size, err := mysql.LengthEncodedString(data)
			if err != nil {
				return nil, err
			}
			if null {
				value = []byte(Null)
			}
			row, data = append(row, string(value)), data[size:]
		}
		rows = append(rows, row)
	}
	return rows, nil
}
