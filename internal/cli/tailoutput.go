package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binwire/binwire/connector"
)

// tailFileFormats are those of tailFormats that are lines of JSON.
var tailFileFormats = map[string]func(context.Context, connector.Capture, connector.Folder) error{
	"json": func(ctx context.Context, c connector.Capture, to connector.Folder) error {
		return c.WriteRecordFiles(ctx, to, connector.ValueLines)
	},
	"record": func(ctx context.Context, c connector.Capture, to connector.Folder) error {
		return c.WriteRecordFiles(ctx, to, appendRecord)
	},
	"simple": func(ctx context.Context, c connector.Capture, to connector.Folder) error {
		return c.WriteFiles(ctx, to, appendSimple)
	},
}

func (o *tailOptions) addOutputFlags(flags *pflag.FlagSet) {
	o.folder.RollSize = connector.DefaultRollSize
	flags.StringVar(&o.folder.Path, "output", "", "write rolling files for each table into this folder, on disk or hdfs://host:port/path, with each change exactly once")
	flags.StringVar(&o.state, "state", "", "keep the position in this file, on disk or HDFS, and go on from it (with --output, by default DIR/.binwire/state)")
	flags.DurationVar(&o.folder.RollInterval, "roll-interval", connector.DefaultRollInterval, "with --output, how long after a change its file is finished")
	flags.Var((*byteSize)(&o.folder.RollSize), "roll-size", "with --output, the size at which a table's next file is begun")
}

// checkOutputFlags refuses an empty path, as an unset shell variable gives, since tail would silently keep nothing.
func (o *tailOptions) checkOutputFlags(flags *pflag.FlagSet) error {
	toFiles := o.folder.Path != ""
	switch {
	case flags.Changed("output") && !toFiles, flags.Changed("state") && o.state == "":
		return usageErrorf("--output and --state each take a path, and one is empty")
	case !toFiles && (flags.Changed("roll-interval") || flags.Changed("roll-size")):
		return usageErrorf("--roll-interval and --roll-size need --output")
	case o.folder.RollInterval <= 0:
		return usageErrorf("--roll-interval is a time above zero, such as 30s or 5m")
	case toFiles && tailFileFormats[strings.ToLower(o.format)] == nil:
		return usageErrorf("with --output, --format is json, record or simple")
	}
	return nil
}

// printTo leaves a regular file as it is, so that it is synced before a position is saved. Only a pipe can lose its reader.
func printTo(out io.Writer) io.Writer {
	if file, is := out.(*os.File); is {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file
		}
	}
	return pipe{guardJSON(out)}
}

// byteSize is a flag such as 64MiB.
type byteSize int64

var sizeText = regexp.MustCompile(`^([1-9][0-9]{0,8}) ?(?:([kmg])(?:i?b)?|b)?$`)

func (s *byteSize) Set(text string) error {
	match := sizeText.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return errors.New("give a size above zero, such as 500KiB, 64MiB or 1GiB")
	}
	number, err := strconv.ParseInt(match[1], 10, 64)
	*s = byteSize(number << map[string]int{"k": 10, "m": 20, "g": 30}[match[2]])
	return err
}

func (s *byteSize) String() string { return strconv.FormatInt(int64(*s)>>20, 10) + "MiB" }

func (*byteSize) Type() string { return "size" }
