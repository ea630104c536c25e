"""Real SmolVLM2 through the adapter. The release tests run this where PyTorch is installed."""

import json

from PIL import Image

import framegauge
from framegauge.huggingface import load

NAME = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
COLOURS = ["red", "green", "blue", "yellow"]


def ask(colour, times, max_tokens=8):
    frames = [{"type": "image", "image": Image.new("RGB", (64, 48), colour), "time": time} for time in times]
    question = {"type": "text", "text": "What colour is this? Answer with one word."}
    return framegauge.Request([{"role": "user", "content": [*frames, question]}], max_tokens)


model = load(NAME)
model.processor.image_processor.do_image_splitting = False
requests = [ask(colour, range(1 + index % 2)) for index, colour in enumerate(COLOURS)]
answers = model(requests)
assert [colour in answer.text.lower() for colour, answer in zip(COLOURS, answers)] == [True] * 4, answers
assert answers[0] == model(requests[0]), "padding changes the answer"
assert not answers[0].truncated and model(ask("red", [0], max_tokens=1)).truncated

as_video = type(model)(model.model, model.processor, video=True)
prompt = model.processor.decode(as_video.encode([ask("red", [3, 75.5])])["input_ids"][0])
assert "Frame from 00:03" in prompt and "Frame from 01:15" in prompt, prompt
assert "red" in as_video(ask("red", [3, 75.5])).text.lower()

small = {"positions": 2, "frames_per_clip": 1, "limit_clips": 1, "max_tokens": 6}
report = framegauge.evaluate(model, dataset="probes/probes.jsonl", videos="probes/videos", batch_size=2, **small)
print(json.dumps(report.trial_records))
