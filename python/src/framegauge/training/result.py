"""A checkpoint's results, as a tracker takes them."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ..client import types
from ..client.client import Client
from ..client.report import Report


@dataclass(frozen=True)
class Result:
    step: int
    checkpoint: str
    verdict: types.GateVerdict
    summary: str
    metrics: dict[str, float]
    """By the names of the history, such as `position/p_mean`."""
    reports: dict[str, Report]
    """By suite entry, as are `links`."""
    links: dict[str, str]


def fetch_result(client: Client, verdict: types.Verdict, pages: Path) -> Result:
    """A local platform has no lasting address, so its reports are saved in `pages`, and the links lead there."""
    checkpoint = verdict["checkpoint"]
    history = client.api.get_history(model=verdict["model"], page_size=1000)
    point = next(point for point in history if point["checkpoint"] == checkpoint)
    reports = {report["entry"]: client.report(report["evaluation"]) for report in point["reports"]}
    links = {
        entry: _save_page(report, pages) if client.local else f"{client.server}/#/evaluations/{report.id}"
        for entry, report in reports.items()
    }
    return Result(verdict["step"], checkpoint, verdict["result"], verdict["summary"], point["metrics"], reports, links)


def _save_page(report: Report, pages: Path) -> str:
    pages.mkdir(parents=True, exist_ok=True)
    page = pages / f"{report.id}.html"
    page.write_text(report.html, encoding="utf-8")
    return page.as_uri()


def draw_curve(report: Report) -> Image.Image:
    """Accuracy by position or condition. The axis is always 0 to 100, so that steps can be compared."""
    left, top, right, bottom = 60, 50, 770, 400
    image = Image.new("RGB", (800, 440), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(15)
    points = [point for point in report.points if "accuracy" in point]
    axis = "position" if report.data["protocol"] == "position" else "condition"
    note = " (the calibration model: a planted curve)" if report.data["provenance"]["calibration"] else ""
    draw.text((left, 14), f"Accuracy in percent, by {axis}{note}", "black", font)

    def height(percent: float) -> float:
        return bottom - (bottom - top) * percent / 100

    for percent in range(0, 101, 25):
        draw.line([left, height(percent), right, height(percent)], "#dddddd")
        draw.text((left - 10, height(percent)), str(percent), "black", font, anchor="rm")
    width = (right - left) / max(1, len(points))
    places = [(left + width * (index + 0.5), height(point["accuracy"])) for index, point in enumerate(points)]
    draw.line(places, "#1f5fbf", 2)
    for index, (point, (x, y)) in enumerate(zip(points, places)):
        draw.ellipse([x - 4, y - 4, x + 4, y + 4], "#1f5fbf")
        if index % (1 + len(points) // 21) == 0:
            draw.text((x, bottom + 12), str(point.get("position", point.get("condition"))), "black", font, anchor="mt")
    return image
