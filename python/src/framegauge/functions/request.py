"""What a function is asked and what it answers, and their forms in OpenAI's chat completions."""

import base64
import io
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from PIL import Image


@dataclass(frozen=True)
class Request:
    messages: list[dict[str, Any]]
    """Text and frames in order, as a chat template of `transformers` takes them. A frame's part has its `time`."""
    max_tokens: int
    temperature: float = 0

    @property
    def prompt(self) -> str:
        """The text of the last message."""
        return "\n".join(part["text"] for part in self.messages[-1]["content"] if part["type"] == "text")

    @property
    def images(self) -> list[Image.Image]:
        return [part["image"] for part in self._frames]

    @property
    def times(self) -> list[float]:
        """Each image's time in seconds. The clips of a context follow one another on one clock."""
        return [part["time"] for part in self._frames]

    @property
    def _frames(self) -> list[dict[str, Any]]:
        return [part for message in self.messages for part in message["content"] if part["type"] == "image"]


@dataclass(frozen=True)
class Answer:
    text: str
    probabilities: Mapping[str, float] = field(default_factory=dict)
    """By option letter."""
    truncated: bool = False
    """The token limit cut the text."""


Reply = str | Answer | Mapping[str, float]


def read_request(body: dict[str, Any]) -> Request:
    messages = [{"role": message["role"], "content": _read_parts(message["content"])} for message in body["messages"]]
    request = Request(messages, body.get("max_tokens", 512), body.get("temperature", 0))
    if "frame_times" in body:
        for part, time in zip(request._frames, body["frame_times"], strict=True):
            part["time"] = float(time)
    return request


def _read_parts(content: str | list[dict[str, Any]]) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [{"type": "text", "text": part["text"]} if part["type"] == "text" else _read_frame(part) for part in content]


def _read_frame(part: dict[str, Any]) -> dict[str, Any]:
    header, _, data = part["image_url"]["url"].partition(",")
    if not header.startswith("data:"):
        raise ValueError("an image must be a data: URL")
    image = Image.open(io.BytesIO(base64.b64decode(data)), formats=["JPEG", "PNG"])
    return {"type": "image", "image": image.convert("RGB")}


def to_answer(reply: object) -> Answer:
    """Raises on anything that is no answer, so that a slip in the function never becomes a score."""
    if isinstance(reply, str):
        return Answer(reply)
    if isinstance(reply, Mapping) and reply:
        probabilities = _check_probabilities(reply)
        # A tie chooses nothing.
        likeliest = [letter for letter, value in probabilities.items() if value == max(probabilities.values())]
        return Answer(" or ".join(likeliest), probabilities)
    if isinstance(reply, Answer) and isinstance(reply.text, str):
        return Answer(reply.text, _check_probabilities(reply.probabilities), reply.truncated)
    raise TypeError(
        f"The function must return text, an Answer, or probabilities by letter, and returned {reply!r:.200}"
    )


def _check_probabilities(given: Mapping[str, float]) -> dict[str, float]:
    probabilities = {letter: float(value) for letter, value in given.items()}
    are_letters = all(re.fullmatch("[A-Z]", str(letter)) for letter in probabilities)
    # Half precision may round a sum to a little over 1.
    is_sound = all(value >= 0 for value in probabilities.values()) and 0 < sum(probabilities.values()) <= 1.02
    if probabilities and not (are_letters and is_sound):
        raise ValueError(f"Probabilities go by capital letter, and add up to at most 1. These are {given!r:.200}")
    return probabilities


def write_completion(answer: Answer, model: str) -> dict[str, Any]:
    likeliest = [{"token": letter, "logprob": math.log(p)} for letter, p in answer.probabilities.items() if p > 0]
    # The gateway reads them at the word that names the option, so every lone capital carries them.
    words = re.findall(r"\w+|\W+", answer.text) if likeliest else []
    steps = [{"token": word, "top_logprobs": likeliest if re.fullmatch("[A-Z]", word) else []} for word in words]
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": answer.text},
        "finish_reason": "length" if answer.truncated else "stop",
        "logprobs": {"content": steps} if steps else None,
    }
    return {"object": "chat.completion", "model": model, "choices": [choice]}
