package stack

import "fmt"

// Purge begins a new binlog file and removes all the others. It waits for the readers that still hold one.
func (db *MySQL) Purge() error {
	if err := db.Exec("FLUSH BINARY LOGS"); err != nil {
		return err
	}
	return Eventually(func() error {
		files, err := db.Query("SHOW BINARY LOGS")
		if err != nil || len(files) == 1 {
			return err
		}
		if err := db.Exec("PURGE BINARY LOGS TO '" + files[len(files)-1][0] + "'"); err != nil {
			return err
		}
		return fmt.Errorf("the server keeps %d binlog files", len(files))
	})
}
