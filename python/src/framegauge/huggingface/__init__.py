"""For Hugging Face `transformers`."""

from .callback import FramegaugeCallback
from .model import load

__all__ = ["FramegaugeCallback", "load"]
