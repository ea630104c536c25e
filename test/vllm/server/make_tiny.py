"""A tiny Qwen-VL with random weights and the real processor settings, on SmolVLM's tokenizer."""

import sys

import torch
import transformers as T

family, smol, out = sys.argv[1:]
tok = T.PreTrainedTokenizerFast(
    tokenizer_file=f"{smol}/tokenizer.json", eos_token="<|im_end|>", pad_token="<|endoftext|>"
)
marks = ["vision_start", "vision_end", "image_pad", "video_pad"]
tok.add_special_tokens({"additional_special_tokens": [f"<|{m}|>" for m in marks]})
tok.add_tokens(["<think>", "</think>"])
start, end, image, video = (tok.convert_tokens_to_ids(f"<|{m}|>") for m in marks)
template = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.content is string %}{{ message.content }}{% else %}{% for content in message.content %}"
    "{% if content.type == 'image' %}<|vision_start|><|image_pad|><|vision_end|>"
    "{% elif content.type == 'video' %}<|vision_start|><|video_pad|><|vision_end|>"
    "{% else %}{{ content.text }}{% endif %}{% endfor %}{% endif %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n"
    "{% if enable_thinking is defined %}<think>\n"
    "{% if not enable_thinking %}{{ '\n</think>\n\n' }}{% endif %}{% endif %}{% endif %}"
)
tok.chat_template = template
text = dict(
    vocab_size=len(tok),
    hidden_size=64,
    intermediate_size=64,
    num_hidden_layers=2,
    num_attention_heads=1,
    num_key_value_heads=1,
    max_position_embeddings=262144,
    eos_token_id=tok.eos_token_id,
    bos_token_id=None,
    rope_parameters=dict(rope_type="default", rope_theta=5e6, mrope_section=[12, 10, 10]),
)
vision = dict(depth=1, hidden_size=32, intermediate_size=32, num_heads=1, out_hidden_size=64)
ids = dict(image_token_id=image, video_token_id=video, vision_start_token_id=start, vision_end_token_id=end)
if family == "qwen3":
    text["head_dim"], text["rope_parameters"]["mrope_interleaved"] = 64, True
    config = T.Qwen3VLConfig(text_config=text, vision_config=dict(vision, deepstack_visual_indexes=[0]), **ids)
    shared = dict(patch_size=16, image_mean=[0.5] * 3, image_std=[0.5] * 3)
    images = T.Qwen2VLImageProcessor(size=dict(shortest_edge=65536, longest_edge=16777216), **shared)
    videos = T.Qwen3VLVideoProcessor(size=dict(shortest_edge=4096, longest_edge=25165824), **shared)
    processor = T.Qwen3VLProcessor
else:
    config = T.Qwen2_5_VLConfig(
        text_config=text, vision_config=dict(vision, fullatt_block_indexes=[], tokens_per_second=2), **ids
    )
    size = dict(shortest_edge=3136, longest_edge=12845056)
    images, videos, processor = (
        T.Qwen2VLImageProcessor(size=size),
        T.Qwen2VLVideoProcessor(size=size),
        T.Qwen2_5_VLProcessor,
    )
torch.manual_seed(0)
T.AutoModelForImageTextToText.from_config(config).save_pretrained(out)
processor(image_processor=images, tokenizer=tok, video_processor=videos, chat_template=template).save_pretrained(out)
