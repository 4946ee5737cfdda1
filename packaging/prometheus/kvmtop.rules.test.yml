# SPDX-License-Identifier: GPL-2.0-or-later
#
# For promtool test rules. Each alert has a series that must raise it and one that must not.
rule_files:
  - kvmtop.rules.yml
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - series: kvmtop_last_update_timestamp_seconds{instance="dead"}
        values: 0+0x30
      - series: kvmtop_last_update_timestamp_seconds{instance="well"}
        values: 0+60x30
      - series: kvmtop_lost_events_total{instance="lossy"}
        values: 0+100x30
      - series: kvmtop_lost_events_total{instance="once"}
        values: 0 0 500+0x28
    alert_rule_test:
      - eval_time: 9m
        alertname: KvmtopStale
      - eval_time: 20m
        alertname: KvmtopStale
        exp_alerts:
          - exp_labels: {instance: dead, severity: warning}
            exp_annotations:
              summary: kvmtop on dead has stopped updating its metrics
      - eval_time: 20m
        alertname: KvmtopLosingEvents
        exp_alerts:
          - exp_labels: {instance: lossy, severity: warning}
            exp_annotations:
              summary: kvmtop on lossy loses events, so its counts are too low

  # Both VMs exit as often, but the large one has the vCPUs for it.
  - interval: 1m
    input_series:
      - series: kvmtop_vcpus{vm="small",pid="1"}
        values: 2+0x30
      - series: kvmtop_vcpus{vm="large",pid="2"}
        values: 64+0x30
      - series: kvmtop_exits_total{vm="small",pid="1",reason="IRQ"}
        values: 0+3600000x30
      - series: kvmtop_exits_total{vm="small",pid="1",reason="SYS64"}
        values: 0+3600000x30
      - series: kvmtop_exits_total{vm="large",pid="2",reason="IRQ"}
        values: 0+7200000x30
      - series: kvmtop_slow_exits_total{vm="small",pid="1"}
        values: 0+600x30
      - series: kvmtop_slow_exits_total{vm="large",pid="2"}
        values: 0+144000x30
      - series: kvmtop_vcpu_seconds_total{vm="small",pid="1",state="wait"}
        values: 0+30x30
      - series: kvmtop_vcpu_seconds_total{vm="small",pid="1",state="guest"}
        values: 0+90x30
      - series: kvmtop_vcpu_seconds_total{vm="large",pid="2",state="wait"}
        values: 0+30x30
      - series: kvmtop_vcpu_seconds_total{vm="large",pid="2",state="guest"}
        values: 0+3810x30
    alert_rule_test:
      - eval_time: 20m
        alertname: KvmExitStorm
        exp_alerts:
          - exp_labels: {vm: small, pid: "1", severity: warning}
            exp_annotations:
              summary: VM small exits 60k times a second on each vCPU
      - eval_time: 20m
        alertname: KvmVcpusStarved
        exp_alerts:
          - exp_labels: {vm: small, pid: "1", severity: warning}
            exp_annotations:
              summary: VM small waits for a CPU 25% of the time
      - eval_time: 20m
        alertname: KvmExitsSlow
        exp_alerts:
          - exp_labels: {vm: large, pid: "2", severity: warning}
            exp_annotations:
              summary: Over 1% of the exits of VM large are slow
