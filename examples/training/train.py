"""Trains a tiny random SmolVLM2 to say "A", and has each checkpoint judged. See docs/python.md."""

from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor, Trainer, TrainingArguments

from framegauge.huggingface import FramegaugeCallback

name = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
processor, config = AutoProcessor.from_pretrained(name, do_image_splitting=False), AutoConfig.from_pretrained(name)
for part in (config.text_config, config.vision_config):
    part.update({"num_hidden_layers": 1, "hidden_size": 72, "intermediate_size": 72, "num_attention_heads": 3})
model = AutoModelForImageTextToText.from_config(config)
ids = processor.tokenizer("Assistant: A<end_of_utterance>").input_ids
data = [{"input_ids": ids, "labels": ids}] * 8

small = {"positions": 3, "frames_per_clip": 1, "limit_clips": 4, "max_tokens": 2}
gauge = FramegaugeCallback("tiny", dataset="probes/probes.jsonl", videos="probes/videos", **small)
args = TrainingArguments("out", max_steps=30, save_steps=10, learning_rate=0.01, report_to="mlflow")
Trainer(model, args, train_dataset=data, processing_class=processor, callbacks=[gauge]).train()
gauge.wait()
