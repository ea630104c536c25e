import { counted } from "../../../core/base/wording.ts";
import { COUNT_QUESTION, PREFLIGHT_OPENING } from "../../../core/evaluation/serving/preflight-questions.ts";
import type { CheckName, Preflight, PreflightCheck } from "../../../protos/types.ts";
import { CANARY, type Inspection } from "../servers/model-server.ts";
import { profileOf } from "../servers/profiles.ts";
import { reviewSettings } from "../servers/review.ts";
import { checkAdapter } from "./adapter-check.ts";
import { checkGrid } from "./grid-checks.ts";
import { checkOrder } from "./order-check.ts";
import { checkPassages } from "./passage-check.ts";
import { fault, passed, summarise, unanswered, warning } from "./results.ts";
import { askColours, checkFreshness, checkImages, checkReasoning, checkRepeat, readCounts } from "./sight-checks.ts";
import { checkSizes, checkSizesUncounted, type Sizes } from "./size-checks.ts";
import { ask, type Subject, Unanswered } from "./subject.ts";
import { checkTimes, reviewTimes } from "./times-check.ts";
import { TokenMeter } from "./token-meter.ts";

/** What the server's identity, flags and profile show. This review applies even when preflight is skipped. */
export async function reviewOnly(subject: Subject): Promise<Preflight> {
  return (await review(subject)).preflight;
}

/** Finds what would change an experiment without any error. It makes no more calls once a fault is certain. */
export async function runPreflight(given: Subject): Promise<Preflight> {
  const { preflight: reviewed, subject, inspection } = await review(given);
  if (reviewed.faults.length > 0 || profileOf(given.server.profile).isDirect) return reviewed;
  const { checks, ...figures } = await (subject.largestTrial.frames > 0
    ? examine(subject, inspection)
    : examineText(subject));
  const times = checks.some(({ result }) => result === "fault") ? reviewTimes(subject) : await checkTimes(subject);
  const standing = reviewed.checks.filter(({ name }) => name === "model" || name === "settings");
  return { ...reviewed, ...summarise([...standing, ...checks, times.check]), ...figures, frameTimes: times.frameTimes };
}

async function review(given: Subject): Promise<{ preflight: Preflight; subject: Subject; inspection: Inspection }> {
  const { endpoint, server } = given;
  const { title } = profileOf(server.profile);
  const context = server.contextTokens ? `, with a context of ${counted(server.contextTokens, "token")}` : "";
  const { faults, warnings } = reviewSettings(given);
  const inspection = await given.inspect();
  const takesMediaOptions = faults.length === 0 ? await probeMediaOptions(given) : undefined;
  const subject = takesMediaOptions ? { ...given, mediaOptions: {} } : given;
  const findings = [
    ...faults.map(({ reason, message }) => fault("settings", reason, message)),
    ...[...warnings, ...inspection.warnings].map(({ reason, message }) => warning("settings", reason, message)),
  ];
  const { check, frameTimes } = reviewTimes(subject);
  const checks = [
    passed("model", `It serves "${server.serves}"${context}. Profile: ${title}.`),
    ...(findings.length > 0 ? findings : [passed("settings", "The profile can honour them all.")]),
    check,
  ];
  return { preflight: { endpoint, server, ...summarise(checks), frameTimes, takesMediaOptions }, subject, inspection };
}

/** Costs one token. vLLM accepts media options before 0.31, and later only with --trust-request-mm-kwargs. */
async function probeMediaOptions({ server, generation, largestTrial, ask }: Subject): Promise<boolean | undefined> {
  const isVideo = generation.delivery !== "images" && largestTrial.frames > 0;
  if (!isVideo || !profileOf(server.profile).mediaOptions) return undefined;
  return "reply" in (await ask({ ...CANARY, mediaOptions: {} }));
}

/** For trials without frames, where only the form of a reply can go wrong. */
async function examineText(subject: Subject): Promise<Sizes> {
  try {
    const misfiled = checkReasoning(subject, [await ask(subject, [`${PREFLIGHT_OPENING}\n${COUNT_QUESTION}`])]);
    return { checks: misfiled ? [misfiled] : [] };
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    return { checks: [unanswered("model", "a request of text alone", error)] };
  }
}

async function examine(subject: Subject, inspection: Inspection): Promise<Sizes> {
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
    checks.push(...[checkReasoning(subject, Object.values(colours)) ?? []].flat());
    if (!isSpoilt()) checks.push(...(await checkAdapter(subject, inspection)));
    if (isSpoilt()) return { checks };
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
