import type { Protocol as ProtocolName, Report } from "../../protos/types.ts";
import type { Paint } from "../terminal/style.ts";
import { ablationBlocks } from "./ablation/terminal.ts";
import { budgetBlocks } from "./budget/terminal.ts";
import { explainBlocks } from "./explain/terminal.ts";
import { positionBlocks } from "./position/terminal.ts";

/** A protocol's part of a report in the terminal, as paragraphs of lines. */
export const TERMINAL_VIEWS: Record<ProtocolName, (report: Report, width: number, paint: Paint) => string[][]> = {
  position: positionBlocks,
  budget: budgetBlocks,
  ablation: ablationBlocks,
  explain: explainBlocks,
};
