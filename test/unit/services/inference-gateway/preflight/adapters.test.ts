import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../../support/scratch.ts";
import { CHAT } from "../../../../support/stand-ins/self-hosted.ts";
import { serve } from "../../../../support/stand-ins/serve.ts";
import { vllm } from "../../../../support/stand-ins/vllm.ts";
import { findingsOf, preflightOf } from "./bench.ts";

const LANGUAGE = "base_model.model.model.language_model.layers.0.mlp.down_proj.lora_A.weight";
const TOWER = "base_model.model.model.visual.blocks.0.attn.qkv.lora_A.weight";

function adapterOf(tensors) {
  const folder = scratch();
  const header = Buffer.from(
    JSON.stringify(Object.fromEntries(["__metadata__", ...tensors].map((name) => [name, {}]))),
  );
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(header.length));
  writeFileSync(join(folder, "adapter_model.safetensors"), Buffer.concat([length, header]));
  return folder;
}

// biome-ignore format: a table
test.each([
  ["the language model alone", [LANGUAGE], { hasEffect: true }, []],
  ["the tower alone, skipped", [TOWER], {}, ["fault TOWER_LORA_SKIPPED"]],
  ["the tower alone, applied", [TOWER], { hasEffect: true }, []],
  ["both, on a server that does not say", [LANGUAGE, TOWER], { hasEffect: true }, ["fault TOWER_LORA_UNCONFIRMED"]],
  ["both, on a server that says no", [LANGUAGE, TOWER], { hasEffect: true, says: false }, ["fault TOWER_LORA_SKIPPED"]],
  ["both, on a server that says yes", [LANGUAGE, TOWER], { hasEffect: true, says: true }, []],
  ["an unreadable file, with no effect", undefined, {}, ["fault TOWER_LORA_SKIPPED"]],
  ["an unreadable file, with an effect", undefined, { hasEffect: true }, ["warning ADAPTER_UNCHECKED"]],
])("an adapter for %s", async (_, tensors, { hasEffect, says }, findings) => {
  const standIn = vllm({ adapter: tensors ? adapterOf(tensors) : join(scratch(), "absent") });
  const chat = standIn.routes[CHAT];
  standIn.routes[CHAT] = async (request) => {
    const answer = await chat(request);
    const [step] = answer.body.choices[0].logprobs?.content ?? [];
    if (step && hasEffect && request.body.model === "tuned") step.top_logprobs[0].logprob -= 0.01;
    return answer;
  };
  if (says !== undefined) {
    standIn.routes["GET /server_info"] = { body: { vllm_config: { lora_config: { enable_tower_connector_lora: says } } } };
  }
  const { url } = await serve(standIn);
  const preflight = await preflightOf({ url, model: "tuned" }, { positions: 2, framesPerClip: 1 });
  expect(findingsOf(preflight).filter((finding) => /LORA|ADAPTER/.test(finding))).toEqual(findings);
});
