#!/bin/sh
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=64G
#SBATCH --no-requeue
# The time limit frees the GPU even if no gateway ever runs again.
#SBATCH --time=12:00:00

# slurm.sh works out the same port.
exec vllm serve "$2" --served-model-name "$1" --port $((20000 + SLURM_JOB_ID % 10000)) \
  --max-model-len 65536 \
  --limit-mm-per-prompt '{"image":256,"video":10}' \
  --media-io-kwargs '{"video":{"num_frames":256}}' \
  --interleave-mm-strings --enable-prompt-tokens-details --generation-config vllm
