"""Posts a training run's checkpoints, and brings their verdicts back, on a thread of its own."""

import atexit
import json
import logging
import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from typing_extensions import Unpack

from ..client import types
from ..client.client import Client, StrPath, to_settings
from ..errors import FramegaugeError
from .launcher import LocalLauncher
from .outbox import Entry, Outbox, list_files, log
from .result import Result, fetch_result
from .trackers import MLflow, TensorBoard, Tracker, WandB

POLL_SECONDS = 1
RETRY_SECONDS = 10
EXIT_SECONDS = 10
EVALUATION_RETRIES = 2
TRACKER_NAMES = ("mlflow", "tensorboard", "wandb")


class Reporter:
    """`post` never waits for the platform, and never raises because of it.

    What is still to be done is kept in `folder`, and a later Reporter of that model goes on with it.
    Where RANK is set and is not 0, it does nothing.
    With `dataset`, the model's suite gets an entry of that dataset, `gate` and the settings.
    `launcher` is the name of one of the server's or, without a server, a LocalLauncher.
    """

    def __init__(
        self,
        model: str,
        folder: StrPath = "_framegauge",
        *,
        dataset: StrPath | None = None,
        videos: StrPath | None = None,
        gate: types.Gate | None = None,
        server: str | None = None,
        launcher: str | LocalLauncher | None = None,
        trackers: Sequence[Tracker | str] = (),
        **settings: Unpack[types.SettingsKeywords],
    ) -> None:
        if dataset is None and (videos or gate or settings):
            raise ValueError("videos, gate and settings describe a suite entry, so they need dataset.")
        self.model = model
        self.folder = Path(folder).resolve() / quote(model, safe="")
        self.resumed_step = -1
        """Checkpoints of an earlier process count as `failed` only up to this step."""
        self._is_main = os.environ.get("RANK", "0") == "0"
        self._own: set[str] = set()
        self._failures: list[Result] = []
        self.results: dict[int, Result] = {}
        self.client = _connect(server, self.folder, launcher) if self._is_main else Client(server)
        self._launcher = launcher if isinstance(launcher, str) else "local" if self.client.local else None
        self._trackers = [_tracker_named(one, self.folder.parent) if isinstance(one, str) else one for one in trackers]
        self._files = (Path(dataset).resolve(), Path(videos).resolve()) if dataset and videos else None
        name = settings.get("protocol") or "position"
        self._entry: types.SuiteEntry = {"name": name, "dataset": str(dataset or ""), "settings": to_settings(settings)}
        if gate:
            self._entry["gate"] = gate
        self._has_suite = False
        self._outbox = Outbox(self.folder)
        self._pending = {entry.key: entry for entry in self._outbox.load() if self._is_main}
        self._posted: set[str] = set()
        self._errors: dict[str, Exception] = {}
        self._rounds = 0
        self._changed = threading.Condition()
        self._wake = threading.Event()
        self._is_closed = not self._is_main
        threading.Thread(target=self._run, name="framegauge", daemon=True).start()
        atexit.register(self.close)

    def post(
        self, weights: StrPath | None = None, *, step: int, endpoint: str | None = None, hold: bool = False
    ) -> None:
        """Queues saved weights, or a server that has them. `hold` keeps weights that you delete until their verdict."""
        if (weights is None) == (endpoint is None) or (weights and not self._launcher):
            raise ValueError("Give either endpoint, or weights and, with a server, the name of its launcher.")
        if not self._is_main:
            return
        entry = Entry(int(step), f"step-{int(step)}", None, endpoint)
        try:
            if weights is not None:
                path = Path(weights).resolve()
                entry.weights = str(path)
                entry.files = list_files(path)
                if hold:
                    entry.weights = str(self._hold(entry, path))
            self._outbox.save(entry)
        except OSError as error:
            log.warning("framegauge: step %d is queued only in memory: %s", step, error)
        self._own.add(entry.key)
        self._pending.setdefault(entry.key, entry)
        self._wake.set()

    def _hold(self, entry: Entry, path: Path) -> Path:
        try:
            return self._outbox.hold(entry, path)
        except OSError as error:
            log.warning("framegauge: step %d may be deleted before it is evaluated: %s", entry.step, error)
            return path

    @property
    def failed(self) -> Result | None:
        """The earliest checkpoint that has failed its gate."""
        return min(self._failures, key=lambda result: result.step, default=None)

    def wait(self, timeout: float | None = None) -> dict[int, Result]:
        """Waits until every checkpoint is judged and logged. It outlasts an outage, and raises on a refusal."""
        with self._changed:
            # The round that is under way may have begun before a cause was mended.
            fresh = self._rounds + 2
            deadline = None if timeout is None else time.monotonic() + timeout
            while pending := list(self._pending):
                errors = [self._errors.get(key) for key in pending]
                refusals = [error for error in errors if error and not _is_transient(error)]
                if self._rounds >= fresh and len(refusals) == len(pending):
                    raise refusals[0]
                if self._is_closed or (deadline is not None and time.monotonic() > deadline):
                    raise TimeoutError(
                        f"{len(pending)} checkpoints have no verdict yet. They are kept in {self.folder}."
                    )
                if self._rounds < fresh:
                    self._wake.set()
                self._changed.wait(POLL_SECONDS)
        return self.results

    def close(self) -> None:
        """Gives a server some seconds to take the last posts, and stops. It is called when Python exits."""
        atexit.unregister(self.close)
        with self._changed:
            if not self.client.local:
                self._changed.wait_for(lambda: set(self._pending) <= {*self._posted, *self._errors}, EXIT_SECONDS)
            self._is_closed = True
        self._wake.set()
        if steps := sorted(entry.step for entry in list(self._pending.values())):
            message = "framegauge: steps %s have no logged verdict. Call wait() before exiting, or on a Reporter of %s."
            log.warning(message, steps, self.folder)
        self.client.close()

    def _run(self) -> None:
        while not self._is_closed:
            self._wake.clear()
            for entry in sorted(list(self._pending.values()), key=lambda entry: entry.step):
                if not self._is_closed:
                    self._attempt(entry)
            with self._changed:
                self._rounds += 1
                self._changed.notify_all()
            self._wake.wait(RETRY_SECONDS if self._errors else POLL_SECONDS)
        # A call that was under way may have started the local platform again.
        self.client.close()

    def _attempt(self, entry: Entry) -> None:
        try:
            self._advance(entry)
            self._errors.pop(entry.key, None)
        except Exception as error:
            if _kind_of(error) not in map(_kind_of, self._errors.values()) and not self._is_closed:
                log.warning("framegauge: step %d is kept, and will be tried again. %s", entry.step, error)
            self._errors[entry.key] = error
            self._posted.discard(entry.key)

    def _advance(self, entry: Entry) -> None:
        if entry.is_overwritten():
            return self._withdraw(entry)
        if entry.key not in self._posted:
            self._post(entry)
            self._posted.add(entry.key)
        verdict = self.client.verdict(self.model, entry.name, wait=False)
        if verdict["state"] == "pending":
            return
        failed = self._evaluations(entry, "failed")
        if failed and entry.retries < EVALUATION_RETRIES:
            for id in failed:
                self.client.api.retry_evaluation(id=id)
            entry.retries += 1
            return
        if "result" in verdict:
            self._deliver(entry, fetch_result(self.client, verdict, self.folder / "reports"))
        # `framegauge retry` needs them, and they may be the last copy.
        self._outbox.remove(entry, keep_weights=bool(failed))
        del self._pending[entry.key]

    def _evaluations(self, entry: Entry, state: types.EvaluationState) -> list[str]:
        found = self.client.api.list_evaluations(model=self.model, checkpoint=entry.name, state=state)
        return [evaluation["id"] for evaluation in found]

    def _withdraw(self, entry: Entry) -> None:
        """Other weights must not be scored under this step."""
        for id in self._evaluations(entry, "running") if entry.key in self._posted else []:
            self.client.api.cancel_evaluation(id=id)
        log.warning("framegauge: step %d is not evaluated, since %s was overwritten.", entry.step, entry.weights)
        self._outbox.remove(entry)
        del self._pending[entry.key]

    def _post(self, entry: Entry) -> None:
        self._set_suite()
        place: dict[str, Any] = {"endpoint": entry.endpoint}
        if entry.weights:
            place = {"weights": entry.weights, "launcher": self._launcher}
        try:
            self.client.post(self.model, entry.name, step=entry.step, fingerprint=entry.fingerprint, **place)
        except FramegaugeError as error:
            if error.reason != "CHECKPOINT_CONFLICT" or entry.name == entry.key:
                raise
            # Training was resumed from an earlier step, or begun again.
            log.warning("framegauge: %s names other weights, so these are %s.", entry.name, entry.key)
            entry.name = entry.key
            self._post(entry)

    def _set_suite(self) -> None:
        """A checkpoint that is posted before its model has a suite would never be evaluated."""
        if self._has_suite:
            return
        api = self.client.api
        try:
            suite = api.get_suite(model=self.model)
        except FramegaugeError as error:
            if error.reason != "MODEL_NOT_FOUND":
                raise
            suite = {"model": self.model, "entries": []}
        if self._entry["dataset"]:
            if self._files:
                self._entry["dataset"] = self.client.add_dataset(*self._files)
            entries = {entry["name"]: entry for entry in suite["entries"]}
            entries[self._entry["name"]] = {**entries.get(self._entry["name"], self._entry), **self._entry}
            api.set_suite(
                model=self.model,
                entries=list(entries.values()),
                baseline=suite.get("baseline"),
                gate=suite.get("gate"),
                keep_latest_only=suite.get("keepLatestOnly"),
            )
        elif not suite["entries"]:
            raise FramegaugeError(
                "SUITE_MISSING", f"{self.model} has no suite. Give dataset=, or `framegauge suite set`."
            )
        self._has_suite = True

    def _deliver(self, entry: Entry, result: Result) -> None:
        if entry.step not in self.results:
            level = logging.INFO if result.verdict == "pass" else logging.WARNING
            log.log(level, "framegauge: step %d: %s. %s", entry.step, result.verdict, result.summary)
        self.results[entry.step] = result
        if result.verdict == "fail" and (entry.key in self._own or entry.step <= self.resumed_step):
            self._failures.append(result)
        failure = None
        for index, tracker in enumerate(self._trackers):
            name = f"{index}:{type(tracker).__name__}"
            if name in entry.logged_to:
                continue
            try:
                tracker.log(result)
                entry.logged_to.append(name)
                self._outbox.save(entry)
            except Exception as error:
                failure = error
        if failure:
            raise failure


_reporters: dict[str, Reporter] = {}


def post_checkpoint(weights: StrPath, *, model: str, step: int, hold: bool = False, **options: Any) -> Reporter:
    """Queues a checkpoint, and returns at once. The first call for a model makes its Reporter, from `options`."""
    if model not in _reporters or (_reporters[model]._is_closed and _reporters[model]._is_main):
        _reporters[model] = Reporter(model, **options)
    _reporters[model].post(weights, step=step, hold=hold)
    return _reporters[model]


def _connect(server: str | None, folder: Path, launcher: str | LocalLauncher | None) -> Client:
    # The reporter has its own retries, which one slow call must not hold up.
    client = Client(server, retry_seconds=2)
    if not client.local:
        if isinstance(launcher, LocalLauncher):
            raise ValueError("A server has its own launchers. Give the name of one.")
        return client
    client = Client(data_dir=folder / "data", retry_seconds=2)
    if client.local and not isinstance(launcher, str):
        folder.mkdir(parents=True, exist_ok=True)
        file = folder / "launchers.json"
        file.write_text(json.dumps({"launchers": {"local": (launcher or LocalLauncher()).definition()}}))
        client.local.environment["FRAMEGAUGE_LAUNCHERS_FILE"] = str(file)
    return client


def _tracker_named(name: str, folder: Path) -> Tracker:
    if name not in TRACKER_NAMES:
        raise ValueError(f"{name!r} is no tracker. They are {', '.join(TRACKER_NAMES)}.")
    return MLflow() if name == "mlflow" else WandB() if name == "wandb" else TensorBoard(folder.parent)


def _is_transient(error: Exception) -> bool:
    return isinstance(error, FramegaugeError) and error.is_transient


def _kind_of(error: Exception) -> str:
    return error.reason if isinstance(error, FramegaugeError) else type(error).__name__
