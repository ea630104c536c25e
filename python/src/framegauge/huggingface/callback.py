from pathlib import Path
from typing import Any

from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from ..client.client import Client
from ..training.outbox import log
from ..training.reporter import TRACKER_NAMES, Reporter
from ..training.result import Result


class FramegaugeCallback(TrainerCallback):  # type: ignore[misc]
    """Has each saved checkpoint judged. `options` are those of Reporter, and `trackers` defaults to `report_to`."""

    def __init__(self, model: str, *, stop_on_fail: bool = False, **options: Any) -> None:
        # A mistake is raised here, on every process, and not at the first save.
        if (server := Client(options.get("server")).server) and not isinstance(options.get("launcher"), str):
            raise ValueError(f"{server} must load each checkpoint, so give the name of one of its launchers.")
        self.reporter: Reporter | None = None
        self._model = model
        self._stop_on_fail = stop_on_fail
        self._options = options

    def on_train_begin(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if state.is_hyper_param_search:
            log.warning("framegauge: the trials of a hyperparameter search are not evaluated.")
        elif state.is_world_process_zero and self.reporter is None:
            # A name that starts with _ is not pushed to the Hub.
            folder = Path(args.output_dir, "_framegauge")
            trackers = [name for name in args.report_to or [] if name in TRACKER_NAMES]
            options: dict[str, Any] = {"folder": folder, "trackers": trackers, **self._options}
            self.reporter = Reporter(self._model, **options)
            self.reporter.resumed_step = state.global_step

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if self.reporter:
            saved = Path(args.output_dir, f"checkpoint-{state.global_step}")
            self.reporter.post(saved, step=state.global_step, hold=bool(args.save_total_limit))

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if not self._stop_on_fail:
            return
        failed = self.reporter and self.reporter.failed
        steps = [failed.step if failed else None]
        if args.world_size > 1:
            import torch.distributed

            # All processes must stop at the same step, or the others would hang.
            torch.distributed.broadcast_object_list(steps, src=0)
        if steps[0] is not None:
            log.warning("framegauge: training stops, because step %d has failed its gate.", steps[0])
            control.should_training_stop = True

    def wait(self, timeout: float | None = None) -> dict[int, Result]:
        """Call it after training, for the last verdicts. On other processes than the main one it returns at once."""
        return self.reporter.wait(timeout) if self.reporter else {}
