package cli

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/binwire/binwire/internal/config"
)

// mountedProperties is where Debezium's image has the worker's properties.
const mountedProperties = "/kafka/config/connect-distributed.properties"

// Arguments turns a process's argv into binwire's arguments. The image links the scripts
// of Debezium's and Confluent's images to the binary, which then does what they do.
func Arguments(argv []string) []string {
	return append(standIn(argv[0]), argv[1:]...)
}

// standIn gives the arguments that do what a script of another image does, if there are any.
func standIn(script string) []string {
	switch name := strings.TrimSuffix(filepath.Base(script), ".sh"); {
	case name == "docker-entrypoint":
		return []string{"container"}
	case strings.HasSuffix(script, "/confluent/docker/run"):
		return []string{"container", "start"}
	case name == "connect-distributed":
		return []string{"worker"}
	case name == "connect-standalone":
		return []string{"standalone"}
	}
	return nil
}

func containerCommand(version string, log *slog.Logger) *cobra.Command {
	return &cobra.Command{
		Use:   "container [start [CONNECTOR_FILE...] | health | COMMAND...]",
		Short: "Be the image's entry point, with the environment of Debezium's or Confluent's image",
		Long: "start, the default, runs a worker whose properties come from BOOTSTRAP_SERVERS, GROUP_ID, CONNECT_* and so on.\n" +
			"health succeeds if that worker is healthy. Any other command, binwire's or a program's, is run in this one's place.",
		Example: "  BOOTSTRAP_SERVERS=kafka:9092 CONFIG_STORAGE_TOPIC=cdc-configs OFFSET_STORAGE_TOPIC=cdc-offsets \\\n" +
			"    CONNECT_REST_AUTH_USERNAME=admin CONNECT_REST_AUTH_PASSWORD=... binwire container start shop.json\n" +
			"  binwire container health",
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, arguments []string) error {
			if len(arguments) == 0 {
				arguments = []string{"start"}
			}
			environment := config.Environment{Variables: os.Environ(), File: mountedProperties, Address: ownAddress()}
			switch arguments[0] {
			case "start":
				settings, err := environment.Worker()
				if err != nil {
					return err
				}
				return runWorker(command, settings, arguments[1:], version, log)
			case "health":
				return checkHealth(command.Context(), environment)
			}
			return become(command.Root(), arguments)
		},
	}
}

// ownAddress is the container's address on its first network, or nothing if it has none.
// Unlike its host name, other containers can reach it on every kind of network.
func ownAddress() string {
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, is := address.(*net.IPNet); is && network.IP.IsGlobalUnicast() {
			return network.IP.String()
		}
	}
	return ""
}

// become replaces the process, so that the command gets the container's signals.
func become(root *cobra.Command, arguments []string) error {
	program, err := os.Executable()
	switch isOwn := func(c *cobra.Command) bool { return c.Name() == arguments[0] }; {
	case standIn(arguments[0]) != nil:
		arguments = append([]string{root.Name()}, Arguments(arguments)...)
	case strings.HasPrefix(arguments[0], "-"), slices.ContainsFunc(root.Commands(), isOwn):
		arguments = append([]string{root.Name()}, arguments...)
	default:
		program, err = exec.LookPath(arguments[0])
	}
	if err != nil {
		// The cause would repeat the argument, which may be a URL with a password.
		return fmt.Errorf("there is no such command or program; use start, or see %s --help", root.Name())
	}
	return syscall.Exec(program, arguments, os.Environ())
}
