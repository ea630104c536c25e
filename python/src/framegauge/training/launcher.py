import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

DEFAULT_LOADER = "framegauge.huggingface:load"
PASSED_VARIABLES = ("HF_", "TRANSFORMERS_", "OMP_", "SSL_CERT_", "XDG_CACHE_HOME")


@dataclass(frozen=True)
class LocalLauncher:
    """How the local platform serves each checkpoint's weights, one at a time, in a process of their own."""

    gpus: str = ""
    """Its CUDA_VISIBLE_DEVICES. It has none by default, so that it cannot take the memory that training needs."""
    loader: str = DEFAULT_LOADER
    """MODULE:FUNCTION, which takes the weights' folder, and returns a function that answers requests."""
    command: Sequence[str] | None = None
    """Another server, such as vLLM, with the placeholders {path}, {name} and {port}."""

    def definition(self) -> dict[str, Any]:
        own = [sys.executable, "-m", "framegauge", "{path}", "--model={name}", "--port={port}"]
        return {
            "kind": "process",
            # Only this program has the platform's key.
            "roots": {"default": ["/"]},
            "command": list(self.command or [*own, f"--loader={self.loader}"]),
            "env": {"CUDA_VISIBLE_DEVICES": self.gpus, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            "passEnv": [name for name in os.environ if name.startswith(PASSED_VARIABLES)],
            "pollSeconds": 0.5,
        }
