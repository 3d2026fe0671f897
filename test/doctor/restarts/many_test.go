//go:build peers

package restarts

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

// MariaDB makes such tables in a few seconds.
func TestThousandsOfTablesCostAPageFewQueries(t *testing.T) {
	t.Parallel()
	const tables, page = 10_000, 100
	c := start(t, stack.MySQLConfig{Version: stack.MariaDB, Options: []string{"--sync-frm=OFF"}})
	statements := []string{"INSERT INTO shop.t VALUES (1)"}
	for i := range tables - 1 {
		statements = append(statements, fmt.Sprintf("CREATE TABLE shop.t%d (id INT) ENGINE=MEMORY", i))
	}
	c.Run(statements...)
	questions := func() int {
		return stack.Must(strconv.Atoi(stack.Must(c.DB.Query("SHOW GLOBAL STATUS LIKE 'Questions'"))(t)[0][1]))(t)
	}
	before, began, patient := questions(), time.Now(), doctor.Patient{Properties: c.Connector}
	listing := stack.Must(doctor.Tables(t.Context(), patient, doctor.Page{Offset: 5000, Limit: page}))(t)
	sample := stack.Must(doctor.Preview(t.Context(), patient, schemas.TableID{}))(t)
	t.Log("a page and a preview took", time.Since(began))
	if asked := questions() - before; listing.Total != tables || len(listing.Tables) != page || len(sample.Records) != 1 || asked > 2*page {
		t.Errorf("%d queries gave %d of %d tables, and %+v", asked, len(listing.Tables), listing.Total, sample)
	}
	began = time.Now()
	keyless := c.Find(doctor.TableKeyless, doctor.Warning)[0]
	t.Log("an examination took", time.Since(began))
	if len(keyless.Subjects)+keyless.MoreSubjects != tables-1 || len(keyless.Fix.Steps) != len(keyless.Subjects) {
		t.Errorf("%+v", keyless)
	}
}
