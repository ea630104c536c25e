// The context-builder stores the builds. The api service knows their checkpoints.

import type { Methods } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { FramegaugeService, ProbeCrew } from "../../../protos/types.ts";
import type { ApiCaller } from "../auth/caller.ts";
import { checkCap } from "../evaluations/spending.ts";
import { loneServer, requireRoles, roleTargets } from "../models/model-roles.ts";
import type { ApiStore } from "../tables.ts";

type ProbeMethods = Pick<FramegaugeService, Extract<keyof FramegaugeService, `${string}Probe${string}`>>;

export function probeBuildHandlers({ db }: ApiStore, peers: Peers): Methods<ProbeMethods, ApiCaller> {
  return {
    async createProbeBuild(request, caller) {
      const { captioner, writer = captioner, checker = captioner } = request;
      const names = { captioner, writer, checker };
      const keyOwner = await loneServer(db, caller.team, names);
      const targets = await roleTargets(db, caller.team, names, keyOwner, false);
      checkCap(
        request.spendingCap,
        Object.values(targets).map(({ serving }) => serving),
      );
      await requireRoles(db, peers, names, caller, keyOwner);
      const members = Object.entries(names).map(([role, name]) => [
        role,
        { name, target: targets[role as keyof ProbeCrew] },
      ]);
      return peers["context-builder"].createProbeBuild(
        { request, anyPath: caller.isLocal, crew: Object.fromEntries(members) },
        caller,
      );
    },
    async getProbeBuild(name, caller) {
      const build = await peers["context-builder"].getProbeBuild(name, caller);
      return build.state === "running"
        ? build
        : { ...build, usage: await peers["inference-gateway"].getUsage(name, caller) };
    },
    listProbeBuilds: (request, caller) => peers["context-builder"].listProbeBuilds(request, caller),
    cancelProbeBuild: (name, caller) => peers["context-builder"].cancelProbeBuild(name, caller),
    deleteProbeBuild: (name, caller) => peers["context-builder"].deleteProbeBuild(name, caller),
    listProbeDrops: (request, caller) => peers["context-builder"].listProbeDrops(request, caller),
    listProbeCandidates: (request, caller) => peers["context-builder"].listProbeCandidates(request, caller),
    reviewProbeCandidate: (request, caller) => peers["context-builder"].reviewProbeCandidate(request, caller),
    exportProbeSheet: (request, caller) => peers["context-builder"].exportProbeSheet(request, caller),
    importProbeSheet: (request, caller) => peers["context-builder"].importProbeSheet(request, caller),
    exportProbeDataset: (request, caller) => peers["context-builder"].exportProbeDataset(request, caller),
    createProbeDataset: (request, caller) => peers["context-builder"].createProbeDataset(request, caller),
  };
}
