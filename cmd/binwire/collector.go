package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap may grow by usualGrowth percent between collections, which is half of Go's default: streaming makes little
// garbage, so collecting sooner saves memory at little cost. Where that would pass heapGoal, as with thousands of
// tables or huge rows, it grows by less, down to leastGrowth. Unlike a memory limit, that never has the collector run without pause.
// A small heap may grow to heapFloor, or it would be collected so often that one row in a hundred waited for that.
const (
	mostGrowth, usualGrowth, leastGrowth = 400, 50, 15
	heapFloor, heapGoal                  = 24 << 20, 68 << 20
)

func growthFor(live uint64) int {
	until := func(size uint64) int { return int(100*size/max(live, 1)) - 100 }
	return min(max(usualGrowth, until(heapFloor)), max(leastGrowth, until(heapGoal)), mostGrowth)
}

// paceCollector sets the growth now, and again after each collection.
func paceCollector(last int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	growth := growthFor(live[0].Value.Uint64())
	if growth != last { // setting it stops the world
		debug.SetGCPercent(growth)
	}
	runtime.AddCleanup(new(*byte), paceCollector, growth)
}
