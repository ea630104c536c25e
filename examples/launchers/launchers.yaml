# For FRAMEGAUGE_LAUNCHERS_FILE. The Kubernetes example is k8s/components/pod-launcher/launchers.yaml.
launchers:
  local:
    kind: process
    slots: ["0", "1"]
    roots: { default: [/checkpoints] }
    env: { CUDA_VISIBLE_DEVICES: "{slot}" }
    command:
      - vllm
      - serve
      - "{path}"
      - --served-model-name={name}
      - --host=127.0.0.1
      - --port={port}
      - --max-model-len=65536
      - '--limit-mm-per-prompt={"image":256,"video":20}'
      - '--media-io-kwargs={"video":{"num_frames":-1}}'
      # For Qwen-VL only. Otherwise Qwen3-VL shrinks the frames of a long video.
      - '--mm-processor-kwargs={"videos_kwargs":{"size":{"shortest_edge":4096,"longest_edge":60000000}}}'
      - --interleave-mm-strings
      - --enable-prompt-tokens-details
      - --generation-config=vllm

  slurm:
    kind: command
    slots: 4
    roots:
      vision: [/lustre/vision/checkpoints]
      agents: [/lustre/agents/checkpoints]
    # A folder that the gateway and the nodes share.
    env: { LOGS: /lustre/framegauge/logs }
    pollSeconds: 15
    start: [/opt/framegauge/slurm.sh, start, "{name}", "{path}"]
    status: [/opt/framegauge/slurm.sh, status, "{name}"]
    stop: [/opt/framegauge/slurm.sh, stop, "{name}"]
    log: [/opt/framegauge/slurm.sh, log, "{name}"]

  adapters:
    kind: lora
    slots: 4
    roots: { default: [/adapters] }
    endpoint: http://localhost:8000/v1
