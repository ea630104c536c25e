import type { LRUCache } from "lru-cache";
import { parseAuxiliaryId } from "../../../core/evaluation/model-roles.ts";
import type { CallTarget, Reply, ServerIdentity } from "../../../protos/types.ts";
import { recheck } from "../identity/recheck.ts";
import type { Samples } from "../identity/samples.ts";
import { storedCalls } from "../identity/stored-calls.ts";
import { MOST_ROUNDS, preflightPool, unfinishedPreflight } from "../preflight/pool-preflight.ts";
import { preflightResultOf } from "../preflight/preflight-result.ts";
import type { WaitingEvaluation } from "../queue/queue.ts";
import type { ResponseCache } from "../queue/response-cache.ts";
import { type CallOptions, call } from "../routing/call.ts";
import { FatalFault, type ReplicaPool, weightsDiffer } from "../routing/pool.ts";
import type { Replica } from "../routing/replica.ts";
import { type EncodedFrames, MissingFrameError } from "../servers/frame-cache.ts";
import { loadRequest } from "../servers/requests.ts";
import type { GatewayStore, PreflightResult } from "../tables.ts";

export interface AdmissionTools {
  store: GatewayStore;
  replies: ResponseCache;
  frames: EncodedFrames;
  samples: Samples;
  /** The rechecks that this process has done, so that they are not repeated after a pause in an evaluation's calls. */
  rechecked: LRUCache<string, true>;
  savePreflightResult(record: WaitingEvaluation, preflightResult: PreflightResult): Promise<void>;
}

export interface Servers {
  target: CallTarget;
  pool: ReplicaPool;
}

type Options = Omit<CallOptions, "choose">;

/**
 * Which replicas may have an evaluation's calls: those that have passed its preflight, and that still give the stored
 * replies. One that comes late, or comes back from an outage, is checked then.
 */
export class ReplicaAdmission {
  preflightResult: PreflightResult | undefined;
  #vainRounds = 0;
  readonly #record: WaitingEvaluation;
  readonly #tools: AdmissionTools;
  /** Each admitted replica, with its number of outages when it was admitted. */
  readonly #admitted = new WeakMap<Replica, number>();

  constructor(record: WaitingEvaluation, tools: AdmissionTools) {
    this.#record = record;
    this.#tools = tools;
    this.preflightResult = record.preflightResult ?? undefined;
  }

  has(replica: Replica): boolean {
    return this.#admitted.get(replica) === replica.outages;
  }

  /** Checks the replicas that are up. Throws a FatalFault when one would spoil the evaluation. */
  async admit(servers: Servers, options: Options): Promise<void> {
    const { pool } = servers;
    if (!this.preflightResult) await pool.whenUp(options.waiting);
    const waiting = pool.replicas.filter((replica) => replica.isUp && !this.has(replica));
    if (!this.preflightResult || waiting.some((replica) => !this.#preflightOf(replica)))
      await this.#preflight(pool, options);
    await Promise.all(
      waiting
        .filter((replica) => this.#preflightOf(replica))
        .map(async (replica) => {
          const { outages } = replica;
          await this.#recheck(servers, replica, options);
          this.#admitted.set(replica, outages);
        }),
    );
  }

  #preflightOf({ server }: Replica): PreflightResult["preflights"][number] | undefined {
    return this.preflightResult?.preflights.find((one) => one.server && one.endpoint === server.endpoint);
  }

  async #preflight(pool: ReplicaPool, options: Options): Promise<void> {
    const { terms } = this.#record;
    const swap = terms.serves && weightsDiffer((pool.identity as ServerIdentity).serves, terms.serves);
    if (swap) throw new FatalFault(swap.reason, `The server now ${swap.message}.`);
    const earlier = this.preflightResult?.preflights ?? [];
    const preflights = await preflightPool(pool, { ...terms, ...options }, earlier);
    const [before, after] = [earlier, preflights].map((all) => all.filter(({ server }) => server).length);
    this.#vainRounds = before === after ? this.#vainRounds + 1 : 0;
    if (this.#vainRounds >= MOST_ROUNDS) throw unfinishedPreflight();
    const preflightResult = preflightResultOf(preflights, pool, terms.skipPreflight, this.preflightResult);
    await this.#tools.savePreflightResult(this.#record, preflightResult);
    this.preflightResult = preflightResult;
  }

  async #recheck({ target, pool }: Servers, replica: Replica, options: Options): Promise<void> {
    const { rechecked, frames } = this.#tools;
    const { id, revision, checkpoint } = this.#record;
    const { endpoint } = replica.server;
    const name = [parseAuxiliaryId(id).owner, revision, checkpoint, target.version, endpoint].join(" ");
    if (pool.serving.acceptedFaults?.includes("REPLIES_DIFFER") || (replica.outages === 0 && rechecked.has(name)))
      return;
    const preflightResult = this.preflightResult as PreflightResult;
    const stored = await storedCalls(this.#tools, this.#record, target, preflightResult);
    const calls = stored.map(({ batch, call: asked, reply }) => ({
      reply,
      async askAgain(): Promise<Reply | undefined> {
        const request = await loadRequest(batch, asked, preflightResult, frames).catch((error: unknown) => {
          if (!(error instanceof MissingFrameError)) throw error;
        });
        const choose = (up: Replica[]): Replica[] => up.filter((one) => one === replica);
        const called = request && (await call(pool, { ...request, isRecheck: true }, { ...options, choose }));
        return called && "reply" in called ? called.reply : undefined;
      },
    }));
    const changed = await recheck(calls, this.#preflightOf(replica)?.tokenFloor);
    if (changed) {
      const message =
        `${endpoint} now answers ${changed} stored calls differently, so it has other weights or settings than when ` +
        "this checkpoint was last asked. Give new weights a new --checkpoint, or delete the stored replies with " +
        "`framegauge discard`. If the server only varies that much, add --accept-fault REPLIES_DIFFER.";
      throw new FatalFault("REPLIES_DIFFER", message);
    }
    rechecked.set(name, true);
  }
}
