rule_files: [../rules/health.yaml]
tests:
  - name: nothing is raised by passing faults, one bad replica, or figures exactly at their thresholds
    interval: 1m
    input_series:
      - { series: 'up{job="framegauge", component="api", pod="a"}', values: 1x30 }
      - { series: 'up{job="framegauge", component="api", pod="b"}', values: 0x30 }
      - { series: 'framegauge_scores_readable{pod="a"}', values: 1x30 }
      - { series: 'framegauge_scores_readable{pod="b"}', values: 0x30 }
      - { series: "framegauge_scores_omitted", values: 0x30 }
      - { series: "framegauge_parked_events", values: 0x30 }
      - { series: "framegauge_outbox_events", values: 40x30 }
      - { series: "framegauge_event_duration_seconds_count", values: 0+60x30 }
      - { series: 'framegauge_kafka_lag_events{pod="a"}', values: 1000x30 }
      - { series: 'framegauge_kafka_lag_events{pod="b"}', values: 1000x30 }
      - { series: "framegauge_job_faults_total", values: 0 1x29 }
      - { series: 'framegauge_request_duration_seconds_count{code="ok"}', values: 0+1140x30 }
      - { series: 'framegauge_request_duration_seconds_count{code="internal"}', values: 0+60x30 }
      - {
          series: 'framegauge_request_duration_seconds_count{method="GET /readyz", code="unavailable"}',
          values: 0 6x29,
        }
      - { series: 'framegauge_model_attempt_duration_seconds_count{result="reply"}', values: 0+60x30 }
      - { series: 'framegauge_model_attempt_duration_seconds_count{result="busy"}', values: 0+120x30 }
      - { series: 'framegauge_model_attempt_duration_seconds_count{result="slow"}', values: 0+60x30 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m }
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m }

  - name: a service does not answer
    interval: 1m
    input_series:
      - { series: 'up{job="framegauge", component="api", pod="a"}', values: 1 0x9 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeServiceDown", alertstate="pending"})
        eval_time: 5m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeServiceDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, job: framegauge, component: api }
            exp_annotations:
              summary: No replica of api answers.
              runbook: docs/operations.md#framegaugeservicedown

  - name: a service has gone from discovery
    interval: 1m
    input_series:
      - { series: 'up{job="framegauge", component="api", pod="a"}', values: 1 stale }
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeServiceDown", alertstate="pending"})
        eval_time: 5m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeServiceDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, job: framegauge, component: api }
            exp_annotations:
              summary: No replica of api answers.
              runbook: docs/operations.md#framegaugeservicedown

  - name: a process stays unready
    interval: 1m
    input_series:
      - series: framegauge_request_duration_seconds_count{pod="a", method="GET /readyz", code="unavailable"}
        values: 0+6x15
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeNotReady", alertstate="pending"})
        eval_time: 10m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeNotReady
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: critical, pod: a }
            exp_annotations:
              summary: a is not ready.
              runbook: docs/operations.md#framegaugenotready

  - name: the scores cannot be read
    interval: 1m
    input_series:
      - { series: 'framegauge_scores_readable{pod="a"}', values: 1 0x9 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeScoresUnreadable", alertstate="pending"})
        eval_time: 5m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeScoresUnreadable
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No scorer gives its scores, so drift would go unnoticed.
              runbook: docs/operations.md#framegaugescoresunreadable

  - name: no scorer is scraped
    interval: 1m
    input_series:
      - { series: 'framegauge_scores_readable{pod="a"}', values: 1 stale }
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeScoresUnreadable", alertstate="pending"})
        eval_time: 5m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeScoresUnreadable
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No scorer gives its scores, so drift would go unnoticed.
              runbook: docs/operations.md#framegaugescoresunreadable

  - name: scores are over the limit
    interval: 1m
    input_series:
      - { series: "framegauge_scores_omitted", values: 3x15 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeScoresOmitted", alertstate="pending"})
        eval_time: 14m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeScoresOmitted
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: info }
            exp_annotations:
              summary: 3 pairs of a model and a suite entry are over the export limit.
              runbook: docs/operations.md#framegaugescoresomitted

  - name: parked events count once, whoever reports them
    interval: 1m
    input_series:
      - { series: 'framegauge_parked_events{component="api"}', values: 2x5 }
      - { series: 'framegauge_parked_events{component="scorer"}', values: 2x5 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeEventsParked", alertstate="pending"})
        eval_time: 4m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeEventsParked
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 2 events wait for an operator.
              runbook: docs/operations.md#framegaugeeventsparked

  - name: events wait and none moves
    interval: 1m
    input_series:
      - { series: "framegauge_outbox_events", values: 1x5 }
      - { series: 'framegauge_event_duration_seconds_count{service="api"}', values: 70x5 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeEventsStalled", alertstate="pending"})
        eval_time: 4m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeEventsStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Events wait to be sent, and none is being handled.
              runbook: docs/operations.md#framegaugeeventsstalled

  - name: a service is just over the lag
    interval: 1m
    input_series:
      - { series: 'framegauge_kafka_lag_events{service="scorer", topic="calls.answered"}', values: 1001x15 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeServiceLagging", alertstate="pending"})
        eval_time: 14m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeServiceLagging
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, service: scorer, topic: calls.answered }
            exp_annotations:
              summary: The scorer is behind on calls.answered.
              runbook: docs/operations.md#framegaugeservicelagging

  - name: jobs keep faulting
    interval: 1m
    input_series:
      - { series: 'framegauge_job_faults_total{worker="build"}', values: 0+1x16 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeJobsFaulting", alertstate="pending"})
        eval_time: 15m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeJobsFaulting
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, worker: build }
            exp_annotations:
              summary: Jobs of the build worker keep ending in faults.
              runbook: docs/operations.md#framegaugejobsfaulting

  - name: requests fail, however many probes succeed
    interval: 1m
    input_series:
      - { series: 'framegauge_request_duration_seconds_count{component="api", code="ok"}', values: 0+94x11 }
      - { series: 'framegauge_request_duration_seconds_count{component="api", code="internal"}', values: 0+6x11 }
      - series: framegauge_request_duration_seconds_count{component="api", method="GET /healthz", code="ok"}
        values: 0+1000x11
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeRequestsFailing", alertstate="pending"})
        eval_time: 10m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeRequestsFailing
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, component: api }
            exp_annotations:
              summary: Over 5% of the requests to api fail.
              runbook: docs/operations.md#framegaugerequestsfailing

  - name: model servers fail
    interval: 1m
    input_series:
      - { series: 'framegauge_model_attempt_duration_seconds_count{result="reply"}', values: 0+74x16 }
      - { series: 'framegauge_model_attempt_duration_seconds_count{result="away"}', values: 0+26x16 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="FramegaugeModelCallsFailing", alertstate="pending"})
        eval_time: 15m
        exp_samples: [{ value: 1 }]
    alert_rule_test:
      - alertname: FramegaugeModelCallsFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Over a quarter of the requests to model servers fail.
              runbook: docs/operations.md#framegaugemodelcallsfailing
