//go:build profile

package main

import (
	"log"
	"os"
	"runtime/pprof"
	"time"
)

// Built with the tag profile, binwire writes CPU profiles to the folder that BINWIRE_PROFILES names; see make pgo.
// Each is short, and gets its suffix once it is whole, since the benchmark kills its workers.
func init() {
	go func() {
		for {
			if err := profileFor(2 * time.Second); err != nil {
				log.Fatal(err)
			}
		}
	}()
}

func profileFor(length time.Duration) error {
	file, err := os.CreateTemp(os.Getenv("BINWIRE_PROFILES"), "")
	if err != nil {
		return err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	time.Sleep(length)
	pprof.StopCPUProfile()
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(file.Name(), file.Name()+".pprof")
}
