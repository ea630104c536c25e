import type { AddressInfo } from "node:net";
import { ChannelCredentials, ServerCredentials } from "@grpc/grpc-js";
import { FramegaugeError } from "../../core/base/errors.ts";
import type { Lifecycle } from "../base/lifecycle.ts";
import { PEERS, type PeerName, type ServiceName } from "../config/service-names.ts";
import type { PeerClients } from "../rpc/peers.ts";
import { hostAndPort } from "../rpc/server.ts";
import type { Listeners } from "./service.ts";

export interface Network {
  host: string;
  /** For each port, 0 lets the system pick. */
  httpPort: number;
  grpcPort: number;
  /** Absent when no other process calls this process's services. */
  internalPort?: number;
  internalToken: string;
  metricsToken?: string;
  /** Where the services that run elsewhere listen. */
  peers: Partial<Record<PeerName, string>>;
  tls?: { cert: Buffer; key: Buffer; ca?: Buffer };
}

export interface Addresses {
  url: string;
  /** Where the public gRPC API listens, if api runs here. */
  grpcAddress?: string;
}

const LOOPBACK = "127.0.0.1";
const REQUEST_DRAIN_MS = 2000;

/** Opens the internal gRPC server and connects to every service. Local services use the returned address. */
export async function openInternal(
  { internal }: Listeners,
  peers: PeerClients,
  hosted: ServiceName[],
  network: Network,
  lifecycle: Lifecycle,
): Promise<string> {
  const { host, internalPort, internalToken, tls } = network;
  lifecycle.onStop(() => internal.close(REQUEST_DRAIN_MS));
  lifecycle.onStop(() => peers.close());
  const ownPort = await internal.listen(LOOPBACK, 0, ServerCredentials.createInsecure());
  if (internalPort !== undefined) {
    await internal.listen(host, internalPort, serverCredentials(network)).catch(cannotListen(host, internalPort));
  }
  const own = { address: hostAndPort(LOOPBACK, ownPort), credentials: ChannelCredentials.createInsecure() };
  const credentials = tls ? ChannelCredentials.createSsl(tls.ca) : own.credentials;
  for (const service of Object.keys(PEERS) as PeerName[]) {
    const address = network.peers[service];
    if (hosted.includes(service)) peers.connect(service, own, internalToken);
    else if (address) peers.connect(service, { address, credentials }, internalToken);
  }
  return own.address;
}

export async function openPublic(
  { http, publicGrpc }: Listeners,
  hosted: ServiceName[],
  network: Network,
  lifecycle: Lifecycle,
): Promise<Addresses> {
  const { host, httpPort, grpcPort, tls } = network;
  await http.listen({ host, port: httpPort }).catch(cannotListen(host, httpPort));
  lifecycle.onStop(async () => {
    const deadline = setTimeout(() => http.server.closeAllConnections(), REQUEST_DRAIN_MS);
    await http.close();
    clearTimeout(deadline);
  });
  const url = `${tls ? "https" : "http"}://${hostAndPort(host, (http.server.address() as AddressInfo).port)}`;
  if (!hosted.includes("api")) return { url };
  lifecycle.onStop(() => publicGrpc.close(REQUEST_DRAIN_MS));
  const port = await publicGrpc.listen(host, grpcPort, serverCredentials(network)).catch(cannotListen(host, grpcPort));
  return { url, grpcAddress: hostAndPort(host, port) };
}

function serverCredentials({ tls }: Network): ServerCredentials {
  if (!tls) return ServerCredentials.createInsecure();
  return ServerCredentials.createSsl(null, [{ cert_chain: tls.cert, private_key: tls.key }]);
}

function cannotListen(host: string, port: number): (error: Error) => never {
  return ({ message }) => {
    const cause = message.includes("EADDRINUSE") ? "the port is in use" : message;
    throw new FramegaugeError("conflict", "LISTEN_FAILED", `Cannot listen on ${hostAndPort(host, port)}: ${cause}.`);
  };
}
