"""A video or image model of `transformers`, as a function."""

import itertools
import re
from typing import Any, overload

from ..client.client import StrPath
from ..errors import import_extra
from ..functions.request import Answer, Request

LIKELIEST_TOKENS = 20
# A processor takes times as frame numbers at some rate. At this rate a number is a time in milliseconds.
CLOCK_FPS = 1000


def load(weights: StrPath, *, video: bool | None = None, processor: Any = None, **options: Any) -> "Model":
    """Loads a folder or a model of the Hub. `options` go to `from_pretrained`."""
    transformers, torch = import_extra("transformers"), import_extra("torch")
    # Half precision is very slow on most CPUs.
    defaults = {"device_map": "auto"} if torch.cuda.is_available() else {"dtype": torch.float32}
    model = transformers.AutoModelForImageTextToText.from_pretrained(weights, **{**defaults, **options})
    trust = options.get("trust_remote_code", False)
    processor = processor or transformers.AutoProcessor.from_pretrained(weights, trust_remote_code=trust)
    return Model(model, processor, video=video)


class Model:
    """It takes one request, or a list. With `video`, each run of frames is a video with its true times.

    By default frames are images, as in the papers, unless the processor takes only videos.
    """

    def __init__(self, model: Any, processor: Any, *, video: bool | None = None) -> None:
        self.model = model
        self.processor = processor
        self._as_video = not hasattr(processor, "image_processor") if video is None else video
        self.__name__ = model.config.model_type

    @overload
    def __call__(self, requests: Request, /) -> Answer: ...
    @overload
    def __call__(self, requests: list[Request], /) -> list[Answer]: ...
    def __call__(self, requests: Request | list[Request], /) -> Answer | list[Answer]:
        if isinstance(requests, Request):
            return self([requests])[0]
        limits = {(request.max_tokens, request.temperature) for request in requests}
        if len(limits) > 1:
            return [self(request) for request in requests]
        [(max_tokens, temperature)] = limits
        inputs = self.encode(requests).to(self.model.device, dtype=self.model.dtype)
        was_training = self.model.training
        try:
            output = self.model.eval().generate(
                **inputs,
                max_new_tokens=max_tokens,
                **({"do_sample": True, "temperature": temperature} if temperature else {"do_sample": False}),
                output_logits=True,
                return_dict_in_generate=True,
            )
        finally:
            self.model.train(was_training)
        written = output.sequences[:, -len(output.logits) :].tolist()
        return [self._read(tokens, [step[row] for step in output.logits]) for row, tokens in enumerate(written)]

    def encode(self, requests: list[Request]) -> Any:
        """The processor's tensors for these requests."""
        conversations = [[self._arrange(message) for message in request.messages] for request in requests]
        parts = [[part for message in messages for part in message["content"]] for messages in conversations]
        text = self.processor.apply_chat_template(conversations, add_generation_prompt=True, tokenize=False)
        media: dict[str, Any] = {}
        if any(request.images for request in requests) and self._as_video:
            videos = [[part for part in own if part["type"] == "video"] for own in parts]
            media = {
                "videos": [[video["video"] for video in own] for own in videos],
                "video_metadata": [video["metadata"] for own in videos for video in own],
                "do_sample_frames": False,
            }
        elif any(request.images for request in requests):
            media = {"images": [request.images for request in requests]}
        start = self.processor.tokenizer.bos_token
        return self.processor(
            text=text,
            **media,
            add_special_tokens=not (start and text[0].startswith(start)),
            padding=True,
            padding_side="left",
            return_tensors="pt",
        )

    def _arrange(self, message: dict[str, Any]) -> dict[str, Any]:
        content: list[dict[str, Any]] = []
        for kind, run in itertools.groupby(message["content"], lambda part: part["type"]):
            parts = list(run)
            content += [_as_video(parts)] if kind == "image" and self._as_video else parts
        return {**message, "content": content}

    def _read(self, tokens: list[int], logits: list[Any]) -> Answer:
        tokenizer, ends = self.processor.tokenizer, self.model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        said = list(itertools.takewhile(lambda token: token not in ends, tokens))
        if any(step.isnan().any() for step in logits[: len(said) + 1]):
            raise FloatingPointError("The model's logits hold NaN.")
        letters = [index for index, token in enumerate(said) if _letter_of(tokenizer.decode(token))]
        probabilities: dict[str, float] = {}
        # With several capitals, it is not known here which of them names the option.
        if len(letters) == 1:
            likeliest = logits[letters[0]].float().softmax(-1).topk(LIKELIEST_TOKENS)
            for probability, token in zip(likeliest.values.tolist(), likeliest.indices.tolist()):
                if letter := _letter_of(tokenizer.decode(token)):
                    probabilities[letter] = probabilities.get(letter, 0) + probability
        return Answer(tokenizer.decode(said, skip_special_tokens=True), probabilities, len(said) == len(tokens))


def _as_video(frames: list[dict[str, Any]]) -> dict[str, Any]:
    numbers = [round(frame["time"] * CLOCK_FPS) for frame in frames]
    total = numbers[-1] + 1
    metadata = {"fps": CLOCK_FPS, "frames_indices": numbers, "total_num_frames": total, "duration": total / CLOCK_FPS}
    return {"type": "video", "video": [frame["image"] for frame in frames], "metadata": metadata}


def _letter_of(token: str) -> str | None:
    found = re.fullmatch(r"[\s(]*([A-Z])", token)
    return found[1] if found else None
