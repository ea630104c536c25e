"""A real Trainer under torchrun, whose first checkpoint fails its gate. The release tests run this."""

import torch
from transformers import Trainer, TrainerCallback, TrainingArguments

from framegauge import LocalLauncher
from framegauge.huggingface import FramegaugeCallback


def load(weights):
    return lambda request: "A"


class Model(torch.nn.Linear):
    def forward(self, x):
        return {"loss": super().forward(x).square().mean()}


class AwaitVerdict(TrainerCallback):
    def on_step_begin(self, args, state, control, **_):
        gauge.wait()


if __name__ == "__main__":
    gauge = FramegaugeCallback(
        "pair",
        stop_on_fail=True,
        dataset="probes/probes.jsonl",
        videos="probes/videos",
        gate={"rules": [{"metric": "meanAccuracy", "min": 95}]},
        launcher=LocalLauncher(loader="two_processes:load"),
        positions=2,
        frames_per_clip=1,
    )
    args = TrainingArguments("pair", max_steps=50, save_steps=2, use_cpu=True, ddp_backend="gloo", report_to=[])
    trainer = Trainer(Model(1, 1), args, train_dataset=[{"x": [1.0]}] * 16, callbacks=[gauge, AwaitVerdict()])
    trainer.train()
    print(f"stopped at {trainer.state.global_step}")
