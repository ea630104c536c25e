import json
import os
import subprocess
import time
from pathlib import Path

import pytest

import framegauge

ROOT = Path(__file__).resolve().parents[2]
SMALL = {"positions": 3, "frames_per_clip": 2, "frame_width": 64, "frame_height": 48}


def until(holds, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := holds()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


@pytest.fixture(scope="session", autouse=True)
def command(tmp_path_factory):
    """The built command on the PATH, and none of the developer's settings."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / "framegauge").write_text(f'#!/bin/sh\nexec node "{ROOT}/dist/cli/main.js" "$@"\n')
    (folder / "framegauge").chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("FRAMEGAUGE_", "MLFLOW_", "WANDB_"))]:
            patch.delenv(name)
        patch.setenv("PATH", str(folder), prepend=os.pathsep)
        patch.setenv("XDG_CACHE_HOME", str(folder))
        patch.setenv("DO_NOT_TRACK", "true")
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        patch.chdir(tmp_path_factory.mktemp("work"))
        yield


@pytest.fixture(scope="session")
def probes(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("probes") / "probes"
    flags = ["--clips=20", "--width=160", "--frames=16", "--backgrounds=0"]
    subprocess.run(["framegauge", "probes", "generate", folder, *flags], check=True, capture_output=True)
    return {"dataset": folder / "probes.jsonl", "videos": folder / "videos"}


@pytest.fixture(scope="session")
def right(probes):
    """A function that knows every answer."""
    items = [json.loads(line) for line in probes["dataset"].read_text().splitlines()]
    return lambda request: next(item["answer"] for item in items if item["question"] in request.prompt)


@pytest.fixture(scope="session")
def client(command, tmp_path_factory):
    with framegauge.Client(data_dir=tmp_path_factory.mktemp("data")) as shared:
        yield shared


@pytest.fixture(scope="session")
def report(client, probes, right):
    """Of a function that is right alone, and else only about the colour of things."""

    def answer(request):
        return right(request) if len(request.images) == 2 or "colour are" in request.prompt else "E"

    return framegauge.evaluate(answer, **probes, **SMALL, client=client, progress=False)
