# SPDX-License-Identifier: GPL-2.0-or-later
#
# Alerts on kvmtop's metrics. The thresholds are starting points.
# The windows allow for an interval (-d) of up to a minute.
groups:
  - name: kvmtop
    rules:
      - alert: KvmtopStale
        expr: time() - kvmtop_last_update_timestamp_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: kvmtop on {{ $labels.instance }} has stopped updating its metrics

      - alert: KvmtopLosingEvents
        expr: rate(kvmtop_lost_events_total[5m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: kvmtop on {{ $labels.instance }} loses events, so its counts are too low

      - alert: KvmExitStorm
        expr: sum without (reason) (rate(kvmtop_exits_total[5m])) / kvmtop_vcpus > 50000
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: VM {{ $labels.vm }} exits {{ $value | humanize }} times a second on each vCPU

      - alert: KvmVcpusStarved
        expr: |
          sum without (state) (rate(kvmtop_vcpu_seconds_total{state="wait"}[5m]))
            / sum without (state) (rate(kvmtop_vcpu_seconds_total[5m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: VM {{ $labels.vm }} waits for a CPU {{ $value | humanizePercentage }} of the time

      - alert: KvmExitsSlow
        expr: |
          rate(kvmtop_slow_exits_total[5m]) > 1
            and rate(kvmtop_slow_exits_total[5m])
              / sum without (reason) (rate(kvmtop_exits_total[5m])) > 0.01
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Over 1% of the exits of VM {{ $labels.vm }} are slow
