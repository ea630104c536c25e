# Backlogs are facts that every replica reports, so they take the maximum. Activity takes a rate, and then a sum.
groups:
  - name: framegauge-health
    rules:
      - record: component:up:sum
        expr: sum without (instance, pod) (up{job="framegauge"})
      - record: job:framegauge_outbox_events:max
        expr: max without (instance, pod, component) (framegauge_outbox_events)
      - record: job:framegauge_parked_events:max
        expr: max without (instance, pod, component) (framegauge_parked_events)
      - record: job:framegauge_kafka_lag_events:max
        expr: max without (instance, pod, component) (framegauge_kafka_lag_events)
      - record: job:framegauge_jobs_pending:max
        expr: max without (instance, pod, component) (framegauge_jobs_pending)
      - record: job:framegauge_batches_pending:max
        expr: max without (instance, pod, component) (framegauge_batches_pending)
      - record: job:framegauge_scores_readable:max
        expr: max without (instance, pod, component) (framegauge_scores_readable)
      - record: job:framegauge_scores_omitted:max
        expr: max without (instance, pod, component) (framegauge_scores_omitted)
      - record: job:framegauge_events:rate5m
        expr: sum without (instance, pod, component, service, topic, result) (rate(framegauge_event_duration_seconds_count[5m]))
      - record: job:framegauge_model_attempts:rate5m
        expr: sum without (instance, pod, component) (rate(framegauge_model_attempt_duration_seconds_count[5m]))
      # Probes and scrapes would drown the requests of users.
      - record: component:framegauge_requests:rate5m
        expr: |
          sum without (instance, pod, transport, method) (
            rate(framegauge_request_duration_seconds_count{method!~"GET /(healthz|readyz|metrics)"}[5m])
          )

      # A process that has gone from service discovery has no `up` at all, so the last day says what should be there.
      - alert: FramegaugeServiceDown
        expr: max_over_time(component:up:sum[1d]) unless component:up:sum > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "No replica of {{ or $labels.component `framegauge` }} answers."
          runbook: docs/operations.md#framegaugeservicedown

      - alert: FramegaugeNotReady
        expr: |
          sum without (transport, method, code) (
            rate(framegauge_request_duration_seconds_count{method="GET /readyz", code!="ok"}[2m])
          ) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ or $labels.pod $labels.instance }} is not ready."
          runbook: docs/operations.md#framegaugenotready

      - alert: FramegaugeScoresUnreadable
        expr: job:framegauge_scores_readable:max == 0 or absent(job:framegauge_scores_readable:max)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "No scorer gives its scores, so drift would go unnoticed."
          runbook: docs/operations.md#framegaugescoresunreadable

      - alert: FramegaugeScoresOmitted
        expr: job:framegauge_scores_omitted:max > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: "{{ $value }} pairs of a model and a suite entry are over the export limit."
          runbook: docs/operations.md#framegaugescoresomitted

      - alert: FramegaugeEventsParked
        expr: job:framegauge_parked_events:max > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} events wait for an operator."
          runbook: docs/operations.md#framegaugeeventsparked

      - alert: FramegaugeEventsStalled
        expr: job:framegauge_outbox_events:max > 0 unless job:framegauge_events:rate5m > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Events wait to be sent, and none is being handled."
          runbook: docs/operations.md#framegaugeeventsstalled

      - alert: FramegaugeServiceLagging
        expr: job:framegauge_kafka_lag_events:max > 1000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.service }} is behind on {{ $labels.topic }}."
          runbook: docs/operations.md#framegaugeservicelagging

      - alert: FramegaugeJobsFaulting
        expr: sum without (instance, pod) (rate(framegauge_job_faults_total[10m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Jobs of the {{ $labels.worker }} worker keep ending in faults."
          runbook: docs/operations.md#framegaugejobsfaulting

      - alert: FramegaugeRequestsFailing
        expr: |
          sum without (code) (component:framegauge_requests:rate5m{code=~"internal|unavailable"})
          / sum without (code) (component:framegauge_requests:rate5m) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 5% of the requests to {{ or $labels.component `framegauge` }} fail."
          runbook: docs/operations.md#framegaugerequestsfailing

      - alert: FramegaugeModelCallsFailing
        expr: |
          sum without (result) (job:framegauge_model_attempts:rate5m{result!~"reply|busy"})
          / sum without (result) (job:framegauge_model_attempts:rate5m) > 0.25
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Over a quarter of the requests to model servers fail."
          runbook: docs/operations.md#framegaugemodelcallsfailing
