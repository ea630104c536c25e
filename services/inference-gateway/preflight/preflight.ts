import { counted } from "../../../core/wording.ts";
import type { CheckName, Preflight, PreflightCheck } from "../../../protos/types.ts";
import { profileOf } from "../servers/profiles.ts";
import { reviewSettings } from "../servers/review.ts";
import { checkGrid } from "./grid-checks.ts";
import { checkOrder } from "./order-check.ts";
import { checkPassages } from "./passage-check.ts";
import { fault, passed, summarise, unanswered, warning } from "./results.ts";
import { askColours, checkFreshness, checkImages, checkRepeat, readCounts } from "./sight-checks.ts";
import { checkSizes, checkSizesUncounted, type Sizes } from "./size-checks.ts";
import { type Subject, Unanswered } from "./subject.ts";
import { TokenMeter } from "./token-meter.ts";

/** What the server's identity and profile show, with no request. It holds even where preflight is skipped. */
export function reviewOnly(subject: Subject): Preflight {
  const { endpoint, server } = subject;
  const { title } = profileOf(server.profile);
  const context = server.contextTokens ? `, with a context of ${counted(server.contextTokens, "token")}` : "";
  const { faults, warnings } = reviewSettings(subject);
  const findings = [
    ...faults.map(({ reason, message }) => fault("settings", reason, message)),
    ...warnings.map(({ reason, message }) => warning("settings", reason, message)),
  ];
  const checks = [
    passed("model", `It serves "${server.serves}"${context}. Profile: ${title}.`),
    ...(findings.length > 0 ? findings : [passed("settings", "The profile can honour them all.")]),
  ];
  return { endpoint, server, ...summarise(checks) };
}

/** Finds what would change an experiment without any error. It buys nothing more once a fault is sure. */
export async function runPreflight(subject: Subject): Promise<Preflight> {
  const reviewed = reviewOnly(subject);
  if (reviewed.faults.length > 0 || subject.largestTrial.frames === 0) return reviewed;
  const { checks, ...figures } = await examine(subject);
  const standing = reviewed.checks.filter(
    ({ name, result }) => result !== "skipped" && !checks.some((check) => check.name === name),
  );
  return { ...reviewed, ...summarise([...standing, ...checks]), ...figures };
}

async function examine(subject: Subject): Promise<Sizes> {
  const { remedies } = profileOf(subject.server.profile);
  const meter = new TokenMeter(subject);
  const checks: PreflightCheck[] = [];
  const isSpoilt = (): boolean => checks.some(({ result }) => result === "fault");
  // Which check a request without a reply counts against.
  let stage: [CheckName, request: string] = ["model", "a request of text alone"];
  try {
    await meter.start();
    stage = ["images", "a request with a picture"];
    const colours = await askColours(subject);
    stage = ["frames", "a request with several frames"];
    await meter.learnOfCache();
    const counts = await readCounts(meter, colours);
    // A response cache repeats its token counts too, which would look like dropped images.
    checks.push(await checkFreshness(subject, meter, colours));
    if (!isSpoilt()) checks.push(checkImages(subject, colours, counts === "ignore"));
    if (!isSpoilt()) checks.push(checkRepeat(colours), await checkOrder(subject));
    if (isSpoilt()) return { checks };
    const check = counts === "grow" ? checkSizes : checkSizesUncounted;
    const { grid } = subject.largestTrial;
    const sizes = await (grid ? checkGrid(subject, grid, meter, check) : check(subject, meter));
    return {
      ...sizes,
      checks: [...checks, ...sizes.checks, ...checkPassages(subject.largestTrial, sizes.tokensPerFrame)],
    };
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    const [name, request] = stage;
    const { kind, reason } = error.fault;
    const remedy = name === "images" && kind === "rejected" ? remedies.noImages : undefined;
    return { checks: [...checks, unanswered(reason === "CONTEXT_OVERFLOW" ? "fit" : name, request, error, remedy)] };
  }
}
