import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../../../../protos/schema.ts";
import { launchFlags } from "../../../../support/launch-line.ts";
import { chatError } from "../../../../support/stand-ins/self-hosted.ts";
import { connected, serve } from "../../../../support/stand-ins/serve.ts";
import { AS_DOCUMENTED, vllm } from "../../../../support/stand-ins/vllm.ts";
import { exchangesWith } from "../../../../support/stand-ins/vllm-exchanges.ts";

const recorded = (name) => JSON.parse(readFileSync(join(PACKAGE_ROOT, `test/vllm/recorded/${name}.json`), "utf8"));

test.each([
  ["qwen3-defaults", {}],
  ["qwen3-trusting", { trusts: true }],
  ["qwen3-as-documented", AS_DOCUMENTED],
  ["qwen2.5-as-documented", { ...AS_DOCUMENTED, family: "qwen2.5" }],
])("the stand-in answers as real vLLM did: %s", async (name, flags) => {
  expect(JSON.parse(await exchangesWith(await serve(vllm(flags))))).toEqual(recorded(name));
});

test.each([
  ["a list with times", "MEDIA_OPTIONS_DISABLED", "start vLLM with --trust-request-mm-kwargs"],
  ["processor options", "MEDIA_OPTIONS_DISABLED", "--mm-processor-kwargs"],
  ["21 videos", "TOO_MANY_IMAGES", "--limit-mm-per-prompt"],
  ["more tokens than the context", "CONTEXT_OVERFLOW", "--max-model-len"],
  ["too many log probabilities", "SETTING_REFUSED", "--max-logprobs"],
  ["an unknown model", "MODEL_UNKNOWN", "--served-model"],
])("the real refusal of %s is read as %s", async (name, reason, remedy) => {
  const { status, error } = recorded("qwen3-as-documented")[name];
  const { server, ask } = await connected(vllm());
  server.next = chatError(status, error);
  expect((await ask()).fault).toMatchObject({ reason, message: expect.stringContaining(remedy) });
});

test.each([
  "examples/launchers/launchers.yaml",
  "examples/launchers/serve.sbatch",
  "k8s/components/pod-launcher/launchers.yaml",
  "k8s/overlays/vllm/vllm.yaml",
])("%s starts the version that is tested, with the flags that are tested", (file) => {
  expect(launchFlags()).toHaveLength(7);
  expect(launchFlags(file)).toEqual(expect.arrayContaining(launchFlags()));
  const read = (path) => readFileSync(join(PACKAGE_ROOT, path), "utf8");
  const [, version] = /^version=(.*)$/m.exec(read("test/vllm/server/install.sh"));
  expect(read(file).replaceAll(`vllm-openai:v${version}`, "")).not.toContain("vllm-openai");
});
