# Prometheus alerts on `sclass metrics`. doc/monitoring.md says what to do about each.
groups:
  - name: sclass
    rules:
      - alert: SclassMetricsMissing
        expr: absent(sclass_metrics_timestamp_seconds)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Prometheus has no metrics of sclass.

      - alert: SclassMetricsStale
        expr: time() - sclass_metrics_timestamp_seconds > 300
        labels: {severity: critical}
        annotations:
          summary: The metrics of sclass are old. Is slurmctld down?

      - alert: SclassNotRunning
        expr: sclass_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: slurmctld runs without sclass.

      - alert: SclassCycleStalled
        expr: sclass_cycle_age_seconds > 30
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: sclass makes no scheduling cycles, so nobody is preempted.

      - alert: SclassCycleSlow
        expr: sclass_longest_cycle_seconds > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Cycles of sclass hold slurmctld's locks for over a second.

      - alert: SclassConfigBad
        expr: sclass_config_bad == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: sclass.conf is bad, and slurmctld would not start with it.

      - alert: SclassConfigRejected
        expr: sclass_config_rejected == 1
        labels: {severity: warning}
        annotations:
          summary: slurmctld rejected sclass.conf, and goes on with older settings.

      - alert: SclassConfigNotLoaded
        expr: sclass_config_differs == 1 unless sclass_config_bad == 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: sclass.conf was edited, and is not in force.

      - alert: SclassPausedLong
        expr: sclass_paused_seconds > 3600
        labels: {severity: warning}
        annotations:
          summary: Preemption has been paused in {{ $labels.queue }} for over an hour.

      # Raise this above your longest GraceTime.
      - alert: SclassClaimStuck
        expr: sclass_oldest_claim_seconds > 900
        labels: {severity: warning}
        annotations:
          summary: A job in {{ $labels.queue }} has held a claim for 15 minutes, and has not started.

      - alert: SclassHighWaitsLong
        expr: sclass_oldest_wait_seconds{class="high"} > 3600
        labels: {severity: warning}
        annotations:
          summary: A high job has waited in {{ $labels.queue }} for over an hour.

      - alert: SclassJobsSetAside
        expr: sum without (class) (sclass_set_aside_jobs) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Slurm does not start jobs in {{ $labels.queue }} that have their turn and room.

      - alert: SclassJobsMisjudged
        expr: sum without (class) (sclass_misjudged_jobs) > 0
        labels: {severity: info}
        annotations:
          summary: Slurm started a job in {{ $labels.queue }} that sclass called impossible.

      - alert: SclassSlurmdbdDown
        expr: sclass_slurmdbd_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: slurmdbd does not answer, so preemptions are not counted.
