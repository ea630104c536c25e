"""The API's records as pandas frames."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..errors import import_extra
from .types import HistoryPoint

if TYPE_CHECKING:
    from pandas import DataFrame


def to_frame(rows: Iterable[Mapping[str, Any]]) -> "DataFrame":
    """Columns are in snake case, and a nested field is `interval.low`."""
    frame: DataFrame = import_extra("pandas").json_normalize([_in_snake_case(row) for row in rows])
    return frame


def _in_snake_case(row: Mapping[str, Any]) -> dict[str, Any]:
    # Other nested names are the user's own, such as those of strata.
    return {
        re.sub("(?=[A-Z])", "_", name).lower(): _in_snake_case(value) if name.endswith(("reply", "Reply")) else value
        for name, value in row.items()
    }


def history_frame(points: Iterable[HistoryPoint]) -> "DataFrame":
    rows = [{**_place(point), **point["metrics"], "verdict": point.get("verdict")} for point in points]
    frame: DataFrame = import_extra("pandas").DataFrame(rows)
    return frame


def breakdown_frame(points: Iterable[HistoryPoint]) -> "DataFrame":
    return to_frame(
        {**_place(point), "entry": report["entry"], **group, "reference": report["breakdown"].get("reference")}
        for point in points
        for report in point["reports"]
        if "breakdown" in report
        for group in report["breakdown"]["groups"]
    )


def _place(point: HistoryPoint) -> dict[str, Any]:
    return {"checkpoint": point["checkpoint"], "step": point.get("step"), "calibration": point["calibration"]}
