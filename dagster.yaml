# Works in any DAGSTER_HOME.
telemetry:
  enabled: false

# Dagster's own SQLite event log with its connections kept open, which halves a run of small assets.
event_log_storage:
  module: seeknal_dagster.orchestration.event_log
  class: PooledEventLogStorage
