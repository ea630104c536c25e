"""Plain PyTorch for the C++ kernels that vLLM's PyPI wheel lacks on a CPU. No sliding windows, no draft tokens."""

import torch
import torch.nn.functional as F
from vllm import _cpu_ops as ops


def kernel(f):
    setattr(ops, f.__name__, f)


def rows(idx, starts):
    starts = starts.tolist()
    return [(b, r, starts[b], starts[b + 1]) for b, r in enumerate(idx.tolist())]


torch.ops._C.init_cpu_memory_env = lambda nodes: None
ops.cpu_attn_get_scheduler_metadata = lambda **_: None


@kernel
def cpu_attn_reshape_and_cache(key, value, keys, values, slots, *_, **__):
    kept = (slots >= 0).nonzero()[:, 0]
    block, at = slots[kept] // keys.shape[2], slots[kept] % keys.shape[2]
    keys[block, :, at], values[block, :, at] = key[kept], value[kept]


@kernel
def cpu_attention_with_kv_cache(
    query, key_cache, value_cache, output, query_start_loc, seq_lens, scale, block_table, **_
):
    for b, length, start, end in rows(seq_lens, query_start_loc):
        blocks = block_table[b, : -(-length // key_cache.shape[2])].long()
        k, v = (c[blocks].transpose(0, 1).flatten(1, 2)[None, :, :length] for c in (key_cache, value_cache))
        mask = torch.arange(length) <= torch.arange(length - (end - start), length)[:, None]
        seen = F.scaled_dot_product_attention(
            query[start:end].transpose(0, 1)[None], k, v, mask, scale=scale, enable_gqa=True
        )
        output[start:end] = seen[0].transpose(0, 1)


@kernel
def gather_block_table_cpu(table, output, idx, num_blocks, _):
    for b, r in enumerate(idx.tolist()):
        output[b, : num_blocks[r]] = table[r, : num_blocks[r]]


@kernel
def compute_slot_mapping_cpu(table, slots, idx, starts, positions, size, enabled, pad):
    slots.fill_(pad)
    for _, r, start, end in rows(idx, starts) if enabled else []:
        at = positions[start:end]
        slots[start:end] = table[r, at // size].long() * size + at % size


@kernel
def prepare_prefill_inputs_cpu(input_ids, upcoming, idx, starts, tokens, prefill, computed):
    for _, r, start, end in rows(idx, starts):
        done = int(computed[r])
        if done < prefill[r]:
            after = done + end - start
            input_ids[start:end] = tokens[r, done:after]
            upcoming[..., r] = tokens[r, after] if after < prefill[r] else 0


@kernel
def prepare_pos_seq_lens_cpu(idx, starts, computed, positions, lengths):
    lengths.zero_()
    for b, r, start, end in rows(idx, starts):
        lengths[b] = computed[r] + end - start
        positions[start:end] = torch.arange(int(computed[r]), int(lengths[b]))


@kernel
def prepare_mrope_positions_cpu(positions, prefilled, delta, idx, starts, prefill, computed):
    dims = positions.shape[0]
    for _, r, start, end in rows(idx, starts):
        at = torch.arange(end - start) + computed[r]
        positions[:, start:end] = (
            prefilled[dims * r : dims * (r + 1), at] if computed[r] < prefill[r] else at + delta[r]
        )


@kernel
def combine_sampled_and_draft_tokens_cpu(input_ids, idx, last, starts, lengths, prefill, *_):
    for b, r, _, end in rows(idx, starts):
        if lengths[b] > prefill[r]:
            input_ids[end - 1] = last[r].item()
    return starts[1 : len(idx) + 1].long() - 1


@kernel
def post_update_cpu(idx, computed, last, counts, sampled, num_sampled, rejected, starts, tokens, total):
    for b, r in enumerate(idx.tolist()):
        if r < 0:
            continue
        for token in sampled[b, : num_sampled[b]].tolist():
            last[r] = tokens[r, total[r]] = token
            total[r] += 1
            if counts is not None:
                counts[r, token] += 1
        computed[r] += (0 if starts is None else starts[b + 1] - starts[b]) - rejected[b]


@kernel
def gumbel_sample_cpu(logits, idx, temperature, seeds, positions, apply_temperature, *_):
    heat = temperature[idx][:, None]
    noise = -torch.empty(logits.shape).exponential_().log()
    return (logits + noise * (heat if apply_temperature else heat > 0)).argmax(-1)
