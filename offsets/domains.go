package offsets

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// domains is MariaDB's kind of GTID set. The transactions of a domain have one order on all
// servers, so the last stands for those before it. But unless gtid_strict_mode is on, only the
// numbers of one server are sure to grow. So, like gtid_binlog_state, this has the last GTID
// of each server in each domain. It is sorted by domain, and each domain ends in its latest.
type domains []GTID

// parseDomainGTID reads domain-server-sequence.
func parseDomainGTID(text string) (GTID, error) {
	parts := strings.Split(strings.TrimSpace(text), "-")
	if len(parts) != 3 {
		return GTID{}, errors.New("a GTID is uuid:number, or on MariaDB domain-server-sequence")
	}
	domain, domainErr := strconv.ParseUint(parts[0], 10, 32)
	server, serverErr := strconv.ParseUint(parts[1], 10, 32)
	number, numberErr := strconv.ParseUint(parts[2], 10, 64)
	return MariaDBGTID(uint32(domain), uint32(server), number), cmp.Or(domainErr, serverErr, numberErr)
}

// span gives the bounds of a domain's GTIDs.
func (d domains) span(domain uint32) (from, to int) {
	from, _ = slices.BinarySearchFunc(d, domain, func(g GTID, domain uint32) int { return cmp.Compare(g.Source.Domain, domain) })
	for to = from; to < len(d) && d[to].Source.Domain == domain; {
		to++
	}
	return from, to
}

func (d domains) of(domain uint32) domains {
	from, to := d.span(domain)
	return d[from:to]
}

func (d domains) index(source Source) int {
	return slices.IndexFunc(d, func(g GTID) bool { return g.Source == source })
}

// add makes g the latest of its domain.
func (d domains) add(g GTID) domains {
	from, to := d.span(g.Source.Domain)
	i := d[from:to].index(g.Source)
	if i < 0 {
		return slices.Insert(d, to, g)
	}
	copy(d[from+i:], d[from+i+1:to])
	d[to-1] = g
	return d
}

// latest has the last GTID of each domain, as gtid_binlog_pos does.
func (d domains) latest() domains {
	var latest domains
	for i, g := range d {
		if i+1 == len(d) || d[i+1].Source.Domain != g.Source.Domain {
			latest = append(latest, g)
		}
	}
	return latest
}

// reached reports whether d has come as far as other. Both are one domain, and other is not empty.
func (d domains) reached(other domains) bool {
	if len(d) == 0 {
		return false
	}
	mine, theirs := d[len(d)-1], other[len(other)-1]
	if i := d.index(theirs.Source); i >= 0 {
		return uint64(d[i].Number) >= uint64(theirs.Number)
	}
	if i := other.index(mine.Source); i >= 0 && uint64(other[i].Number) >= uint64(mine.Number) {
		return false
	}
	// A set that began as gtid_binlog_pos has forgotten the earlier servers.
	return uint64(mine.Number) > uint64(theirs.Number)
}

func (d domains) String() string {
	texts := make([]string, len(d))
	for i, g := range d {
		texts[i] = g.String()
	}
	return strings.Join(texts, ",")
}
