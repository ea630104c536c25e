// The registry of protocols. Their metrics have one of their own in metrics.ts, which a browser can load.

import type { Provenance } from "../../protos/types.ts";
import { quote } from "../base/wording.ts";
import { ablation } from "./ablation/index.ts";
import { budget } from "./budget/index.ts";
import type { Protocol, ProtocolName } from "./common/protocol.ts";
import { explain } from "./explain/index.ts";
import { position } from "./position/index.ts";

/** Where a file's conditions fit two of them equally well, the earlier one is taken. */
const PROTOCOLS = { position, budget, ablation, explain } satisfies Record<ProtocolName, unknown>;

export const DEFAULT_PROTOCOL: ProtocolName = "position";

export type ResolvedSettings = Parameters<(typeof PROTOCOLS)[ProtocolName]["plan"]>[1];
export type AnyProtocol = Protocol<ResolvedSettings>;

export const ALL_PROTOCOLS: AnyProtocol[] = Object.values(PROTOCOLS);

export function protocolNamed(name: ProtocolName = DEFAULT_PROTOCOL): AnyProtocol {
  return PROTOCOLS[name];
}

/** As the settings say, or else the one that knows most of the conditions. Two protocols may share a condition. */
export function protocolOf(conditions: Iterable<string>, { settings }: Pick<Provenance, "settings"> = {}): AnyProtocol {
  if (settings?.protocol) return protocolNamed(settings.protocol);
  const named = [...new Set(conditions)];
  const known = (protocol: AnyProtocol): number => named.filter((one) => protocol.conditions.spell(one)).length;
  return ALL_PROTOCOLS.reduce((best, other) => (known(other) > known(best) ? other : best));
}

/** A condition of any protocol, as reports spell it. */
export function conditionName(text: string): string | undefined {
  for (const { conditions } of ALL_PROTOCOLS) {
    const name = conditions.spell(text);
    if (name) return name;
  }
  return undefined;
}

export function unknownCondition(text: string): string {
  return `${quote(text)} is not a condition. Use ${ALL_PROTOCOLS.map(({ conditions }) => conditions.examples).join("; or ")}.`;
}
