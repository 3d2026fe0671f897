package main

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestTheCollectorFollowsTheHeap(t *testing.T) {
	await := func(want uint64) {
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
			runtime.GC()
			if metrics.Read(percent); percent[0].Value.Uint64() == want {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("the heap may grow by %d%%, want %d%%", percent[0].Value.Uint64(), want)
			}
		}
	}
	paceCollector(0)
	await(mostGrowth)
	large := make([]byte, heapGoal)
	await(leastGrowth)
	runtime.KeepAlive(large)
	await(mostGrowth)
}

func TestGrowthKeepsTheHeapBetweenItsFloorAndGoal(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 400, 4: 400, 8: 200, 16: 50, 40: 50, 50: 36, 60: 15, 1000: 15} {
		if got := growthFor(liveMiB << 20); got != want {
			t.Errorf("%d MiB may grow by %d%%, want %d%%", liveMiB, got, want)
		}
	}
}
