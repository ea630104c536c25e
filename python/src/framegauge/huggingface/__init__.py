"""For Hugging Face `transformers`."""

from .callback import FramegaugeCallback
from .model import Model, load

__all__ = ["FramegaugeCallback", "Model", "load"]
