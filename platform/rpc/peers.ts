import type { ChannelCredentials } from "@grpc/grpc-js";
import { PEERS, type PeerName, type Peers } from "../runtime/service.ts";
import { connectRpc } from "./client.ts";

export interface PeerAddress {
  address: string;
  credentials: ChannelCredentials;
}

/** The clients of the other services. Services are handed `methods` before the addresses are known. */
export class PeerClients {
  readonly methods = {} as Peers;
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
