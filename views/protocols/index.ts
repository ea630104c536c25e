// The registry of protocols' words and flags. Pages and the terminal each have one beside it.

import type { Protocol as ProtocolName } from "../../protos/types.ts";
import type { ProtocolView } from "../model/protocol-view.ts";
import { ablationView } from "./ablation/index.ts";
import { budgetView } from "./budget/index.ts";
import { explainView } from "./explain/index.ts";
import { positionView } from "./position/index.ts";

export const VIEWS: Record<ProtocolName, ProtocolView> = {
  position: positionView,
  budget: budgetView,
  ablation: ablationView,
  explain: explainView,
};

export const PROTOCOL_NAMES = Object.keys(VIEWS) as ProtocolName[];

/** Settings that name no protocol have the first. */
export function viewOf({ protocol = PROTOCOL_NAMES[0] }: { protocol?: ProtocolName }): ProtocolView {
  return VIEWS[protocol as ProtocolName];
}
