import type { Peers } from "../../platform/rpc/peers.ts";
import type { Platform, Service } from "../../platform/runtime/service.ts";
import { getBreakdowns } from "./comparisons/breakdowns.ts";
import { checkComparison, createComparison, getComparison, listComparisons } from "./comparisons/comparisons.ts";
import { deletionEvents, unlessDeleted } from "./deletion.ts";
import { exportScores } from "./metrics/metrics.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import { gradeWorker } from "./outcomes/grading.ts";
import { getGrid } from "./outcomes/grid.ts";
import { intake } from "./outcomes/intake.ts";
import { answeredTrials, getStrata, getTrial, listTrials } from "./outcomes/trials.ts";
import { getFigures } from "./reports/figures.ts";
import { getReportAsAsked, getRunWarnings, reportWorker } from "./reports/reports.ts";
import { getAudit } from "./studies/audits.ts";
import { matchEvaluations } from "./studies/matched-grid.ts";
import { getSweepReport } from "./studies/sweeps.ts";
import { getValidation } from "./studies/validation.ts";
import type { ScorerTables } from "./tables.ts";

/** Works out every number, and exports the latest to Prometheus. */
export function createScorer(platform: Platform): Service {
  const store = platform.store<ScorerTables>();
  exportScores(store.db, platform.metrics, platform.log);

  const methods: Peers["scorer"] = {
    getReport: (request, caller) => getReportAsAsked(store.db, request, caller),
    getRunWarnings: ({ id }, { team }) => getRunWarnings(store.db, team, id),
    getValidation: ({ id }, caller) => getValidation(store.db, id, caller),
    listTrials: (request, { team }) => listTrials(store.db, team, request),
    getGrid: (request, { team }) => getGrid(store.db, team, request),
    getTrial: (request, { team }) => getTrial(store.db, team, request),
    getStrata: ({ id }, { team }) => getStrata(store.db, team, id),
    getAnsweredTrials: ({ id }, { team }) => answeredTrials(store.db, team, id),
    createComparison: (request, caller) =>
      unlessDeleted(
        store,
        platform,
        caller.team,
        [request.request.candidate],
        createComparison(store.db, request, caller),
      ),
    checkComparison: (request, { team }) => checkComparison(store.db, team, request),
    getComparison: ({ id }, { team }) => getComparison(store.db, team, id),
    matchEvaluations: (request, caller) => matchEvaluations(store.db, request, caller),
    getAudit: (source, caller) => getAudit(store.db, source, caller),
    getSweepReport: (source, { team }) => getSweepReport(store.db, team, source),
    getFigures: (request, { team }) => getFigures(store.db, team, request),
    getBreakdowns: (request, caller) => getBreakdowns(store.db, request, caller),
    listComparisons: (request, { team }) => listComparisons(store.db, team, request),
  };

  return {
    migrations: MIGRATIONS,
    events: { ...intake(store), ...deletionEvents(store, platform) },
    workers: [gradeWorker(store, platform), reportWorker(store, platform)],
    offer: ({ internal, admitServices }) => internal.add("ScorerService", methods, admitServices),
  };
}
