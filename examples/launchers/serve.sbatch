#!/bin/sh
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=64G
#SBATCH --no-requeue
# The time limit frees the GPU even if no gateway ever runs again.
#SBATCH --time=12:00:00

# slurm.sh works out the same port. --mm-processor-kwargs is for Qwen-VL only.
exec vllm serve "$2" --served-model-name "$1" --port $((20000 + SLURM_JOB_ID % 10000)) \
  --max-model-len 65536 \
  --limit-mm-per-prompt '{"image":256,"video":20}' \
  --media-io-kwargs '{"video":{"num_frames":-1}}' \
  --mm-processor-kwargs '{"videos_kwargs":{"size":{"shortest_edge":4096,"longest_edge":60000000}}}' \
  --interleave-mm-strings --enable-prompt-tokens-details --generation-config vllm
