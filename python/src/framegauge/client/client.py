import json
import os
import re
import subprocess
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from tqdm.auto import tqdm
from typing_extensions import Self, Unpack

from ..errors import FramegaugeError
from . import types
from .api import Api
from .frames import breakdown_frame, history_frame
from .local import LocalPlatform, find_command
from .report import Report
from .transport import Transport

if TYPE_CHECKING:
    from pandas import DataFrame

StrPath = str | os.PathLike[str]

POLL_SECONDS = 0.3


def to_settings(keywords: Mapping[str, Any]) -> types.Settings:
    """The server checks the names and the values."""
    named = {re.sub("_([a-z])", lambda found: found[1].upper(), name): value for name, value in keywords.items()}
    return cast(types.Settings, {name: value for name, value in named.items() if value is not None})


class Client:
    """Talks to a server or, without one, to the installed `framegauge` command, which it runs until `close()`.

    `api` has a method for each method of the REST API. A call is retried for `retry_seconds`, where that is safe.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        key: str | None = None,
        data_dir: StrPath | None = None,
        retry_seconds: float = 120,
    ) -> None:
        if server and data_dir:
            raise ValueError("Give server or data_dir, and not both.")
        self.server = (server or ("" if data_dir else os.environ.get("FRAMEGAUGE_SERVER", ""))).rstrip("/")
        self._key = (key or os.environ.get("FRAMEGAUGE_API_KEY", "")).strip()
        self.local: LocalPlatform | None = None
        if not self.server:
            find_command()
            folder = data_dir or os.environ.get("FRAMEGAUGE_DATA_DIR") or ".framegauge"
            self.local = LocalPlatform.at(Path(folder).resolve())
        elif not re.match("https?://", self.server):
            raise ValueError(f"The server's address must start with http:// or https://, and is {self.server!r}.")
        elif not re.fullmatch("[!-~]*", self._key):
            raise FramegaugeError("KEY_INVALID", "The API key holds characters that no API key has.")
        self.api = Api(Transport(self._locate, retry_seconds))

    def _locate(self) -> tuple[str, str]:
        return self.local.locate(self) if self.local else (self.server, self._key)

    def close(self) -> None:
        """Stops the local platform. A later call starts it again."""
        if self.local:
            self.local.release(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_dataset(
        self,
        path: StrPath,
        videos: StrPath,
        *,
        backgrounds: StrPath | None = None,
        passages: StrPath | None = None,
        subtitles: StrPath | None = None,
    ) -> str:
        """Registers files of this machine, and returns the dataset's id. A server gets them by `framegauge upload`."""
        given = {
            "path": path,
            "videos": videos,
            "backgrounds": backgrounds,
            "passages": passages,
            "subtitles": subtitles,
        }
        paths: dict[str, Any] = {name: os.path.abspath(value) for name, value in given.items() if value}
        if self.local:
            return self.api.create_dataset(**paths)["id"]
        command = [find_command(), "upload", paths.pop("path"), f"--server={self.server}"]
        done = subprocess.run(
            [*command, *(f"--{name}={value}" for name, value in paths.items()), "--json"],
            env={**os.environ, "FRAMEGAUGE_API_KEY": self._key},
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise FramegaugeError("UPLOAD_FAILED", done.stderr.strip())
        return str(json.loads(done.stdout)["id"])

    def post(
        self,
        model: str,
        checkpoint: str,
        *,
        endpoint: str | Sequence[str] | None = None,
        weights: StrPath | None = None,
        launcher: str | None = None,
        serving: types.Serving | None = None,
        **more: Any,
    ) -> types.Checkpoint:
        """Posts a checkpoint, which starts its model's suite. `more`, such as `step`, goes to `create_checkpoint`."""
        if (weights is None) != (launcher is None):
            raise ValueError("Give weights and launcher together.")
        serving = {**(serving or {})}
        if endpoint:
            serving["endpoints"] = [endpoint] if isinstance(endpoint, str) else list(endpoint)
        if weights is not None:
            more["weights"] = {"launcher": launcher, "path": os.path.abspath(weights)}
        return self.api.create_checkpoint(model=model, name=checkpoint, serving=serving, **more)

    def start(
        self,
        model: str,
        checkpoint: str,
        dataset: str,
        *,
        spending_cap: float | None = None,
        **settings: Unpack[types.SettingsKeywords],
    ) -> str:
        """Starts an evaluation on a registered dataset, and returns its id."""
        return self.api.create_evaluation(
            model=model,
            checkpoint=checkpoint,
            dataset=dataset,
            settings=to_settings(settings),
            spending_cap=spending_cap,
        )["id"]

    def wait(self, id: str, *, progress: bool = True, pause: Callable[[float], None] = time.sleep) -> Report:
        """Returns the report, or raises with the reason for which the evaluation stopped."""
        evaluation = self.api.get_evaluation(id=id)
        with tqdm(desc=id, unit="trial", total=evaluation["trials"], disable=not progress) as bar:
            while True:
                bar.total = evaluation["trials"]
                waiting_for = evaluation.get("waitingFor")
                bar.set_postfix_str(f"waiting for {waiting_for}" if waiting_for else "", refresh=False)
                bar.update(evaluation["trialsDone"] - bar.n)
                if evaluation["reportReady"] or evaluation["paused"]:
                    break
                pause(POLL_SECONDS)
                evaluation = self.api.get_evaluation(id=id)
        self._check_end(evaluation)
        return self.report(id)

    def _check_end(self, evaluation: types.Evaluation) -> None:
        id, failure = evaluation["id"], evaluation.get("failure")
        if evaluation["paused"]:
            message = f"{id} has paused at its spending cap. To go on, raise that with `api.set_spending_cap`."
            raise FramegaugeError("SPENDING_CAP_REACHED", message)
        if failure and failure["reason"] not in ("GATE_FAILED", "GATE_PASSED"):
            raise FramegaugeError(failure["reason"], f"{id} has stopped. {failure['message']}")
        if evaluation["state"] == "cancelled" and not failure:
            raise FramegaugeError("CANCELLED", f"{id} was cancelled.")
        if failed := evaluation["outcomes"]["failed"]:
            first = next(self.api.list_trials(id=id, outcome="failed", page_size=1)).get("failure")
            message = f"{failed} of the {evaluation['trials']} trials of {id} failed. The first: {first}"
            if failed == evaluation["trials"]:
                raise FramegaugeError("TRIALS_FAILED", message)
            warnings.warn(message, stacklevel=3)

    def report(self, id: str) -> Report:
        return Report(self.api, id)

    def verdict(self, model: str, checkpoint: str, *, wait: bool = True) -> types.Verdict:
        while (verdict := self.api.get_verdict(model=model, checkpoint=checkpoint))["state"] == "pending" and wait:
            time.sleep(POLL_SECONDS)
        return verdict

    def compare(
        self, baseline: Report | str, candidate: Report | str, gate: types.Gate | None = None
    ) -> types.Comparison:
        """Holds one evaluation against another. `["gate"]["verdict"]` is pass, fail or inconclusive."""
        return self.api.create_comparison(baseline=_id_of(baseline), candidate=_id_of(candidate), gate=gate)

    def explain(self, evaluation: Report | str, *, progress: bool = True, **more: Any) -> Report:
        """Says why a position run's model loses accuracy. Its server must still be there."""
        return self.wait(self.api.explain_evaluation(id=_id_of(evaluation), **more)["id"], progress=progress)

    def history(self, model: str, by: str | None = None) -> "DataFrame":
        """A row for each checkpoint or, `by` task or a stratum, for each of its groups, with `slipped`."""
        points = self.api.get_history(model=model, by=by)
        return breakdown_frame(points) if by else history_frame(points)


def _id_of(evaluation: Report | str) -> str:
    return evaluation if isinstance(evaluation, str) else evaluation.id
