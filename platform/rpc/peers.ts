import type { ChannelCredentials } from "@grpc/grpc-js";
import { FramegaugeError } from "../../core/base/errors.ts";
import type { Services } from "../../protos/types.ts";
import { PEERS, type PeerName } from "../config/service-names.ts";
import { connectRpc } from "./client.ts";
import type { Methods } from "./contract.ts";

export interface PeerAddress {
  address: string;
  credentials: ChannelCredentials;
}

/** The clients of the other services. Services are handed `methods` before the addresses are known. */
export class PeerClients {
  readonly methods = new Proxy({} as Peers, {
    get(connected, service: PeerName) {
      if (service in connected || !(service in PEERS)) return connected[service];
      const variable = `FRAMEGAUGE_${service.replaceAll("-", "_").toUpperCase()}_ADDRESS`;
      throw new FramegaugeError("unavailable", "PEER_UNKNOWN", `This needs the ${service}. Set ${variable}.`);
    },
  });
  readonly #clients = new Map<PeerName, { isServing(): Promise<boolean>; close(): void }>();

  connect(service: PeerName, place: PeerAddress, token: string): void {
    const client = connectRpc(PEERS[service], { service, token, ...place });
    this.#clients.set(service, client);
    Object.assign(this.methods, { [service]: client.methods });
  }

  unready = async (): Promise<PeerName[]> => {
    const answers = [...this.#clients].map(async ([service, client]) => ((await client.isServing()) ? [] : [service]));
    return (await Promise.all(answers)).flat();
  };

  close(): void {
    for (const client of this.#clients.values()) client.close();
  }
}

export type Peers = { [Name in PeerName]: Methods<Services[(typeof PEERS)[Name]]> };
