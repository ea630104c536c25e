"""Experiment trackers. Each is made on the training thread, and logs from another, late and in any order of steps."""

import io
import re
import time
import uuid
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from ..client.client import StrPath
from ..errors import import_extra
from .result import Result, draw_curve

PREFIX = "framegauge"


class Tracker(Protocol):
    def log(self, result: Result) -> None:
        """If this raises, it is called again later."""


def _metrics(result: Result) -> dict[str, float]:
    return {f"{PREFIX}/{name}": value for name, value in result.metrics.items()}


def _verdict(result: Result) -> str:
    return f"{result.verdict}: {result.summary}"


class MLflow:
    """Logs to the run that is named, or else to the active one, or else to a new one."""

    def __init__(self, run_id: str | None = None) -> None:
        self._mlflow = import_extra("mlflow")
        active = self._mlflow.active_run()
        self.run_id = run_id or (active and active.info.run_id)
        self._uri = self._mlflow.get_tracking_uri()

    def log(self, result: Result) -> None:
        client, step = self._mlflow.MlflowClient(self._uri), result.step
        if not self.run_id:
            experiment = client.get_experiment_by_name(PREFIX)
            experiment_id = experiment.experiment_id if experiment else client.create_experiment(PREFIX)
            self.run_id = client.create_run(experiment_id).info.run_id
            client.set_terminated(self.run_id)
        for entry, report in result.reports.items():
            name = _plain(entry)
            client.log_image(self.run_id, draw_curve(report), f"{PREFIX}/step-{step}/{name}-curve.png")
            client.log_text(self.run_id, report.html, f"{PREFIX}/step-{step}/{name}-report.html")
            client.set_tag(self.run_id, f"{PREFIX}/step-{step}/{name}", result.links[entry])
        client.set_tag(self.run_id, f"{PREFIX}/step-{step}/verdict", _verdict(result)[:5000])
        # These come last, since a repeat after a failure would add them twice.
        now, metric = int(time.time() * 1000), self._mlflow.entities.Metric
        metrics = [metric(_plain(name), value, now, step) for name, value in _metrics(result).items()]
        client.log_batch(self.run_id, metrics, synchronous=True)


def _plain(name: str) -> str:
    """MLflow refuses other characters, and names that read as relative paths."""
    return re.sub(r"[^\w /-]|/(?=/|$)|^/", "_", name)


class WandB:
    """Logs to the run that is given, or else to a run of its own beside the active one.

    Each log moves a run's own step on, after which W&B drops what training logs with a lower `step=`.
    """

    def __init__(self, run: Any = None) -> None:
        self._wandb = import_extra("wandb")
        self.run = run
        active = self._wandb.run
        self._beside = {name: getattr(active, name) or None for name in ("entity", "project", "group") if active}
        self._beside["name"] = f"{active.name or active.id}-{PREFIX}" if active else None

    def log(self, result: Result) -> None:
        if self.run is None:
            settings = self._wandb.Settings(console="off", x_disable_stats=True, silent=True)
            # An id of its own, or WANDB_RUN_ID would make it the training run.
            own = {"id": uuid.uuid4().hex[:8], "resume": "allow", "job_type": "evaluation", **self._beside}
            self.run = self._wandb.init(reinit="create_new", settings=settings, **own)
        values: dict[str, Any] = {**_metrics(result), f"{PREFIX}/summary": _verdict(result)}
        for entry, report in result.reports.items():
            values[f"{PREFIX}/{entry}/curve"] = self._wandb.Image(draw_curve(report))
            values[f"{PREFIX}/{entry}/report"] = self._wandb.Html(report.html, inject=False)
            values[f"{PREFIX}/{entry}/link"] = result.links[entry]
        self.run.define_metric(f"{PREFIX}/*", step_metric=f"{PREFIX}/step")
        self.run.log({**values, f"{PREFIX}/step": result.step})


class TensorBoard:
    """Logs to a run of its own in `log_dir`.

    TensorBoard takes a lower step for a restart, and drops the later ones. So those are written again after it.
    """

    def __init__(self, log_dir: StrPath) -> None:
        import_extra("tensorboard")
        self._folder = Path(log_dir).resolve() / PREFIX
        self._protos = import_module("tensorboard.compat.proto.summary_pb2")
        self._by_step: dict[int, Any] = {}
        self._writer: Any = None

    def log(self, result: Result) -> None:
        events = import_module("tensorboard.compat.proto.event_pb2")
        if self._writer is None:
            self._open()
        self._by_step[result.step] = events.Event(
            wall_time=time.time(), step=result.step, summary=self._summarize(result)
        )
        restart = events.SessionLog(status=events.SessionLog.START)
        self._writer.add_event(events.Event(wall_time=time.time(), step=result.step, session_log=restart))
        for step in sorted(step for step in self._by_step if step >= result.step):
            self._writer.add_event(self._by_step[step])
        self._writer.flush()

    def _open(self) -> None:
        loader = import_module("tensorboard.backend.event_processing.event_file_loader").LegacyEventFileLoader
        for path in sorted(self._folder.glob("events.out.tfevents.*")):
            self._by_step.update({event.step: event for event in loader(str(path)).Load() if event.HasField("summary")})
        self._writer = import_module("tensorboard.summary.writer.event_file_writer").EventFileWriter(str(self._folder))

    def _summarize(self, result: Result) -> Any:
        summary = self._protos.Summary()
        for name, value in _metrics(result).items():
            summary.value.add(tag=name, simple_value=value)
        for entry, report in result.reports.items():
            curve, png = draw_curve(report), io.BytesIO()
            curve.save(png, "PNG")
            image = self._protos.Summary.Image(
                width=curve.width, height=curve.height, colorspace=3, encoded_image_string=png.getvalue()
            )
            summary.value.add(tag=f"{PREFIX}/{entry}/curve", image=image)
        # Indented, it is shown as it is, and not read as Markdown.
        text = "".join(f"    {line}\n" for line in _verdict(result).splitlines())
        links = "".join(f"\n<{link}>\n" for link in result.links.values())
        summary.MergeFrom(
            import_module("tensorboard.plugins.text.summary_v2").text_pb(f"{PREFIX}/summary", text + links)
        )
        return summary
