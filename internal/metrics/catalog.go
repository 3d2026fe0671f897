package metrics

// metric is a counter if its name ends in _total, and else a gauge. Users' dashboards and alerts depend on the names.
type metric struct{ name, help string }

var (
	buildInfo     = metric{"binwire_build_info", "Always 1. The label has binwire's version."}
	workerHealthy = metric{"binwire_worker_healthy", "1 if this worker has started and can follow Kafka."}
	workers       = metric{"binwire_workers", "The workers in this worker's group."}

	state          = metric{"binwire_connector_state", "1 for the state that the connector is in, and 0 for the others. One that is retrying is restarting."}
	divergedTables = metric{"binwire_diverged_tables", "The tables whose topics may no longer equal them."}
	lagSeconds     = metric{"binwire_lag_seconds", "The age of the oldest transaction in the server's binlog that has not been dealt with, or 0."}
	lagBytes       = metric{"binwire_lag_bytes", "The length of the binlog that has not been dealt with."}
	untilPurge     = metric{"binwire_time_until_purge_seconds", "The least time until the server may purge the connector's position. Absent if it never does."}
	checkpointAge  = metric{"binwire_checkpoint_age_seconds", "The time since a checkpoint was stored. None is while the binlog stands still."}
	reconnects     = metric{"binwire_reconnects_total", "The times that the connector has lost MySQL or Kafka and begun to retry."}
	connectorRows  = metric{"binwire_connector_rows_total", "The changes that Kafka has acknowledged, of all tables."}
	rows           = metric{"binwire_rows_total", "The changes that Kafka has acknowledged, by table and operation."}

	snapshotRunning       = metric{"binwire_snapshot_running", "1 while tables are still to be read."}
	snapshotTables        = metric{"binwire_snapshot_tables", "The tables of the present or the last snapshot."}
	snapshotTablesDone    = metric{"binwire_snapshot_tables_done", "Those of the snapshot's tables that have been read or given up."}
	snapshotRowsEstimated = metric{"binwire_snapshot_rows_estimated", "The rows of the snapshot's tables, by the server's statistics."}
	snapshotRowsDone      = metric{"binwire_snapshot_rows_done", "The rows that the snapshot has read."}
	snapshotRemaining     = metric{"binwire_snapshot_remaining_seconds", "The time that the snapshot will take to end, at its present rate."}
)
