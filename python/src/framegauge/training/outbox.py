"""The checkpoints that are still to be posted or logged. Each is a file, so that a later process can go on."""

import contextlib
import hashlib
import json
import logging
import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path

# What a Trainer saves only to resume, and is often larger than the weights.
TRAINING_STATE = ("optimizer*", "scheduler.pt", "rng_state*", "global_step*")


log = logging.getLogger("framegauge")

Files = dict[str, list[int]]


@dataclass
class Entry:
    step: int
    name: str
    weights: str | None
    endpoint: str | None
    files: Files = field(default_factory=dict)
    retries: int = 0
    logged_to: list[str] = field(default_factory=list)

    @property
    def fingerprint(self) -> str | None:
        return hashlib.sha256(json.dumps(self.files).encode()).hexdigest()[:16] if self.weights else None

    @property
    def key(self) -> str:
        return f"step-{self.step}-{self.fingerprint}"

    def is_overwritten(self) -> bool:
        """A file that was added or deleted does not count, since it cannot pass for these weights."""
        with contextlib.suppress(FileNotFoundError):
            now = list_files(Path(self.weights)) if self.weights else {}
            return any(now.get(name, facts) != facts for name, facts in self.files.items())
        return False


def list_files(weights: Path) -> Files:
    """Sizes and times, since reading the weights would hold up training."""
    files = sorted(path for path in [weights, *weights.rglob("*")] if path.is_file())
    return {str(path.relative_to(weights)): [path.stat().st_size, path.stat().st_mtime_ns] for path in files}


class Outbox:
    def __init__(self, folder: Path) -> None:
        self._entries = folder / "outbox"
        self._weights = folder / "weights"

    def load(self) -> list[Entry]:
        entries = []
        for path in self._entries.glob("*.json"):
            try:
                entries.append(Entry(**json.loads(path.read_bytes())))
            except (OSError, ValueError, TypeError) as error:
                log.warning("framegauge: %s is left out, since it cannot be read: %s", path, error)
        return entries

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
        if weights.is_file():
            held.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(FileExistsError):
                os.link(weights, held / weights.name)
            return held / weights.name
        if not held.exists():
            try:
                shutil.copytree(weights, held, copy_function=os.link, ignore=shutil.ignore_patterns(*TRAINING_STATE))
            except OSError:
                shutil.rmtree(held, ignore_errors=True)
                raise
        return held

    def remove(self, entry: Entry, keep_weights: bool = False) -> None:
        (self._entries / f"{entry.key}.json").unlink(missing_ok=True)
        if not keep_weights:
            shutil.rmtree(self._weights / entry.key, ignore_errors=True)
