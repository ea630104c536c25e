import html
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from . import types
from .api import Api
from .frames import to_frame

if TYPE_CHECKING:
    from pandas import DataFrame

Row = dict[str, Any]


class Report:
    """An evaluation's results. `data` is the report as the API gives it, and `html` is its page."""

    def __init__(self, api: Api, id: str) -> None:
        self._api = api
        self.id = id
        self.data: types.Report = api.get_report(id=id)
        self.html = b"".join(api.render_report(id=id)).decode()

    @property
    def summary(self) -> str:
        return self.data["summary"]

    @property
    def curve(self) -> "DataFrame":
        """A row for each position or condition, with its accuracy in percent."""
        return to_frame(self.points)

    @property
    def points(self) -> list[Row]:
        """The rows of `curve`, for use without pandas."""
        data = cast(Row, self.data)
        if "blind" in data:
            return [{"condition": "blind", **data["blind"]["overall"]}]
        return _points(data.get(data["protocol"], {}))

    @property
    def by_task(self) -> "DataFrame":
        """As `curve`, for each task."""
        data = cast(Row, self.data)
        if "blind" in data:
            tasks = data["blind"]["byTask"].items()
            return to_frame({"task": task, "condition": "blind", **figures} for task, figures in tasks)
        section = data.get(data["protocol"], {})
        strata = [{**part, "task": part["value"]} for part in section.get("byStratum", []) if part["stratum"] == "task"]
        parts = [{"positions": section.get("positions"), **part} for part in section.get("byTask", strata)]
        return to_frame({"task": part["task"], **row} for part in parts for row in _points(part))

    @cached_property
    def trial_records(self) -> list[types.Trial]:
        """The rows of `trials`, for use without pandas."""
        return list(self._api.list_trials(id=self.id, page_size=1000))

    @property
    def trials(self) -> "DataFrame":
        """A row for each item under each condition."""
        return to_frame(self.trial_records)

    def __repr__(self) -> str:
        warnings = (f"Warning: {warning['message']}" for warning in self.data["warnings"])
        return "\n".join([f"{self.id}: {self.summary}", *warnings])

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook.
        style = "width: 100%; height: 900px; border: 0"
        return f'<iframe title="Report" sandbox style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def _points(section: Mapping[str, Any]) -> list[Row]:
    if "accuracies" not in section:
        return list(section.get("conditions") or section.get("curve", []))
    rows = [{"position": at, "accuracy": value} for at, value in zip(section["positions"], section["accuracies"])]
    for row, score in zip(rows, section["relativeScores"]):
        row["relativeScore"] = score
    for row, finding in zip(rows, section.get("evidence", {}).get("byPosition", [])):
        row.update({"relativeScoreInterval" if name == "interval" else name: value for name, value in finding.items()})
    return rows
