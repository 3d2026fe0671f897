package snapshotread_test

import (
	"fmt"
	"testing"

	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

func BenchmarkRead(b *testing.B) {
	const rows = 250_000
	l := newLab(b, shared)
	l.exec("CREATE TABLE t (n BIGINT PRIMARY KEY, customer INT, word VARCHAR(40), note VARCHAR(99), price DECIMAL(12,2), size ENUM('s','m'), made DATETIME(3), seen TIMESTAMP)")
	l.fill("t", rows, "i,i%999,CONCAT('customer',i,'@example.com'),REPEAT('x',60),i/7,1+i%2,NOW(3),NOW()")
	target := l.target("t")
	for _, threads := range []int{1, 2} {
		b.Run(fmt.Sprint(threads, " threads"), func(b *testing.B) {
			r, slots := l.reader(snapshot.Options{Threads: threads}), make([]schemas.Value, len(target.Table.Columns))
			var scratch []byte
			b.ReportAllocs()
			for b.Loop() {
				for block, err := range l.open(r, target).Read(b.Context(), nil) {
					for images := stack.Must(block, err)(b).Images; len(images) > 0; scratch = scratch[:0] {
						if images, err = block.Decoder.Decode(images, slots, &scratch); err != nil {
							b.Fatal(err)
						}
					}
				}
			}
			b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}

func BenchmarkSmallTables(b *testing.B) {
	const tables = 300
	l := newLab(b, shared)
	var targets []snapshot.Target
	for i := range tables {
		l.exec("CREATE TABLE t%[1]d (n INT PRIMARY KEY, word VARCHAR(40)); INSERT INTO t%[1]d VALUES (1,'a'),(2,'b')", i)
		targets = append(targets, l.target(fmt.Sprint("t", i)))
	}
	r := l.reader(snapshot.Options{Threads: 2})
	for b.Loop() {
		for _, err := range l.open(r, targets...).Read(b.Context(), nil) {
			stack.Check(b, err)
		}
	}
	b.ReportMetric(float64(tables*b.N)/b.Elapsed().Seconds(), "tables/s")
}
