import type { Peers } from "../../platform/rpc/peers.ts";
import type { Platform, Service } from "../../platform/runtime/service.ts";
import { exportMethods } from "./exports.ts";
import { drawPoints } from "./history.ts";
import { pageMethods } from "./pages.ts";

/** Presents the scorer's numbers as pages and files. */
export function createReporting(platform: Platform): Service {
  const { peers } = platform;
  const methods: Peers["reporting"] = {
    ...pageMethods(platform),
    ...exportMethods(peers),
    drawPoints: async ({ sources }, caller) => ({ points: await drawPoints(peers, sources, caller) }),
  };
  return {
    worksWithoutBus: true,
    offer: ({ internal, admitServices }) => internal.add("ReportingService", methods, admitServices),
  };
}
