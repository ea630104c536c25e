import { ChannelCredentials } from "@grpc/grpc-js";
import { connectApi } from "../../client/rest.ts";
import { sha256 } from "../../core/base/digest.ts";
import { connectRpc } from "../../platform/rpc/client.ts";
import { operations } from "../../protos/routes.ts";

export const PROTOCOLS = ["REST", "gRPC"];

/** A secret that is strong enough for FRAMEGAUGE_BOOTSTRAP_KEYS. */
export function adminKeyOf(team) {
  return sha256(`the admin key of ${team}`);
}

export function bootstrapKeys(...teams) {
  return teams.map((team) => `${team}:${adminKeyOf(team)}`).join(",");
}

/** Gives clients of a platform's public API that have the same shape on both protocols. `close` ends them all. */
export function clientsOf({ url, grpcAddress }) {
  const open = [];
  const signal = new AbortController().signal;
  function connect(key, protocol = "REST") {
    if (protocol === "REST") {
      open.push(connectApi(url, signal, key));
      return open.at(-1).api;
    }
    const credentials = ChannelCredentials.createInsecure();
    const client = connectRpc("FramegaugeService", { service: "api", address: grpcAddress, credentials, token: key });
    open.push(client);
    // The team that services tell one another must count for nothing on the public port.
    const call = (method) => (request) => client.methods[method](request, { team: "red", signal });
    return Object.fromEntries(operations().map(({ method }) => [method, call(method)]));
  }
  return { connect, close: () => Promise.all(open.map((client) => client.close())) };
}

/** How a call ended, as plain data. A stream is read to its end. */
export async function outcomeOf(result) {
  try {
    if (!result[Symbol.asyncIterator]) return { response: await result };
    const response = [];
    for await (const message of result) response.push(message);
    return { response };
  } catch ({ code, reason, message, problems }) {
    return { code, reason, message, problems };
  }
}

/** A file as the stream that `uploadFile` takes. */
export async function* chunksOf(content, digest = sha256(content)) {
  const bytes = Buffer.from(content);
  for (let start = 0; start === 0 || start < bytes.length; start += 1 << 20) {
    yield { sha256: digest, data: bytes.subarray(start, start + (1 << 20)) };
  }
}
