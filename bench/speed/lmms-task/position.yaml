# The trials of the position protocol as a task of lmms-eval. It runs in the folder that holds trials.jsonl.
task: position
dataset_path: json
dataset_kwargs:
  data_files:
    test: trials.jsonl
test_split: test
output_type: generate_until
doc_to_messages: !function utils.doc_to_messages
doc_to_visual: !function utils.doc_to_visual
doc_to_text: prompt
doc_to_target: !function utils.doc_to_target
process_results: !function utils.process_results
generation_kwargs:
  max_new_tokens: 512
  temperature: 0
metric_list:
  - metric: accuracy
    aggregation: mean
    higher_is_better: true
