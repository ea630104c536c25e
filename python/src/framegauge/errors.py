from collections.abc import Sequence
from importlib import import_module
from typing import Any

from .client.types import Problem


class FramegaugeError(Exception):
    """A refusal or a failure. `reason` is stable, for programs, such as MODEL_NOT_FOUND."""

    def __init__(self, reason: str, message: str, problems: Sequence[Problem] = (), status: int | None = None) -> None:
        super().__init__(reason, message, problems, status)
        self.reason = reason
        self.message = message
        self.problems = list(problems)
        self.status = status

    @property
    def is_transient(self) -> bool:
        """True if the same call may succeed later."""
        return self.reason == "SERVER_UNREACHABLE" or self.status in (429, 502, 503, 504)

    def __str__(self) -> str:
        unsaid = [problem for problem in self.problems if problem["message"] not in self.message]
        return "\n  ".join([f"{self.reason}: {self.message}", *map(_describe, unsaid)])


def _describe(problem: Problem) -> str:
    row = f"row {problem['row']}" if "row" in problem else None
    return ": ".join(filter(None, [problem.get("file"), row, problem.get("field"), problem["message"]]))


def import_extra(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"This needs {name}: pip install {name}", name=name) from error
