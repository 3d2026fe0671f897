package cli

import (
	"fmt"
	"io"
	"net/http"

	"github.com/spf13/cobra"
)

func flinkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "flink-ddl NAME [--url URL] [--bounded]",
		Short: "Print the Flink SQL that reads a connector's tables",
		Long: "Print Flink SQL, ready to run. Each table becomes TABLE_raw, which reads its topic, and a view TABLE, which has\n" +
			"MySQL's own names and values. If a value would not be true in Flink, it names the connector setting to change.",
		Example: "  binwire flink-ddl shop --url http://127.0.0.1:8083 > tables.sql\n" +
			"  binwire flink-ddl shop --bounded --property bootstrap.servers=127.0.0.1:9092",
		Args: withUsage(cobra.ExactArgs(1)),
	}
	url := workerFlags(command)
	command.ValidArgsFunction = url.completeName
	bounded := command.Flags().Bool("bounded", false, "have a job end at the records that it finds at its start")
	assignments := command.Flags().StringArray("property", nil, "a property of Flink's Kafka consumer, as key=value; it may be repeated")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		properties := map[string]string{}
		if err := assign(properties, "--property", *assignments); err != nil {
			return err
		}
		worker, err := url.client()
		if err != nil {
			return err
		}
		var reply struct{ SQL string }
		if err := worker.call(command.Context(), http.MethodPost, connectorPath(arguments[0], fmt.Sprint("/flink-ddl?bounded=", *bounded)), properties, &reply); err != nil {
			return err
		}
		_, err = io.WriteString(guardText(command.OutOrStdout()), reply.SQL)
		return err
	}
	return command
}
