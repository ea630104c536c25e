import json

import mlflow
import pytest
import wandb
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from wandb.proto.wandb_internal_pb2 import Record

from framegauge import MLflow, Result, TensorBoard, WandB

LINK = "http://127.0.0.1:7400/#/evaluations/ev-1"


@pytest.fixture
def results(report):
    """Late, and out of order."""
    return [
        Result(step, f"step-{step}", "pass", "No <b>loss</b>.", metrics, {"a+b": report}, {"a+b": LINK})
        for step in (30, 10, 20)
        for metrics in [{"verdict": 1, "a+b/p_mean": step + 0.5}]
    ]


def test_mlflow(results, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mlflow.set_tracking_uri(f"sqlite:///{tmp_path}/mlflow.db")
    with mlflow.start_run() as run:
        tracker = MLflow()
    for result in results:
        tracker.log(result)
    store, id = mlflow.MlflowClient(), run.info.run_id
    history = store.get_metric_history(id, "framegauge/a_b/p_mean")
    assert sorted((point.step, point.value) for point in history) == [(10, 10.5), (20, 20.5), (30, 30.5)]
    tags = store.get_run(id).data.tags
    assert (tags["framegauge/step-10/verdict"], tags["framegauge/step-10/a_b"]) == ("pass: No <b>loss</b>.", LINK)
    files = [file.path.rpartition("/")[2] for file in store.list_artifacts(id, "framegauge/step-10")]
    assert sorted(files) == ["a_b-curve.png", "a_b-report.html"]


def test_tensorboard_keeps_later_steps_even_of_an_earlier_process(results, tmp_path):
    TensorBoard(tmp_path).log(results[0])
    tracker = TensorBoard(tmp_path)
    for result in results[1:]:
        tracker.log(result)
    events = EventAccumulator(str(tmp_path / "framegauge")).Reload()
    assert [(one.step, one.value) for one in events.Scalars("framegauge/a+b/p_mean")] == [
        (10, 10.5),
        (20, 20.5),
        (30, 30.5),
    ]
    assert [one.step for one in events.Images("framegauge/a+b/curve")] == [10, 20, 30]
    assert LINK.encode() in events.Tensors("framegauge/summary")[-1].tensor_proto.string_val[0]


def records_of(run_file):
    """A run's file is a LevelDB log: blocks of 32 KiB, in which each piece has a header of 7 bytes."""
    data, at, record = run_file.read_bytes(), 7, b""
    while at + 7 <= len(data):
        if (left := -at % 32768) and left < 7:
            at += left
            continue
        size, kind = int.from_bytes(data[at + 4 : at + 6], "little"), data[at + 6]
        record += data[at + 7 : at + 7 + size]
        at += 7 + size
        if kind in (1, 4):
            yield Record.FromString(record)
            record = b""


def rows_of(folder, run):
    records = list(records_of(next(folder.glob(f"wandb/offline-*/run-{run.id}.wandb"))))
    rows = [
        {item.key or item.nested_key[0]: json.loads(item.value_json) for item in record.history.item}
        for record in records
        if record.HasField("history")
    ]
    return rows, [record.metric for record in records if record.HasField("metric")]


def test_wandb_plots_by_the_checkpoints_step_and_drops_nothing_of_training(results, tmp_path, monkeypatch):
    for name in ("DIR", "CACHE_DIR", "CONFIG_DIR", "DATA_DIR"):
        monkeypatch.setenv(f"WANDB_{name}", str(tmp_path))
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    # A launch script sets this for the training run.
    monkeypatch.setenv("WANDB_RUN_ID", "training")
    with wandb.init(project="video", name="run-1") as training:
        tracker = WandB()
        training.log({"loss": 2}, step=0)
        for result in results:
            tracker.log(result)
        wandb.log({"loss": 1}, step=1)
    run = tracker.run
    assert (run.project, run.name) == ("video", "run-1-framegauge")
    wandb.teardown()
    assert [row["loss"] for row in rows_of(tmp_path, training)[0]] == [2, 1]
    rows, axes = rows_of(tmp_path, run)
    assert [(row["framegauge/step"], row["framegauge/a+b/p_mean"]) for row in rows] == [
        (30, 30.5),
        (10, 10.5),
        (20, 20.5),
    ]
    assert rows[0]["framegauge/a+b/link"] == LINK and "framegauge/a+b/curve" in rows[0]
    assert ("framegauge/*", "framegauge/step") in [(axis.glob_name, axis.step_metric) for axis in axes]
