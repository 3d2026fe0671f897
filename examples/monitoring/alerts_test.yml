# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: nothing fires for an idle server with a short retention, nor for a pause far from the purge
    interval: 1m
    input_series:
      - {series: 'up{job="binwire",instance="w"}', values: 1x60}
      - {series: 'binwire_worker_healthy{instance="w"}', values: 1x60}
      - {series: 'binwire_connector_state{connector="idle",state="running"}', values: 1x60}
      - {series: 'binwire_connector_state{connector="idle",state="restarting"}', values: 0x20 1 0x38}
      - {series: 'binwire_reconnects_total{connector="idle"}', values: 0x20 1x39}
      - {series: 'binwire_lag_seconds{connector="idle"}', values: 0x60}
      - {series: 'binwire_lag_bytes{connector="idle"}', values: 0x60}
      - {series: 'binwire_checkpoint_age_seconds{connector="idle"}', values: 0+60x60}
      - {series: 'binwire_time_until_purge_seconds{connector="idle"}', values: 3600x60}
      - {series: 'binwire_diverged_tables{connector="idle"}', values: 0x60}
      - {series: 'binwire_connector_state{connector="resting",state="running"}', values: 0x60}
      - {series: 'binwire_connector_state{connector="resting",state="paused"}', values: 1x60}
      - {series: 'binwire_connector_state{connector="resting",state="stopped"}', values: 0x60}
      - {series: 'binwire_lag_seconds{connector="resting"}', values: 0+60x60}
      - {series: 'binwire_lag_bytes{connector="resting"}', values: 0+1000x60}
      - {series: 'binwire_checkpoint_age_seconds{connector="resting"}', values: 0+60x60}
      - {series: 'binwire_time_until_purge_seconds{connector="resting"}', values: 604800-60x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS[1h])', eval_time: 59m, exp_samples: []}

  - name: each alert fires for its own trouble
    interval: 1m
    input_series:
      - {series: 'up{job="binwire",instance="gone"}', values: 0x30}
      - {series: 'binwire_worker_healthy{instance="cut-off"}', values: 0x30}
      - {series: 'binwire_connector_state{connector="broken",state="failed"}', values: 1x30}
      - {series: 'binwire_connector_state{connector="waiting",state="unassigned"}', values: 1x30}
      - {series: 'binwire_connector_state{connector="flapping",state="restarting"}', values: 1x25 0 1x3}
      - {series: 'binwire_reconnects_total{connector="flapping"}', values: 0+1x30}
      - {series: 'binwire_connector_state{connector="stalled",state="running"}', values: 1x30}
      - {series: 'binwire_connector_state{connector="stalled",state="paused"}', values: 0x30}
      - {series: 'binwire_lag_seconds{connector="stalled"}', values: 0+60x30}
      - {series: 'binwire_lag_bytes{connector="stalled"}', values: 0+1000x30}
      - {series: 'binwire_checkpoint_age_seconds{connector="stalled"}', values: 0+60x30}
      - {series: 'binwire_connector_state{connector="forgotten",state="stopped"}', values: 1x30}
      - {series: 'binwire_lag_seconds{connector="forgotten"}', values: 600000+60x30}
      - {series: 'binwire_time_until_purge_seconds{connector="forgotten"}', values: 5400-60x30}
      - {series: 'binwire_diverged_tables{connector="lossy"}', values: 2x30}
    promql_expr_test:
      - expr: count by (alertname, connector, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="BinwireWorkerDown",instance="gone"}', value: 1}
          - {labels: '{alertname="BinwireWorkerUnhealthy",instance="cut-off"}', value: 1}
          - {labels: '{alertname="BinwireConnectorFailed",connector="broken"}', value: 1}
          - {labels: '{alertname="BinwireConnectorNotStarting",connector="waiting"}', value: 1}
          - {labels: '{alertname="BinwireConnectorRetrying",connector="flapping"}', value: 1}
          - {labels: '{alertname="BinwireReconnectingOften",connector="flapping"}', value: 1}
          - {labels: '{alertname="BinwireLagHigh",connector="stalled"}', value: 1}
          - {labels: '{alertname="BinwireCheckpointStalled",connector="stalled"}', value: 1}
          - {labels: '{alertname="BinwirePositionNearPurge",connector="forgotten"}', value: 1}
          - {labels: '{alertname="BinwireTablesDiverged",connector="lossy"}', value: 1}
    alert_rule_test:
      - alertname: BinwirePositionNearPurge
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, connector: forgotten}
            exp_annotations:
              summary: MySQL may purge the position of connector forgotten in 1h 0m 0s
              description: Get the connector running, or raise the binlog's retention. After a purge it needs a new snapshot.
