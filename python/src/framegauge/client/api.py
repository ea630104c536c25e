"""Generated from the .proto files by `make generate`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from . import types
from .transport import Transport


class Api:
    """The REST API. A list pages by itself, and a file comes in pieces."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def find_missing_uploads(self, *, sha256: list[str] | None = None) -> types.Digests:
        """Says which of these files the team has not uploaded."""
        return cast(types.Digests, self._transport.json("POST", "/v1/uploads/missing", {"sha256": sha256}))

    def create_dataset(self, *, name: str | None = None, path: str | None = None, videos: str | None = None, upload: types.UploadedDataset | None = None, where: dict[str, str] | None = None, skip_bad_rows: bool | None = None, backgrounds: str | None = None, passages: str | None = None, subtitles: str | None = None, columns: types.ColumnMapping | None = None, keep_hidden_answers: bool | None = None) -> types.Dataset:
        """Registers a dataset after checking every row and video. The same content again gives the same dataset."""
        return cast(types.Dataset, self._transport.json("POST", "/v1/datasets", {"name": name, "path": path, "videos": videos, "upload": upload, "where": where, "skipBadRows": skip_bad_rows, "backgrounds": backgrounds, "passages": passages, "subtitles": subtitles, "columns": columns, "keepHiddenAnswers": keep_hidden_answers}, creates=True))

    def check_dataset(self, *, name: str | None = None, path: str | None = None, videos: str | None = None, upload: types.UploadedDataset | None = None, where: dict[str, str] | None = None, skip_bad_rows: bool | None = None, backgrounds: str | None = None, passages: str | None = None, subtitles: str | None = None, columns: types.ColumnMapping | None = None, keep_hidden_answers: bool | None = None) -> types.DatasetCheck:
        """As CreateDataset, but problems come in the response, which holds more of them than a gRPC error can."""
        return cast(types.DatasetCheck, self._transport.json("POST", "/v1/datasets/check", {"name": name, "path": path, "videos": videos, "upload": upload, "where": where, "skipBadRows": skip_bad_rows, "backgrounds": backgrounds, "passages": passages, "subtitles": subtitles, "columns": columns, "keepHiddenAnswers": keep_hidden_answers}))

    def get_dataset(self, *, id: str) -> types.Dataset:
        """Reads a dataset by id or name."""
        return cast(types.Dataset, self._transport.json("GET", "/v1/datasets/{id}", {"id": id}))

    def list_datasets(self, *, page_size: int | None = None) -> Iterator[types.Dataset]:
        """Lists datasets, newest first."""
        return self._transport.pages("GET", "/v1/datasets", {"pageSize": page_size}, of="datasets")

    def create_probe_build(self, *, name: str | None = None, videos: str | None = None, uploads: dict[str, str] | None = None, captioner: types.CheckpointName, writer: types.CheckpointName | None = None, checker: types.CheckpointName | None = None, settings: types.ProbeSettings | None = None, spending_cap: float | None = None) -> types.ProbeBuild:
        """Starts writing questions about videos. The same request again gives the same build, and takes up what it left undone."""
        return cast(types.ProbeBuild, self._transport.json("POST", "/v1/probe-builds", {"name": name, "videos": videos, "uploads": uploads, "captioner": captioner, "writer": writer, "checker": checker, "settings": settings, "spendingCap": spending_cap}, creates=True))

    def get_probe_build(self, *, id: str) -> types.ProbeBuild:
        """Reads a build, its progress and what each step dropped."""
        return cast(types.ProbeBuild, self._transport.json("GET", "/v1/probe-builds/{id}", {"id": id}))

    def list_probe_builds(self, *, page_size: int | None = None) -> Iterator[types.ProbeBuild]:
        """Lists builds, newest first."""
        return self._transport.pages("GET", "/v1/probe-builds", {"pageSize": page_size}, of="builds")

    def cancel_probe_build(self, *, id: str) -> types.ProbeBuild:
        """Stops a running build. The replies so far stay stored."""
        return cast(types.ProbeBuild, self._transport.json("POST", "/v1/probe-builds/{id}/cancel", {"id": id}))

    def list_probe_drops(self, *, id: str, page_size: int | None = None) -> Iterator[types.ProbeDrop]:
        """Lists the clips and questions that were dropped or lost to a fault, each with its reason."""
        return self._transport.pages("GET", "/v1/probe-builds/{id}/drops", {"id": id, "pageSize": page_size}, of="drops")

    def list_probe_candidates(self, *, id: str, decision: types.ProbeDecision | None = None, page_size: int | None = None) -> Iterator[types.ProbeCandidate]:
        """Lists the questions that passed every step, clip by clip."""
        return self._transport.pages("GET", "/v1/probe-builds/{id}/candidates", {"id": id, "decision": decision, "pageSize": page_size}, of="candidates")

    def review_probe_candidate(self, *, id: str, candidate: str, decision: types.ProbeDecision, question: str | None = None, options: list[str] | None = None, answer: str | None = None) -> types.ProbeCandidate:
        """Accepts, edits or rejects one candidate."""
        return cast(types.ProbeCandidate, self._transport.json("POST", "/v1/probe-builds/{id}/candidates/{candidate}/review", {"id": id, "candidate": candidate, "decision": decision, "question": question, "options": options, "answer": answer}))

    def export_probe_sheet(self, *, id: str, format: types.ExportFormat | None = None) -> Iterator[bytes]:
        """Exports the candidates as a sheet to review."""
        return self._transport.file("GET", "/v1/probe-builds/{id}/sheet", {"id": id, "format": format})

    def import_probe_sheet(self, *, id: str, sha256: str, file: str | None = None) -> types.ProbeBuild:
        """Takes the decisions of an uploaded sheet: all of them or, if a row has a problem, none."""
        return cast(types.ProbeBuild, self._transport.json("POST", "/v1/probe-builds/{id}/sheet", {"id": id, "sha256": sha256, "file": file}))

    def export_probe_dataset(self, *, id: str, reviewed_only: bool | None = None) -> Iterator[bytes]:
        """Exports the candidates that are not rejected, as a dataset file in JSON Lines."""
        return self._transport.file("GET", "/v1/probe-builds/{id}/dataset", {"id": id, "reviewedOnly": reviewed_only})

    def create_probe_dataset(self, *, id: str, reviewed_only: bool | None = None) -> types.Dataset:
        """Registers the candidates that are not rejected as a dataset, under the build's name."""
        return cast(types.Dataset, self._transport.json("POST", "/v1/probe-builds/{id}/dataset", {"id": id, "reviewedOnly": reviewed_only}, creates=True))

    def create_model(self, *, name: str) -> types.Model:
        """Creates a model, or returns the one with that name."""
        return cast(types.Model, self._transport.json("POST", "/v1/models", {"name": name}, creates=True))

    def get_model(self, *, model: str) -> types.Model:
        """Reads a model."""
        return cast(types.Model, self._transport.json("GET", "/v1/models/{model}", {"model": model}))

    def list_models(self, *, page_size: int | None = None) -> Iterator[types.Model]:
        """Lists models, newest first."""
        return self._transport.pages("GET", "/v1/models", {"pageSize": page_size}, of="models")

    def set_suite(self, *, model: str, entries: list[types.SuiteEntry] | None = None, baseline: types.CheckpointName | None = None, gate: types.Gate | None = None, keep_latest_only: bool | None = None) -> types.Suite:
        """Sets what is run on each checkpoint that is posted from now on, and creates the model if need be."""
        return cast(types.Suite, self._transport.json("PUT", "/v1/models/{model}/suite", {"model": model, "entries": entries, "baseline": baseline, "gate": gate, "keepLatestOnly": keep_latest_only}))

    def get_suite(self, *, model: str) -> types.Suite:
        """Reads a model's suite."""
        return cast(types.Suite, self._transport.json("GET", "/v1/models/{model}/suite", {"model": model}))

    def create_checkpoint(self, *, model: str, name: str, step: int | None = None, labels: dict[str, str] | None = None, serving: types.Serving | None = None, weights: types.Weights | None = None, fingerprint: str | None = None, parent: str | None = None, skip_suite: bool | None = None) -> types.Checkpoint:
        """Posts a checkpoint and starts its model's suite. Posting it again changes nothing but where it is served."""
        return cast(types.Checkpoint, self._transport.json("POST", "/v1/models/{model}/checkpoints", {"model": model, "name": name, "step": step, "labels": labels, "serving": serving, "weights": weights, "fingerprint": fingerprint, "parent": parent, "skipSuite": skip_suite}, creates=True))

    def get_checkpoint(self, *, model: str, checkpoint: str) -> types.Checkpoint:
        """Reads a checkpoint."""
        return cast(types.Checkpoint, self._transport.json("GET", "/v1/models/{model}/checkpoints/{checkpoint}", {"model": model, "checkpoint": checkpoint}))

    def list_checkpoints(self, *, model: str, page_size: int | None = None) -> Iterator[types.Checkpoint]:
        """Lists a model's checkpoints, newest first."""
        return self._transport.pages("GET", "/v1/models/{model}/checkpoints", {"model": model, "pageSize": page_size}, of="checkpoints")

    def get_verdict(self, *, model: str, checkpoint: str) -> types.Verdict:
        """Reads whether a checkpoint has got worse."""
        return cast(types.Verdict, self._transport.json("GET", "/v1/models/{model}/checkpoints/{checkpoint}/verdict", {"model": model, "checkpoint": checkpoint}))

    def get_history(self, *, model: str, page_size: int | None = None, by: str | None = None) -> Iterator[types.HistoryPoint]:
        """Reads a model's figures by training step, one point for each checkpoint."""
        return self._transport.pages("GET", "/v1/models/{model}/history", {"model": model, "pageSize": page_size, "by": by}, of="points")

    def discard_replies(self, *, model: str, checkpoint: str) -> types.DiscardedReplies:
        """Deletes a checkpoint's stored replies and forgets what its servers said they serve. Reports stay."""
        return cast(types.DiscardedReplies, self._transport.json("POST", "/v1/models/{model}/checkpoints/{checkpoint}/discard-replies", {"model": model, "checkpoint": checkpoint}))

    def check_endpoints(self, *, model: str, serving: types.Serving, weights: types.Weights | None = None, without_default_key: bool | None = None) -> types.EndpointCheck:
        """Checks that endpoints answer and serve the model."""
        return cast(types.EndpointCheck, self._transport.json("POST", "/v1/endpoints/check", {"model": model, "serving": serving, "weights": weights, "withoutDefaultKey": without_default_key}))

    def diagnose_endpoints(self, *, model: str, serving: types.Serving, settings: types.Settings | None = None) -> types.Diagnosis:
        """Runs the preflight checks on endpoints, as `framegauge doctor` does. It makes about ten model calls to each."""
        return cast(types.Diagnosis, self._transport.json("POST", "/v1/endpoints/diagnose", {"model": model, "serving": serving, "settings": settings}))

    def estimate_evaluation(self, *, dataset: str, settings: types.Settings | None = None, list_items: bool | None = None) -> types.Estimate:
        """Counts what an evaluation would cost, and calls no model."""
        return cast(types.Estimate, self._transport.json("POST", "/v1/evaluations/estimate", {"dataset": dataset, "settings": settings, "listItems": list_items}))

    def create_evaluation(self, *, model: str, checkpoint: str, dataset: str, settings: types.Settings | None = None, spending_cap: float | None = None, skip_preflight: bool | None = None, stop_early: types.EarlyStop | None = None, pass_early: types.EarlyStop | None = None) -> types.Evaluation:
        """Starts an evaluation, and returns at once."""
        return cast(types.Evaluation, self._transport.json("POST", "/v1/evaluations", {"model": model, "checkpoint": checkpoint, "dataset": dataset, "settings": settings, "spendingCap": spending_cap, "skipPreflight": skip_preflight, "stopEarly": stop_early, "passEarly": pass_early}, creates=True))

    def get_evaluation(self, *, id: str) -> types.Evaluation:
        """Reads an evaluation and its progress."""
        return cast(types.Evaluation, self._transport.json("GET", "/v1/evaluations/{id}", {"id": id}))

    def list_evaluations(self, *, model: str | None = None, checkpoint: str | None = None, dataset: str | None = None, state: types.EvaluationState | None = None, page_size: int | None = None) -> Iterator[types.Evaluation]:
        """Lists evaluations, newest first."""
        return self._transport.pages("GET", "/v1/evaluations", {"model": model, "checkpoint": checkpoint, "dataset": dataset, "state": state, "pageSize": page_size}, of="evaluations")

    def cancel_evaluation(self, *, id: str) -> types.Evaluation:
        """Stops a running evaluation. The replies so far stay stored."""
        return cast(types.Evaluation, self._transport.json("POST", "/v1/evaluations/{id}/cancel", {"id": id}))

    def retry_evaluation(self, *, id: str, skip_preflight: bool | None = None) -> types.Evaluation:
        """Runs the trials that failed or never ran, as a new revision."""
        return cast(types.Evaluation, self._transport.json("POST", "/v1/evaluations/{id}/retry", {"id": id, "skipPreflight": skip_preflight}))

    def rescore_evaluation(self, *, id: str, metric: types.Metric | None = None, judge: types.CheckpointName | None = None, rubric: str | None = None, judge_max_tokens: int | None = None, spending_cap: float | None = None) -> types.Evaluation:
        """Scores its open-ended replies by another metric or judge, as a new revision. The model is not called."""
        return cast(types.Evaluation, self._transport.json("POST", "/v1/evaluations/{id}/rescore", {"id": id, "metric": metric, "judge": judge, "rubric": rubric, "judgeMaxTokens": judge_max_tokens, "spendingCap": spending_cap}))

    def set_spending_cap(self, *, id: str, spending_cap: float | None = None) -> types.Evaluation:
        """Changes or lifts an evaluation's spending cap. A paused one goes on."""
        return cast(types.Evaluation, self._transport.json("PUT", "/v1/evaluations/{id}/spending-cap", {"id": id, "spendingCap": spending_cap}))

    def get_usage(self, *, id: str) -> types.Usage:
        """Reads the tokens, the latency and the cost of an evaluation's calls so far."""
        return cast(types.Usage, self._transport.json("GET", "/v1/evaluations/{id}/usage", {"id": id}))

    def get_report(self, *, id: str, revision: int | None = None, max_loss: float | None = None) -> types.Report:
        """Reads an evaluation's report."""
        return cast(types.Report, self._transport.json("GET", "/v1/evaluations/{id}/report", {"id": id, "revision": revision, "maxLoss": max_loss}))

    def render_report(self, *, id: str, revision: int | None = None, max_loss: float | None = None) -> Iterator[bytes]:
        """Renders the report as one self-contained HTML page."""
        return self._transport.file("GET", "/v1/evaluations/{id}/report.html", {"id": id, "revision": revision, "maxLoss": max_loss})

    def export_results(self, *, id: str, format: types.ExportFormat | None = None) -> Iterator[bytes]:
        """Exports a row for each trial, in the table that `framegauge analyze` reads."""
        return self._transport.file("GET", "/v1/evaluations/{id}/results", {"id": id, "format": format})

    def get_validation(self, *, id: str) -> types.Validation:
        """Reads whether the questions need their videos, from a budget evaluation that has `text`."""
        return cast(types.Validation, self._transport.json("GET", "/v1/evaluations/{id}/validation", {"id": id}))

    def export_labels(self, *, id: str, format: types.ExportFormat | None = None) -> Iterator[bytes]:
        """Exports a row for each item of a budget evaluation, with its trajectory, its class and its best condition."""
        return self._transport.file("GET", "/v1/evaluations/{id}/labels", {"id": id, "format": format})

    def export_subset(self, *, id: str) -> Iterator[bytes]:
        """Exports a dataset in JSON Lines: the items that fail in context or, in the other protocols, that need their video."""
        return self._transport.file("GET", "/v1/evaluations/{id}/subset", {"id": id})

    def match_evaluations(self, *, evaluations: list[str] | None = None, budgets: list[str] | None = None) -> types.MatchedGrid:
        """Sets budget evaluations side by side, on the conditions and items that they share. It stores nothing."""
        return cast(types.MatchedGrid, self._transport.json("POST", "/v1/evaluations/match", {"evaluations": evaluations, "budgets": budgets}))

    def list_trials(self, *, id: str, outcome: types.Outcome | None = None, condition: str | None = None, item: str | None = None, page_size: int | None = None) -> Iterator[types.Trial]:
        """Lists the trials that have an outcome, item by item."""
        return self._transport.pages("GET", "/v1/evaluations/{id}/trials", {"id": id, "outcome": outcome, "condition": condition, "item": item, "pageSize": page_size}, of="trials")

    def get_grid(self, *, id: str, page_size: int | None = None, page_token: str | None = None) -> types.Grid:
        """Reads the outcomes alone, items by conditions."""
        return cast(types.Grid, self._transport.json("GET", "/v1/evaluations/{id}/grid", {"id": id, "pageSize": page_size, "pageToken": page_token}))

    def get_trial(self, *, id: str, trial: str) -> types.Trial:
        """Reads a trial with the messages and frames that the model saw."""
        return cast(types.Trial, self._transport.json("GET", "/v1/evaluations/{id}/trials/{trial}", {"id": id, "trial": trial}))

    def get_frame(self, *, hash: str) -> Iterator[bytes]:
        """Reads a frame's JPEG."""
        return self._transport.file("GET", "/v1/frames/{hash}", {"hash": hash})

    def get_audit(self, *, id: str, against: str | None = None, seed: int | None = None) -> types.Audit:
        """Says which items carry a position evaluation's loss, or why a budget evaluation's get worse. It calls no model."""
        return cast(types.Audit, self._transport.json("GET", "/v1/evaluations/{id}/audit", {"id": id, "against": against, "seed": seed}))

    def render_audit(self, *, id: str, against: str | None = None, seed: int | None = None) -> Iterator[bytes]:
        """Renders the audit as one self-contained HTML page, with the cases' contact sheets."""
        return self._transport.file("GET", "/v1/evaluations/{id}/audit.html", {"id": id, "against": against, "seed": seed})

    def export_cases(self, *, id: str, format: types.ExportFormat | None = None, seed: int | None = None) -> Iterator[bytes]:
        """Exports a row for each of the audit's cases."""
        return self._transport.file("GET", "/v1/evaluations/{id}/cases", {"id": id, "format": format, "seed": seed})

    def get_contact_sheet(self, *, id: str, trial: str) -> Iterator[bytes]:
        """Draws the frames that a trial showed as one JPEG."""
        return self._transport.file("GET", "/v1/evaluations/{id}/trials/{trial}/contact-sheet", {"id": id, "trial": trial})

    def rerun_evaluation(self, *, id: str, sample_items: int | None = None, spending_cap: float | None = None, skip_preflight: bool | None = None) -> types.Evaluation:
        """Starts an evaluation that asks a sample of a budget evaluation's items again, and uses no stored reply."""
        return cast(types.Evaluation, self._transport.json("POST", "/v1/evaluations/{id}/rerun", {"id": id, "sampleItems": sample_items, "spendingCap": spending_cap, "skipPreflight": skip_preflight}, creates=True))

    def export_requests(self, *, id: str) -> Iterator[bytes]:
        """Exports the pending calls of an offline checkpoint's evaluation, in OpenAI's batch format."""
        return self._transport.file("GET", "/v1/evaluations/{id}/requests", {"id": id})

    def import_replies(self, *, id: str, lines: list[str] | None = None, first_line: int | None = None) -> types.ImportedReplies:
        """Takes the replies to those calls."""
        return cast(types.ImportedReplies, self._transport.json("POST", "/v1/evaluations/{id}/replies", {"id": id, "lines": lines, "firstLine": first_line}))

    def explain_evaluation(self, *, id: str, items: int | None = None, lengths: list[int] | None = None, spending_cap: float | None = None, skip_preflight: bool | None = None) -> types.Evaluation:
        """Starts an evaluation that finds the cause of a position evaluation's loss, a remedy, and the effective context."""
        return cast(types.Evaluation, self._transport.json("POST", "/v1/evaluations/{id}/explain", {"id": id, "items": items, "lengths": lengths, "spendingCap": spending_cap, "skipPreflight": skip_preflight}, creates=True))

    def estimate_explanation(self, *, id: str, items: int | None = None, lengths: list[int] | None = None, spending_cap: float | None = None, skip_preflight: bool | None = None) -> types.ExplanationEstimate:
        """Counts what that would cost, or refuses as it would. It calls no model."""
        return cast(types.ExplanationEstimate, self._transport.json("POST", "/v1/evaluations/{id}/explain/estimate", {"id": id, "items": items, "lengths": lengths, "spendingCap": spending_cap, "skipPreflight": skip_preflight}))

    def create_comparison(self, *, baseline: str | None = None, candidate: str, gate: types.Gate | None = None, common_part: bool | None = None, max_flips: int | None = None) -> types.Comparison:
        """Compares two evaluations that have ended, item by item, applies a gate, and stores the result."""
        return cast(types.Comparison, self._transport.json("POST", "/v1/comparisons", {"baseline": baseline, "candidate": candidate, "gate": gate, "commonPart": common_part, "maxFlips": max_flips}, creates=True))

    def get_comparison(self, *, id: str) -> types.Comparison:
        """Reads a comparison."""
        return cast(types.Comparison, self._transport.json("GET", "/v1/comparisons/{id}", {"id": id}))

    def list_comparisons(self, *, baseline: str | None = None, candidate: str | None = None, page_size: int | None = None) -> Iterator[types.Comparison]:
        """Lists comparisons, newest first, without their flipped items."""
        return self._transport.pages("GET", "/v1/comparisons", {"baseline": baseline, "candidate": candidate, "pageSize": page_size}, of="comparisons")

    def estimate_sweep(self, *, name: str | None = None, dataset: str, settings: types.Settings | None = None, checkpoints: list[types.SweepCheckpoint] | None = None, axes: types.SweepAxes | None = None, crossed: bool | None = None, skip_preflight: bool | None = None, spending_cap: float | None = None) -> types.SweepEstimate:
        """Counts what a sweep would cost and what its runs share, and calls no model."""
        return cast(types.SweepEstimate, self._transport.json("POST", "/v1/sweeps/estimate", {"name": name, "dataset": dataset, "settings": settings, "checkpoints": checkpoints, "axes": axes, "crossed": crossed, "skipPreflight": skip_preflight, "spendingCap": spending_cap}))

    def create_sweep(self, *, name: str | None = None, dataset: str, settings: types.Settings | None = None, checkpoints: list[types.SweepCheckpoint] | None = None, axes: types.SweepAxes | None = None, crossed: bool | None = None, skip_preflight: bool | None = None, spending_cap: float | None = None) -> types.Sweep:
        """Starts all of a sweep's evaluations, and returns at once."""
        return cast(types.Sweep, self._transport.json("POST", "/v1/sweeps", {"name": name, "dataset": dataset, "settings": settings, "checkpoints": checkpoints, "axes": axes, "crossed": crossed, "skipPreflight": skip_preflight, "spendingCap": spending_cap}, creates=True))

    def get_sweep(self, *, id: str) -> types.Sweep:
        """Reads a sweep and its progress."""
        return cast(types.Sweep, self._transport.json("GET", "/v1/sweeps/{id}", {"id": id}))

    def list_sweeps(self, *, digest: str | None = None, page_size: int | None = None) -> Iterator[types.Sweep]:
        """Lists sweeps, newest first."""
        return self._transport.pages("GET", "/v1/sweeps", {"digest": digest, "pageSize": page_size}, of="sweeps")

    def cancel_sweep(self, *, id: str) -> types.Sweep:
        """Stops those of a sweep's evaluations that are running."""
        return cast(types.Sweep, self._transport.json("POST", "/v1/sweeps/{id}/cancel", {"id": id}))

    def get_sweep_report(self, *, id: str) -> types.SweepReport:
        """Draws together the runs that have ended, and tests where the curve's shape changes."""
        return cast(types.SweepReport, self._transport.json("GET", "/v1/sweeps/{id}/report", {"id": id}))

    def render_sweep_report(self, *, id: str) -> Iterator[bytes]:
        """Renders a sweep's report as one self-contained HTML page."""
        return self._transport.file("GET", "/v1/sweeps/{id}/report.html", {"id": id})

    def get_leaderboard(self, *, dataset: str | None = None, protocol: types.Protocol | None = None, page_size: int | None = None) -> Iterator[types.Board]:
        """Ranks the checkpoints that were evaluated on the same dataset with the same settings."""
        return self._transport.pages("GET", "/v1/leaderboard", {"dataset": dataset, "protocol": protocol, "pageSize": page_size}, of="boards")

    def delete_evaluation(self, *, id: str) -> types.Deletion:
        """Deletes an evaluation that has ended, with its reports and trials, and the comparisons that it is the candidate of."""
        return cast(types.Deletion, self._transport.json("DELETE", "/v1/evaluations/{id}", {"id": id}))

    def delete_sweep(self, *, id: str, cascade: bool | None = None, dry_run: bool | None = None) -> types.Deletion:
        """Deletes a sweep that has ended. Its evaluations stay, unless `cascade` is set."""
        return cast(types.Deletion, self._transport.json("DELETE", "/v1/sweeps/{id}", {"id": id, "cascade": cascade, "dryRun": dry_run}))

    def delete_checkpoint(self, *, model: str, checkpoint: str, cascade: bool | None = None, dry_run: bool | None = None) -> types.Deletion:
        """Deletes a checkpoint and its stored replies. One that has evaluations needs `cascade`."""
        return cast(types.Deletion, self._transport.json("DELETE", "/v1/models/{model}/checkpoints/{checkpoint}", {"model": model, "checkpoint": checkpoint, "cascade": cascade, "dryRun": dry_run}))

    def delete_model(self, *, model: str, cascade: bool | None = None, dry_run: bool | None = None) -> types.Deletion:
        """Deletes a model and its suite. One that has checkpoints needs `cascade`."""
        return cast(types.Deletion, self._transport.json("DELETE", "/v1/models/{model}", {"model": model, "cascade": cascade, "dryRun": dry_run}))

    def delete_dataset(self, *, id: str, cascade: bool | None = None, dry_run: bool | None = None) -> types.Deletion:
        """Deletes a dataset. One that has evaluations needs `cascade`."""
        return cast(types.Deletion, self._transport.json("DELETE", "/v1/datasets/{id}", {"id": id, "cascade": cascade, "dryRun": dry_run}))

    def delete_probe_build(self, *, id: str) -> types.Deletion:
        """Deletes a probe build that has ended, with its candidates and their review. Datasets made of it stay."""
        return cast(types.Deletion, self._transport.json("DELETE", "/v1/probe-builds/{id}", {"id": id}))

    def collect_storage(self, *, dry_run: bool | None = None, unused_days: float | None = None, keep_uploads: bool | None = None) -> types.Collection:
        """Frees the team's frames, MP4s and uploads that nothing uses."""
        return cast(types.Collection, self._transport.json("POST", "/v1/storage/collect", {"dryRun": dry_run, "unusedDays": unused_days, "keepUploads": keep_uploads}))

    def create_webhook(self, *, url: str | None = None, url_env: str | None = None, secret_env: str, events: list[str] | None = None, model: str | None = None) -> types.Webhook:
        """Has a receiver told whenever an evaluation ends or a verdict is decided."""
        return cast(types.Webhook, self._transport.json("POST", "/v1/webhooks", {"url": url, "urlEnv": url_env, "secretEnv": secret_env, "events": events, "model": model}, creates=True))

    def list_webhooks(self, *, page_size: int | None = None) -> Iterator[types.Webhook]:
        """Lists webhooks, newest first."""
        return self._transport.pages("GET", "/v1/webhooks", {"pageSize": page_size}, of="webhooks")

    def test_webhook(self, *, id: str) -> types.WebhookAttempt:
        """Sends the webhook one signed `webhook.test` message now, and says how that went."""
        return cast(types.WebhookAttempt, self._transport.json("POST", "/v1/webhooks/{id}/test", {"id": id}))

    def delete_webhook(self, *, id: str) -> types.Webhook:
        """Deletes a webhook, and cancels what it has not been sent yet. Its log stays."""
        return cast(types.Webhook, self._transport.json("DELETE", "/v1/webhooks/{id}", {"id": id}))

    def list_webhook_deliveries(self, *, id: str, state: types.WebhookDeliveryState | None = None, page_size: int | None = None) -> Iterator[types.WebhookDelivery]:
        """Lists a webhook's deliveries with their attempts, newest first."""
        return self._transport.pages("GET", "/v1/webhooks/{id}/deliveries", {"id": id, "state": state, "pageSize": page_size}, of="deliveries")

    def get_identity(self) -> types.Identity:
        """Says whose key this is. A server that needs one refuses a call without it, with KEY_MISSING."""
        return cast(types.Identity, self._transport.json("GET", "/v1/identity", {}))

    def create_key(self, *, role: types.Role, name: str | None = None) -> types.Key:
        """Creates a key for the caller's team, and shows its secret this once."""
        return cast(types.Key, self._transport.json("POST", "/v1/keys", {"role": role, "name": name}, creates=True))

    def list_keys(self, *, page_size: int | None = None) -> Iterator[types.Key]:
        """Lists the team's keys, revoked ones included, newest first."""
        return self._transport.pages("GET", "/v1/keys", {"pageSize": page_size}, of="keys")

    def revoke_key(self, *, id: str) -> types.Key:
        """Revokes a key for good. Its open streams end too."""
        return cast(types.Key, self._transport.json("POST", "/v1/keys/{id}/revoke", {"id": id}))
