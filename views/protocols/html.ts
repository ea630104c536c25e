import type { Protocol as ProtocolName } from "../../protos/types.ts";
import type { ProtocolPage } from "../html/parts.tsx";
import { ablationPage } from "./ablation/sections.tsx";
import { budgetPage } from "./budget/sections.tsx";
import { explainPage } from "./explain/sections.tsx";
import { positionPage } from "./position/sections.tsx";

export const PAGES: Record<ProtocolName, ProtocolPage> = {
  position: positionPage,
  budget: budgetPage,
  ablation: ablationPage,
  explain: explainPage,
};
