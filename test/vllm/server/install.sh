#!/bin/bash
# Installs real vLLM for a Linux x86-64 machine with no GPU into .cache/vllm/: about 7 GB, with Python 3.11 to 3.14.
# Its wheel has no CPU kernels, so plugin/ gives plain PyTorch for a dozen of them. That does not cover sliding windows,
# linear attention, logit_bias, allowed_token_ids, prompt_logprobs or seeded sampling.
set -euo pipefail
version=0.35.0
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$here/../../../.cache/vllm" && cd "$_"
stamp=$(cat "$here"/install.sh "$here"/*.py "$here"/plugin/*.* | sha256sum)
[ "$(cat installed 2>/dev/null)" != "$stamp" ] || exit 0

echo "Installing vLLM $version and three small models into .cache/vllm/"
export DO_NOT_TRACK=1 HF_HUB_DISABLE_TELEMETRY=1 HF_HOME=$PWD/hf
python3 -m venv env
env/bin/pip -q install uv
add() { env/bin/uv pip install -q -p env/bin/python "$@"; }
add --no-deps vllm==$version
sed -n '/extra ==/d; s/^Requires-Dist: //p' env/lib/python3*/site-packages/vllm-$version.dist-info/METADATA |
  grep -viE '^(PyNv|flashinfer|tilelang|nvidia|nvtx|fastsafetensors|instanttensor|quack|tokenspeed|humming)' >requirements.txt
add -r requirements.txt transformers==5.25.1 num2words
env/bin/uv pip uninstall -q -p env/bin/python triton
# A copy, since the build leaves files in its folder.
rm -rf plugin && cp -r "$here/plugin" plugin
add --reinstall-package vllm-plain-cpu ./plugin

env/bin/hf download HuggingFaceTB/SmolVLM2-256M-Video-Instruct --exclude 'onnx/*' --local-dir smol >/dev/null
for family in qwen3 qwen2.5; do env/bin/python "$here/make_tiny.py" $family smol tiny-$family-vl; done
env/bin/python "$here/make_adapters.py" adapters
echo "$stamp" >installed
