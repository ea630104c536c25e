// An offline checkpoint's calls leave as a file, and its replies come back as one. The gateway does the work.
import type { Kysely } from "kysely";
import { labelOf } from "../../../core/base/wording.ts";
import type { Methods } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { FramegaugeService } from "../../../protos/types.ts";
import type { ApiCaller } from "../auth/caller.ts";
import { findCheckpoint } from "../models/checkpoints.ts";
import type { ApiTables } from "../tables.ts";
import { findEvaluation } from "./evaluations.ts";
import { refusal } from "./lifecycle.ts";

type Handlers = Pick<Methods<FramegaugeService, ApiCaller>, "exportRequests" | "importReplies">;

export function offlineHandlers(db: Kysely<ApiTables>, peers: Peers): Handlers {
  async function requireOffline(team: string, id: string): Promise<void> {
    const evaluation = await findEvaluation(db, team, id);
    const { serving } = await findCheckpoint(db, team, evaluation.model, evaluation.checkpoint);
    if (!serving.offline) {
      const message = `framegauge calls ${labelOf(evaluation)} itself. To take its calls elsewhere, run it with --offline.`;
      throw refusal("NOT_OFFLINE", message);
    }
    if (evaluation.state === "running") return;
    const retry = evaluation.state === "completed" ? "" : ` To go on: framegauge retry ${id}`;
    throw refusal("EVALUATION_ENDED", `Evaluation ${id} is ${evaluation.state}, and waits for no reply.${retry}`);
  }

  return {
    async *exportRequests(request, caller) {
      await requireOffline(caller.team, request.id);
      yield* peers["inference-gateway"].exportRequests(request, caller);
    },
    async importReplies(request, caller) {
      await requireOffline(caller.team, request.id);
      return peers["inference-gateway"].importReplies(request, caller);
    },
  };
}
