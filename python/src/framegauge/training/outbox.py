"""The checkpoints that are still to be posted or logged. Each is a file, so that a later process can go on."""

import hashlib
import json
import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path

# What a Trainer saves only to resume, and is often larger than the weights.
TRAINING_STATE = ("optimizer*", "scheduler.pt", "rng_state*", "global_step*")


@dataclass
class Entry:
    step: int
    name: str
    fingerprint: str | None
    weights: str | None
    endpoint: str | None
    logged_to: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        return f"step-{self.step}-{self.fingerprint}"


def fingerprint_of(weights: Path) -> str:
    """From names, sizes and times, since reading the weights would hold up training."""
    files = sorted(path for path in [weights, *weights.rglob("*")] if path.is_file())
    facts = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


class Outbox:
    def __init__(self, folder: Path) -> None:
        self._entries = folder / "outbox"
        self._weights = folder / "weights"

    def load(self) -> list[Entry]:
        return [Entry(**json.loads(path.read_bytes())) for path in self._entries.glob("*.json")]

    def save(self, entry: Entry) -> None:
        self._entries.mkdir(parents=True, exist_ok=True)
        partial = self._entries / f"{entry.key}.partial"
        with open(partial, "w") as file:
            json.dump(asdict(entry), file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(partial.with_suffix(".json"))

    def hold(self, entry: Entry, weights: Path) -> Path:
        """Hard links keep the weights when training deletes its old checkpoints, and copy nothing."""
        held = self._weights / entry.key
        if not held.exists():
            try:
                shutil.copytree(weights, held, copy_function=os.link, ignore=shutil.ignore_patterns(*TRAINING_STATE))
            except OSError:
                shutil.rmtree(held, ignore_errors=True)
                raise
        return held

    def remove(self, entry: Entry) -> None:
        (self._entries / f"{entry.key}.json").unlink(missing_ok=True)
        shutil.rmtree(self._weights / entry.key, ignore_errors=True)
