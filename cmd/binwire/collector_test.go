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
	await(usualGrowth)
	large := make([]byte, heapGoal)
	await(leastGrowth)
	runtime.KeepAlive(large)
	await(usualGrowth)
}
