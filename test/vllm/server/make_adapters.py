"""LoRA adapters with random weights for tiny-qwen3-vl: for its language model, its vision tower, and both."""

import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file

RANK = 8
LANGUAGE = {"model.language_model.layers.0.mlp.down_proj": 64}
TOWER = {"model.visual.blocks.0.mlp.linear_fc2": 32}

torch.manual_seed(0)
for name, modules in {"language": LANGUAGE, "tower": TOWER, "both": LANGUAGE | TOWER}.items():
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {}
    for module, width in modules.items():
        tensors[f"base_model.model.{module}.lora_A.weight"] = torch.randn(RANK, width)
        tensors[f"base_model.model.{module}.lora_B.weight"] = torch.randn(width, RANK)
    save_file(tensors, folder / "adapter_model.safetensors")
    targets = [module.rsplit(".", 1)[1] for module in modules]
    config = {"peft_type": "LORA", "r": RANK, "lora_alpha": RANK, "target_modules": targets}
    (folder / "adapter_config.json").write_text(json.dumps(config))
