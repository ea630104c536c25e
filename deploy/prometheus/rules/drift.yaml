# Every replica of the scorer exports the same facts, so they are collapsed by their maximum and never summed.
groups:
  - name: framegauge-drift
    rules:
      - record: entry:framegauge_checkpoint_info:max
        expr: max without (instance, pod, component) (framegauge_checkpoint_info)
      - record: entry:framegauge_checkpoint_step:max
        expr: max without (instance, pod, component) (framegauge_checkpoint_step)
      - record: entry:framegauge_verdict_info:max
        expr: max without (instance, pod, component) (framegauge_verdict_info)
      - record: entry:framegauge_verdict_step:max
        expr: max without (instance, pod, component) (framegauge_verdict_step)
      - record: entry:framegauge_verdict_timestamp_seconds:max
        expr: max without (instance, pod, component) (framegauge_verdict_timestamp_seconds)
      - record: entry:framegauge_gate_result:max
        expr: max without (instance, pod, component) (framegauge_gate_result)
      - record: entry:framegauge_bias_grew:max
        expr: max without (instance, pod, component) (framegauge_bias_grew)
      - record: entry:framegauge_relative_score_ratio:max
        expr: max without (instance, pod, component) (framegauge_relative_score_ratio)
      - record: entry:framegauge_relative_score_bound_ratio:max
        expr: max without (instance, pod, component) (framegauge_relative_score_bound_ratio)
      - record: entry:framegauge_position_mean_ratio:max
        expr: max without (instance, pod, component) (framegauge_position_mean_ratio)
      - record: entry:framegauge_position_mean_bound_ratio:max
        expr: max without (instance, pod, component) (framegauge_position_mean_bound_ratio)
      - record: entry:framegauge_alone_accuracy_ratio:max
        expr: max without (instance, pod, component) (framegauge_alone_accuracy_ratio)
      - record: entry:framegauge_alone_accuracy_bound_ratio:max
        expr: max without (instance, pod, component) (framegauge_alone_accuracy_bound_ratio)
      - record: entry:framegauge_position_range_ratio:max
        expr: max without (instance, pod, component) (framegauge_position_range_ratio)
      - record: entry:framegauge_position_range_noise_ratio:max
        expr: max without (instance, pod, component) (framegauge_position_range_noise_ratio)
      - record: entry:framegauge_position_variance_ratio:max
        expr: max without (instance, pod, component) (framegauge_position_variance_ratio)
      - record: entry:framegauge_position_variance_noise_ratio:max
        expr: max without (instance, pod, component) (framegauge_position_variance_noise_ratio)
      - record: entry:framegauge_composite_ratio:max
        expr: max without (instance, pod, component) (framegauge_composite_ratio)
      - record: entry:framegauge_pattern_info:max
        expr: max without (instance, pod, component) (framegauge_pattern_info)
      - record: entry:framegauge_bias_verdict_info:max
        expr: max without (instance, pod, component) (framegauge_bias_verdict_info)
      - record: entry:framegauge_bias_p_value:max
        expr: max without (instance, pod, component) (framegauge_bias_p_value)
      - record: entry:framegauge_outcome_ratio:max
        expr: max without (instance, pod, component) (framegauge_outcome_ratio)
      - record: entry:framegauge_task_position_mean_ratio:max
        expr: max without (instance, pod, component) (framegauge_task_position_mean_ratio)
      - record: entry:framegauge_task_position_range_ratio:max
        expr: max without (instance, pod, component) (framegauge_task_position_range_ratio)
      - record: entry:framegauge_task_alone_accuracy_ratio:max
        expr: max without (instance, pod, component) (framegauge_task_alone_accuracy_ratio)
      - record: entry:framegauge_position_mean_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_position_mean_change_ratio)
      - record: entry:framegauge_position_mean_change_bound_ratio:max
        expr: max without (instance, pod, component) (framegauge_position_mean_change_bound_ratio)
      - record: entry:framegauge_alone_accuracy_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_alone_accuracy_change_ratio)
      - record: entry:framegauge_alone_accuracy_change_bound_ratio:max
        expr: max without (instance, pod, component) (framegauge_alone_accuracy_change_bound_ratio)
      - record: entry:framegauge_middle_dip_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_middle_dip_change_ratio)
      - record: entry:framegauge_middle_dip_change_bound_ratio:max
        expr: max without (instance, pod, component) (framegauge_middle_dip_change_bound_ratio)
      - record: entry:framegauge_tilt_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_tilt_change_ratio)
      - record: entry:framegauge_tilt_change_bound_ratio:max
        expr: max without (instance, pod, component) (framegauge_tilt_change_bound_ratio)
      - record: entry:framegauge_corrected_variance_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_corrected_variance_change_ratio)
      - record: entry:framegauge_corrected_variance_change_bound_ratio:max
        expr: max without (instance, pod, component) (framegauge_corrected_variance_change_bound_ratio)
      - record: entry:framegauge_relative_score_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_relative_score_change_ratio)
      - record: entry:framegauge_scoring_info:max
        expr: max without (instance, pod, component) (framegauge_scoring_info)
      - record: entry:framegauge_mean_accuracy_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_mean_accuracy_change_ratio)
      - record: entry:framegauge_mean_accuracy_change_bound_ratio:max
        expr: max without (instance, pod, component) (framegauge_mean_accuracy_change_bound_ratio)
      - record: entry:framegauge_budget_info:max
        expr: max without (instance, pod, component) (framegauge_budget_info)
      - record: entry:framegauge_condition_accuracy_ratio:max
        expr: max without (instance, pod, component) (framegauge_condition_accuracy_ratio)
      - record: entry:framegauge_best_fixed_ratio:max
        expr: max without (instance, pod, component) (framegauge_best_fixed_ratio)
      - record: entry:framegauge_oracle_ratio:max
        expr: max without (instance, pod, component) (framegauge_oracle_ratio)
      - record: entry:framegauge_headroom_ratio:max
        expr: max without (instance, pod, component) (framegauge_headroom_ratio)
      - record: entry:framegauge_headroom_noise_ratio:max
        expr: max without (instance, pod, component) (framegauge_headroom_noise_ratio)
      - record: entry:framegauge_confusion_ratio:max
        expr: max without (instance, pod, component) (framegauge_confusion_ratio)
      - record: entry:framegauge_regression_rate_ratio:max
        expr: max without (instance, pod, component) (framegauge_regression_rate_ratio)
      - record: entry:framegauge_text_overwrite_ratio:max
        expr: max without (instance, pod, component) (framegauge_text_overwrite_ratio)
      - record: entry:framegauge_text_overwrite_bound_ratio:max
        expr: max without (instance, pod, component) (framegauge_text_overwrite_bound_ratio)
      - record: entry:framegauge_task_best_fixed_ratio:max
        expr: max without (instance, pod, component) (framegauge_task_best_fixed_ratio)
      - record: entry:framegauge_task_headroom_ratio:max
        expr: max without (instance, pod, component) (framegauge_task_headroom_ratio)
      - record: entry:framegauge_task_confusion_ratio:max
        expr: max without (instance, pod, component) (framegauge_task_confusion_ratio)
      - record: entry:framegauge_condition_accuracy_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_condition_accuracy_change_ratio)
      - record: entry:framegauge_oracle_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_oracle_change_ratio)
      - record: entry:framegauge_oracle_change_bound_ratio:max
        expr: max without (instance, pod, component) (framegauge_oracle_change_bound_ratio)
      - record: entry:framegauge_headroom_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_headroom_change_ratio)
      - record: entry:framegauge_confusion_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_confusion_change_ratio)
      - record: entry:framegauge_regression_rate_change_ratio:max
        expr: max without (instance, pod, component) (framegauge_regression_rate_change_ratio)

      # The gate has weighed the noise, so there is no `for`. The hour bridges an outage of the scorer, and the week
      # ends the alert of a training run that is over.
      - alert: FramegaugeDrift
        expr: |
          max without (result) (last_over_time(entry:framegauge_gate_result:max{result="fail"}[1h])) == 1
          and ignoring (reference)
          time() - last_over_time(entry:framegauge_verdict_timestamp_seconds:max[1h]) < 7 * 86400
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.model }} fails the gate of {{ $labels.suite_entry }} against its {{ $labels.reference }}."
          runbook: docs/operations.md#framegaugedrift
      # The default gate is on accuracies, so it may pass while this fires.
      - alert: FramegaugeBiasGrew
        expr: |
          last_over_time(entry:framegauge_bias_grew:max[1h]) == 1
          and ignoring (reference)
          time() - last_over_time(entry:framegauge_verdict_timestamp_seconds:max[1h]) < 7 * 86400
        labels: { severity: warning }
        annotations:
          summary: "The bias of {{ $labels.model }} on {{ $labels.suite_entry }} grew against its {{ $labels.reference }}."
          runbook: docs/operations.md#framegaugebiasgrew
