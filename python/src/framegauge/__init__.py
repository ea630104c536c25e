"""Finds where a video language model is blind."""

from .client import types
from .client.client import Client
from .client.report import Report
from .errors import FramegaugeError
from .functions.evaluation import evaluate
from .functions.request import Answer, Request
from .functions.server import serve
from .training.launcher import LocalLauncher
from .training.reporter import Reporter, post_checkpoint
from .training.result import Result
from .training.trackers import MLflow, TensorBoard, Tracker, WandB

__all__ = [
    "Answer",
    "Client",
    "FramegaugeError",
    "LocalLauncher",
    "MLflow",
    "Report",
    "Reporter",
    "Request",
    "Result",
    "TensorBoard",
    "Tracker",
    "WandB",
    "evaluate",
    "post_checkpoint",
    "serve",
    "types",
]
