# Alert rules for binwire. Name this file under rule_files, and scrape every worker in a job named binwire.
# docs/monitoring.md says what each metric means, and docs/operations.md has the cures.
groups:
  - name: binwire
    rules:
      - alert: BinwireWorkerDown
        expr: up{job="binwire"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Worker {{ $labels.instance }} does not answer"
          description: "Other workers of its group take over its connectors. If it was the only one, nothing is captured."

      - alert: BinwireWorkerUnhealthy
        expr: binwire_worker_healthy == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Worker {{ $labels.instance }} cannot follow Kafka"
          description: "GET /health has the cause."

      - alert: BinwireConnectorFailed
        expr: binwire_connector_state{state="failed"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Connector {{ $labels.connector }} has failed"
          description: "binwire status has the cause and the way on."

      # An average, since a connector that fails at one place is running for a moment between its attempts.
      - alert: BinwireConnectorRetrying
        expr: avg_over_time(binwire_connector_state{state="restarting"}[5m]) > 0.5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Connector {{ $labels.connector }} keeps retrying"
          description: "It has lost MySQL or Kafka. binwire status has the cause."

      - alert: BinwireConnectorNotStarting
        expr: binwire_connector_state{state="unassigned"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Connector {{ $labels.connector }} has not begun to stream"
          description: "See its log, and that of worker {{ $labels.instance }}."

      - alert: BinwireReconnectingOften
        expr: increase(binwire_reconnects_total[30m]) > 10
        labels: {severity: warning}
        annotations:
          summary: "Connector {{ $labels.connector }} keeps losing its connections"
          description: "Its log has the causes."

      - alert: BinwireLagHigh
        expr: >-
          binwire_lag_seconds > 60
          unless ignoring (state) binwire_connector_state{state="paused"} == 1
          unless ignoring (state) binwire_connector_state{state="stopped"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Connector {{ $labels.connector }} is {{ $value | humanizeDuration }} behind"
          description: "If its rate is 0, it is stalled; otherwise it is catching up, or MySQL is faster."

      # An idle server gives no checkpoints, so the age alone is no fault.
      - alert: BinwireCheckpointStalled
        expr: >-
          binwire_checkpoint_age_seconds > 300
          and binwire_lag_bytes > 0
          and ignoring (state) binwire_connector_state{state="running"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Connector {{ $labels.connector }} has stored no checkpoint for {{ $value | humanizeDuration }}"
          description: "There is binlog to read, and it gets no further."

      # The second test keeps this quiet for a connector that keeps up with a server whose retention is under a day.
      - alert: BinwirePositionNearPurge
        expr: binwire_time_until_purge_seconds < 86400 and binwire_time_until_purge_seconds < binwire_lag_seconds
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "MySQL may purge the position of connector {{ $labels.connector }} in {{ $value | humanizeDuration }}"
          description: "Get the connector running, or raise the binlog's retention. After a purge it needs a new snapshot."

      - alert: BinwireTablesDiverged
        expr: binwire_diverged_tables > 0
        labels: {severity: warning}
        annotations:
          summary: "Connector {{ $labels.connector }} has topics that may no longer equal their tables"
          description: "Its status names them under diverged_tables. binwire verify compares and repairs them."
