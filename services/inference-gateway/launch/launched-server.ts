import { messageOf } from "../../../core/base/errors.ts";
import { pause } from "../../../core/base/retry.ts";
import type { ResolvedServing } from "../../../core/evaluation/serving/serving.ts";
import { poll } from "../../../platform/base/poll.ts";
import { FatalFault } from "../routing/pool.ts";
import type { ModelServer } from "../servers/model-server.ts";
import type { Offer } from "./catalogue.ts";
import type { Demand } from "./demand.ts";
import type { Order, Status } from "./launcher.ts";

/** One recorded launch, whether or not its server runs. */
export class LaunchedServer {
  readonly offer: Offer;
  readonly order: Order;
  readonly #pollMs: number;

  constructor(offer: Offer, order: Order) {
    this.offer = offer;
    this.order = order;
    this.#pollMs = offer.definition.pollSeconds * 1000;
  }

  /** A scheduler refuses for passing reasons too, such as a full quota, so the launch is tried again. */
  async start(demand: Demand, draining: AbortSignal): Promise<void> {
    const { launcher, definition, quote } = this.offer;
    for (let attempt = 1; ; attempt++) {
      const refusal = await launcher.start(this.order).then(() => undefined, messageOf);
      if (refusal === undefined) return;
      if (attempt < definition.launchAttempts) {
        await demand.announce(`another attempt at the launch (${quote(refusal).replace(/\s+/g, " ")})`);
        await pause(this.#pollMs * 2 ** (attempt - 1), draining);
      }
      // A start that timed out may have gone through, and must not be made twice.
      const status = await launcher.status(this.order).catch(() => undefined);
      if ((status && status.state !== "ended") || !(await demand.persists())) return;
      if (attempt >= definition.launchAttempts) throw await this.#fault("LAUNCH_FAILED", "The launch failed", refusal);
    }
  }

  /** If the scheduler does not respond, the state of its jobs is unknown, so none counts as ended. */
  status(): Promise<Status> {
    const unknown = (error: unknown): Status => ({ state: "pending", detail: messageOf(error) });
    return this.offer.launcher.status(this.order).catch(unknown);
  }

  connect(endpoint: string, serving: ResolvedServing): ModelServer {
    return this.offer.connect(this.order, endpoint, serving);
  }

  /** Resolves with the server's endpoint, or undefined once the server is no longer needed. */
  async whenHealthy(demand: Demand, serving: ResolvedServing, draining: AbortSignal): Promise<string | undefined> {
    const { pendingSeconds, startSeconds } = this.offer.definition;
    const began = performance.now();
    let runningSince: number | undefined;
    for await (const _ of demand.polls(this.#pollMs, draining)) {
      const status = await this.status();
      if (status.state === "ended")
        throw await this.#fault("LAUNCH_FAILED", "The server ended before it was ready", status.detail);
      let blocker: string | undefined;
      if (status.state === "running") {
        runningSince ??= performance.now();
        const found = await this.connect(status.endpoint, serving).identify(draining);
        if ("identity" in found) return status.endpoint;
        blocker = `it ${found.fault.message}`;
        if (found.fault.kind === "permanent")
          throw await this.#fault("LAUNCH_FAILED", "The launched server cannot be used", blocker);
      } else {
        blocker = status.detail;
      }
      const [since, seconds] = runningSince === undefined ? [began, pendingSeconds] : [runningSince, startSeconds];
      if (performance.now() - since > seconds * 1000) {
        throw await this.#fault("LAUNCH_TIMEOUT", `The server was not healthy within ${seconds} s`, blocker);
      }
      const why = blocker ? ` (${this.offer.quote(blocker).replace(/\s+/g, " ")})` : "";
      await demand.announce(
        runningSince === undefined ? `the server to be scheduled${why}` : "the server to load the weights",
      );
    }
    return undefined;
  }

  /** Returns when it is no longer wanted or watched, and throws if it dies first. */
  async watch(demand: Demand, until: AbortSignal): Promise<void> {
    for await (const _ of demand.polls(this.#pollMs, until)) {
      const status = await this.status();
      if (status.state === "ended") throw await this.#fault("SERVER_DIED", "The server died", status.detail);
    }
  }

  /** Resolves only once the server has ended, since its slot represents a GPU. The stop is sent even after an abort. */
  async stop(giveUp: AbortSignal): Promise<void> {
    const { launcher, definition, quote } = this.offer;
    // A scheduler may refuse to stop what has ended already.
    const refusal = await launcher.stop(this.order).then(() => undefined, messageOf);
    if (refusal && launcher.isLocal) throw new Error(`cannot stop ${this.order.name}: ${quote(refusal)}`);
    for await (const elapsed of poll(this.#pollMs)) {
      if ((await this.status()).state === "ended") return;
      if (refusal || giveUp.aborted || elapsed > definition.requestSeconds * 1000) {
        throw new Error(`cannot stop ${this.order.name}: ${quote(refusal ?? "it has not ended yet")}`);
      }
    }
  }

  /** For the end of a failure's message; empty where there is no log. */
  async logEnding(): Promise<string> {
    const { launcher, quote } = this.offer;
    const log = quote((await launcher.log?.(this.order).catch(() => "")) ?? "");
    return log && `\nThe end of the server's log:\n${log}`;
  }

  async #fault(reason: string, what: string, detail?: string): Promise<FatalFault> {
    return new FatalFault(reason, `${what}${detail ? `: ${this.offer.quote(detail)}` : "."}${await this.logEnding()}`);
  }
}
