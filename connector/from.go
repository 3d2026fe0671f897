package connector

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
)

// FromForms lists the forms of Capture.From.
const FromForms = "initial (the existing rows first), earliest, latest, FILE:POS, a GTID set that is not wanted, or an RFC 3339 time"

var fileAndPos = regexp.MustCompile(`^(.+\.\d+):(\d+)$`)

// startProperties gives the connector properties that Capture.From stands for.
func startProperties(from string) (map[string]string, error) {
	from = strings.TrimSpace(from)
	with := func(mode config.StartupMode, more ...string) (map[string]string, error) {
		properties := map[string]string{config.StartupModeKey: string(mode)}
		for i := 0; i < len(more); i += 2 {
			properties[more[i]] = more[i+1]
		}
		return properties, nil
	}
	named := map[string]config.StartupMode{"initial": config.StartWithRows, "earliest": config.StartAtEarliest, "latest": config.StartAtLatest}
	if mode, found := named[strings.TrimSuffix(strings.ToLower(from), "-offset")]; found {
		return with(mode)
	}
	if at, err := time.Parse(time.RFC3339, from); err == nil {
		return with(config.StartAtTime, config.StartupTimeKey, strconv.FormatInt(max(at.UnixMilli(), 0), 10))
	}
	if place := fileAndPos.FindStringSubmatch(from); place != nil {
		return with(config.StartAtOffset, config.StartupFileKey, place[1], config.StartupPosKey, place[2])
	}
	if _, err := offsets.ParseGTIDSet(from); err == nil && from != "" {
		return with(config.StartAtOffset, config.StartupGTIDsKey, from)
	}
	return nil, fmt.Errorf("the start %q is none of these: %s, such as 2027-01-31T09:00:00Z", from, FromForms)
}
