# For `promtool test rules`: each alert is silent just before it is due, and then fires.
rule_files: [../../contrib/monitoring/sclass.rules.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'sclass_metrics_timestamp_seconds', values: 0+60x9 stale}
    alert_rule_test:
      - {alertname: SclassMetricsMissing, eval_time: 19m, exp_alerts: []}
      - alertname: SclassMetricsMissing
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Prometheus has no metrics of sclass.

  - interval: 1m
    input_series:
      - {series: 'sclass_metrics_timestamp_seconds', values: 0+60x10 600x20}
    alert_rule_test:
      - {alertname: SclassMetricsStale, eval_time: 15m, exp_alerts: []}
      - alertname: SclassMetricsStale
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The metrics of sclass are old. Is slurmctld down?

  - interval: 1m
    input_series:
      - {series: 'sclass_up', values: 1x9 0x20}
    alert_rule_test:
      - {alertname: SclassNotRunning, eval_time: 14m, exp_alerts: []}
      - alertname: SclassNotRunning
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: slurmctld runs without sclass.

  - interval: 1m
    input_series:
      - {series: 'sclass_cycle_age_seconds', values: 1x9 45+60x20}
    alert_rule_test:
      - {alertname: SclassCycleStalled, eval_time: 11m, exp_alerts: []}
      - alertname: SclassCycleStalled
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: sclass makes no scheduling cycles, so nobody is preempted.

  - interval: 1m
    input_series:
      - {series: 'sclass_longest_cycle_seconds', values: 0.1x9 2x20}
    alert_rule_test:
      - {alertname: SclassCycleSlow, eval_time: 19m, exp_alerts: []}
      - alertname: SclassCycleSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Cycles of sclass hold slurmctld's locks for over a second.

  - interval: 1m
    input_series:
      - {series: 'sclass_config_bad', values: 0x9 1x20}
    alert_rule_test:
      - {alertname: SclassConfigBad, eval_time: 14m, exp_alerts: []}
      - alertname: SclassConfigBad
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: sclass.conf is bad, and slurmctld would not start with it.

  - interval: 1m
    input_series:
      - {series: 'sclass_config_rejected', values: 0x9 1x20}
    alert_rule_test:
      - {alertname: SclassConfigRejected, eval_time: 9m, exp_alerts: []}
      - alertname: SclassConfigRejected
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: slurmctld rejected sclass.conf, and goes on with older settings.

  - interval: 1m
    input_series:
      - {series: 'sclass_config_differs', values: 0x9 1x99}
      - {series: 'sclass_config_bad', values: 0x9 1x9 0x99}
    alert_rule_test:
      - {alertname: SclassConfigNotLoaded, eval_time: 79m, exp_alerts: []}
      - alertname: SclassConfigNotLoaded
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: sclass.conf was edited, and is not in force.

  - interval: 1m
    input_series:
      - {series: 'sclass_paused_seconds{queue="main"}', values: 0+60x99}
    alert_rule_test:
      - {alertname: SclassPausedLong, eval_time: 60m, exp_alerts: []}
      - alertname: SclassPausedLong
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, queue: main}
            exp_annotations:
              summary: Preemption has been paused in main for over an hour.

  - interval: 1m
    input_series:
      - {series: 'sclass_oldest_claim_seconds{queue="main"}', values: 0+60x99}
    alert_rule_test:
      - {alertname: SclassClaimStuck, eval_time: 15m, exp_alerts: []}
      - alertname: SclassClaimStuck
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, queue: main}
            exp_annotations:
              summary: A job in main has held a claim for 15 minutes, and has not started.

  - interval: 1m
    input_series:
      - {series: 'sclass_oldest_wait_seconds{queue="main", class="high"}', values: 0+60x99}
      - {series: 'sclass_oldest_wait_seconds{queue="main", class="low"}', values: 9000+60x99}
    alert_rule_test:
      - {alertname: SclassHighWaitsLong, eval_time: 60m, exp_alerts: []}
      - alertname: SclassHighWaitsLong
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, queue: main, class: high}
            exp_annotations:
              summary: A high job has waited in main for over an hour.

  - interval: 1m
    input_series:
      - {series: 'sclass_set_aside_jobs{queue="main", class="high"}', values: 0x9 1x4 0x20}
      - {series: 'sclass_set_aside_jobs{queue="main", class="low"}', values: 0x14 1x20}
    alert_rule_test:
      - {alertname: SclassJobsSetAside, eval_time: 19m, exp_alerts: []}
      - alertname: SclassJobsSetAside
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, queue: main}
            exp_annotations:
              summary: Slurm does not start jobs in main that have their turn and room.

  - interval: 1m
    input_series:
      - {series: 'sclass_misjudged_jobs{queue="main", class="low"}', values: 0x9 1x20}
    alert_rule_test:
      - {alertname: SclassJobsMisjudged, eval_time: 9m, exp_alerts: []}
      - alertname: SclassJobsMisjudged
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: info, queue: main}
            exp_annotations:
              summary: Slurm started a job in main that sclass called impossible.

  - interval: 1m
    input_series:
      - {series: 'sclass_slurmdbd_up', values: 1x9 0x20}
    alert_rule_test:
      - {alertname: SclassSlurmdbdDown, eval_time: 14m, exp_alerts: []}
      - alertname: SclassSlurmdbdDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: slurmdbd does not answer, so preemptions are not counted.
