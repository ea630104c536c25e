#!/bin/sh
# Serves SmolVLM2 on the CPU, on loopback, with `transformers serve`. README.md lists the settings.
set -eu

size=${SIZE:-500M}
tile=${TILE:-512}
venv=${VENV:-.cache/smolvlm/venv}
models=${MODELS:-.cache/smolvlm}

case $size in 256M | 500M) ;; *) echo "SIZE is $size; it must be 256M or 500M." >&2 && exit 2 ;; esac
case $tile in 256 | 512) ;; *) echo "TILE is $tile; it must be 256 or 512." >&2 && exit 2 ;; esac

if [ ! -x "$venv/bin/transformers" ]; then
  echo "Installing transformers and PyTorch into $venv (several GB)." >&2
  python3 -m venv "$venv"
  "$venv/bin/pip" install 'transformers[serving]==5.27.1' torch torchvision pillow num2words
fi
bin=$(CDPATH='' cd "$venv/bin" && pwd)

# The server names a model by its folder. The tile size changes the answers, so it is in the name.
name=SmolVLM2-$size-${tile}px
mkdir -p "$models"
cd "$models"

if [ ! -d "$name" ]; then
  echo "Downloading the model into $models (up to 2 GB)." >&2
  "$bin/hf" download "HuggingFaceTB/SmolVLM2-$size-Video-Instruct" --exclude 'onnx/*' --local-dir "$name.partial"
  # As published, the model enlarges an image to 2048 pixels and cuts it into as many as 17 tiles.
  "$bin/python" - "$name.partial" "$tile" <<'PYTHON'
import json, sys
from pathlib import Path

folder, tile = Path(sys.argv[1]), int(sys.argv[2])

def update(file, **settings):
    path = folder / file
    path.write_text(json.dumps(json.loads(path.read_text()) | settings, indent=2))

edge = {"longest_edge": tile}
update("preprocessor_config.json", do_image_splitting=False, size=edge, max_image_size=edge)
update("processor_config.json", image_seq_len=(tile // 64) ** 2)  # a token covers 64×64 pixels
PYTHON
  mv "$name.partial" "$name"
fi

echo "Starting the model $name." >&2
exec "$bin/transformers" serve "$name" --device cpu --dtype float32 --host 127.0.0.1 --port "${PORT:-8000}"
