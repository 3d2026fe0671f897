package offsets

import "github.com/go-mysql-org/go-mysql/mysql"

// Without gives the transactions of s that other lacks. Of a domain of MariaDB's, it gives the latest.
func (s *GTIDSet) Without(other *GTIDSet) *GTIDSet {
	rest := new(GTIDSet)
	rest.whole()
	for source, tags := range *s.whole() {
		for tag, intervals := range tags {
			if left := subtract(intervals, (*other.whole())[source][tag]); len(left) > 0 {
				rest.addIntervals(source, tag, left...)
			}
		}
	}
	for _, last := range s.domains.latest() {
		if domain := last.Source.Domain; !other.domains.of(domain).reached(s.domains.of(domain)) {
			rest.Add(last)
		}
	}
	return rest
}

// subtract takes intervals that are sorted and apart.
func subtract(from, holes mysql.IntervalSlice) (left mysql.IntervalSlice) {
	for _, interval := range from {
		for len(holes) > 0 && holes[0].Start < interval.Stop {
			if holes[0].Start > interval.Start {
				left = append(left, mysql.Interval{Start: interval.Start, Stop: holes[0].Start})
			}
			if interval.Start = max(interval.Start, holes[0].Stop); interval.Start > interval.Stop {
				break // the hole may reach into the next interval
			}
			holes = holes[1:]
		}
		if interval.Start < interval.Stop {
			left = append(left, interval)
		}
	}
	return left
}
