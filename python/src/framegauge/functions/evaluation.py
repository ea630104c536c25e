import contextlib
import uuid
from collections.abc import Sequence

from typing_extensions import Unpack

from ..client import types
from ..client.client import Client, StrPath
from ..client.report import Report
from ..errors import FramegaugeError
from .server import Function, FunctionServer


def evaluate(
    function: Function,
    *,
    dataset: StrPath,
    videos: StrPath | None = None,
    model: str | None = None,
    checkpoint: str | None = None,
    step: int | None = None,
    batch_size: int | None = None,
    explain: bool = False,
    accepted_faults: Sequence[str] = (),
    client: Client | None = None,
    host: str = "127.0.0.1",
    progress: bool = True,
    **settings: Unpack[types.SettingsKeywords],
) -> Report:
    """Evaluates a function as a model. Without `videos`, `dataset` names a registered one.

    Replies are reused only under the same `checkpoint`, so name one only while the function stays the same.
    With `explain`, it returns the explanation of the position run. A remote server must be able to reach `host`.
    """
    model = model or str(getattr(function, "__name__", type(function).__name__)).strip("<>_")
    checkpoint = checkpoint or f"run-{uuid.uuid4().hex[:8]}"
    with contextlib.ExitStack() as stack:
        client = client or stack.enter_context(Client())
        server = stack.enter_context(FunctionServer(function, model, host, 0, batch_size))
        dataset = client.add_dataset(dataset, videos) if videos else str(dataset)
        # The next batch arrives while the function works on this one.
        serving: types.Serving = {"concurrency": 2 * (batch_size or 1), "acceptedFaults": list(accepted_faults)}
        client.post(model, checkpoint, endpoint=server.url, serving=serving, step=step, skip_suite=True)
        report = _answer_until_done(client, server, client.start(model, checkpoint, dataset, **settings), progress)
        if explain:
            report = _answer_until_done(client, server, client.api.explain_evaluation(id=report.id)["id"], progress)
        # They are read now, so that the report does not need the platform again.
        _ = report.trial_records
        return report


def _answer_until_done(client: Client, server: FunctionServer, id: str, progress: bool) -> Report:
    try:
        return client.wait(id, progress=progress, pause=server.work)
    except FramegaugeError as error:
        if error.reason != "REPLIES_DIFFER":
            raise
        message = (
            "The function answers differently than it did under this checkpoint's name. Give new weights a new "
            '`checkpoint`. If it only varies that much, pass accepted_faults=["REPLIES_DIFFER"].'
        )
        raise FramegaugeError(error.reason, message) from None
    except (KeyboardInterrupt, SystemExit):
        # Its server is about to end. The replies so far stay stored.
        with contextlib.suppress(FramegaugeError):
            client.api.cancel_evaluation(id=id)
        raise
