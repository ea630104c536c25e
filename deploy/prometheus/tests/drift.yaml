rule_files: [../rules/drift.yaml]
tests:
  - name: a failure fires at once and once for two replicas, outlasts their outage, and ends with the next result
    interval: 1m
    input_series:
      - series: framegauge_gate_result{pod="a", model="m", suite_entry="quick", reference="baseline", result="fail"}
        values: 0x4 1x4 stale _x28 0x5
      - series: framegauge_gate_result{pod="b", model="m", suite_entry="quick", reference="baseline", result="fail"}
        values: 0x5 1x3 stale
      - series: framegauge_verdict_timestamp_seconds{pod="a", model="m", suite_entry="quick"}
        values: 0x9 stale _x28 0x5
    alert_rule_test:
      - { alertname: FramegaugeDrift, eval_time: 4m }
      - alertname: FramegaugeDrift
        eval_time: 5m
        exp_alerts: &drift
          - exp_labels: { severity: warning, model: m, suite_entry: quick, reference: baseline }
            exp_annotations:
              summary: m fails the gate of quick against its baseline.
              runbook: docs/operations.md#framegaugedrift
      - { alertname: FramegaugeDrift, eval_time: 8m, exp_alerts: *drift }
      - { alertname: FramegaugeDrift, eval_time: 35m, exp_alerts: *drift }
      - { alertname: FramegaugeDrift, eval_time: 40m }

  - name: a small p-value and an inconclusive gate raise nothing
    interval: 1m
    input_series:
      - { series: 'framegauge_bias_p_value{model="m"}', values: 0.0001x10 }
      - { series: 'framegauge_gate_result{model="m", reference="baseline", result="inconclusive"}', values: 1x10 }
      - { series: 'framegauge_gate_result{model="m", reference="baseline", result="fail"}', values: 0x10 }
      - { series: 'framegauge_verdict_timestamp_seconds{model="m"}', values: 0x10 }
    alert_rule_test:
      - { alertname: FramegaugeDrift, eval_time: 10m }

  - name: the alert ends when its verdict is exactly a week old
    interval: 1m
    input_series:
      - series: framegauge_gate_result{model="m", suite_entry="quick", reference="baseline", result="fail"}
        values: 1x10
      - series: framegauge_verdict_timestamp_seconds{model="m", suite_entry="quick"}
        values: -604500x10
    alert_rule_test:
      - { alertname: FramegaugeDrift, eval_time: 4m, exp_alerts: *drift }
      - { alertname: FramegaugeDrift, eval_time: 5m }

  - name: grown bias fires once for two replicas, and ends with the next verdict or after a week
    interval: 1m
    input_series:
      - {
          series: 'framegauge_bias_grew{pod="a", model="m", suite_entry="quick", reference="best"}',
          values: 0x4 1x4 0x4,
        }
      - {
          series: 'framegauge_bias_grew{pod="b", model="m", suite_entry="quick", reference="best"}',
          values: 0x4 1x4 0x4,
        }
      - { series: 'framegauge_verdict_timestamp_seconds{pod="a", model="m", suite_entry="quick"}', values: 0x14 }
      - { series: 'framegauge_bias_grew{model="old", suite_entry="quick", reference="best"}', values: 1x14 }
      - { series: 'framegauge_verdict_timestamp_seconds{model="old", suite_entry="quick"}', values: -604800x14 }
    alert_rule_test:
      - { alertname: FramegaugeBiasGrew, eval_time: 4m }
      - alertname: FramegaugeBiasGrew
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning, model: m, suite_entry: quick, reference: best }
            exp_annotations:
              summary: The bias of m on quick grew against its best.
              runbook: docs/operations.md#framegaugebiasgrew
      - { alertname: FramegaugeBiasGrew, eval_time: 10m }
