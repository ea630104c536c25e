// vLLM silently skips a LoRA adapter's weights for the vision tower, unless it was started to apply them.
import { COLOUR_QUESTION, PREFLIGHT_OPENING } from "../../../core/evaluation/serving/preflight-questions.ts";
import type { PreflightCheck } from "../../../protos/types.ts";
import type { Inspection } from "../servers/model-server.ts";
import { acceptableFault, passed, warning } from "./results.ts";
import { plainPicture } from "./sight-checks.ts";
import { ask, type Subject, Unanswered } from "./subject.ts";

const TOWER = /(^|\.)(visual|vision_\w+|vit|vpm|embed_vision|\w*projector|mlp1|connector|merger|resampler)\./;
const FLAG = "start vLLM with --enable-tower-connector-lora";
/** Log probabilities that are closer than this are the same computation. */
const SAME = 1e-5;

export async function checkAdapter(subject: Subject, { adapter }: Inspection): Promise<PreflightCheck[]> {
  if (!adapter || subject.largestTrial.frames === 0) return [];
  const { tensors, appliesTower } = adapter;
  const inTower = tensors?.filter((name) => TOWER.test(name)).length;
  if (inTower === 0) return [passed("model", "The adapter has no weights for the vision tower.")];
  if (appliesTower) return [passed("model", "The server applies the adapter to the vision tower too.")];

  const skipped = (found: string): PreflightCheck[] => [
    acceptableFault(subject, "model", "TOWER_LORA_SKIPPED", found, FLAG),
  ];
  if (inTower && appliesTower === false)
    return skipped("The adapter has weights for the vision tower, and vLLM skips them.");
  const hasEffect = await differsFromBase(subject, adapter.base);
  if (hasEffect === false) {
    const cause = inTower
      ? "vLLM skips its weights for the vision tower"
      : "vLLM may be skipping weights for the vision tower";
    return skipped(`The adapter answers exactly as its base model does: ${cause}.`);
  }
  if (!tensors) {
    const found = `The adapter's file cannot be read from here. If it has weights for the vision tower, ${FLAG}, or they are skipped.`;
    return [warning("model", "ADAPTER_UNCHECKED", found)];
  }
  if (hasEffect && inTower === tensors.length)
    return [passed("model", "The adapter changes how the model sees a picture.")];
  const found = "The adapter has weights for the vision tower, and this vLLM does not say whether it applies them.";
  const remedy = `${FLAG}, and with VLLM_SERVER_DEV_MODE=1 so that it says so`;
  return [acceptableFault(subject, "model", "TOWER_LORA_UNCONFIRMED", found, remedy)];
}

/** Compares on a picture. Undefined if the server gives no log probabilities, or they vary between equal requests. */
async function differsFromBase(subject: Subject, base: string): Promise<boolean | undefined> {
  const parts = [await plainPicture(subject, "black"), `${PREFLIGHT_OPENING} ${COLOUR_QUESTION}`];
  async function logprobs(model?: string): Promise<number[]> {
    // A unique salt makes each request miss the prefix cache, which would change the arithmetic.
    const extraBody = {
      ...subject.generation.extraBody,
      logprobs: true,
      top_logprobs: 5,
      cache_salt: crypto.randomUUID(),
    };
    const generation = { ...subject.generation, maxTokens: 1, optionProbabilities: false, extraBody };
    const { likeliest = [] } = await ask(subject, parts, { generation, model, echoLogprobs: true });
    return likeliest.map(({ logprob }) => logprob);
  }
  const alike = (a: number[], b: number[]): boolean =>
    a.every((value, index) => Math.abs(value - (b[index] ?? 0)) < SAME);
  try {
    const [own, ofBase] = [await logprobs(), await logprobs(base)];
    if (own.length === 0) return undefined;
    if (alike(own, ofBase)) return false;
    return alike(ofBase, await logprobs(base)) || undefined;
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    return undefined;
  }
}
