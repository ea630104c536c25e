import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { connectApi } from "../../../client/rest.ts";
import { parseHostPattern } from "../../../core/base/network/host-pattern.ts";
import { proxyFor } from "../../../core/base/network/proxy.ts";
import { s3Blobs } from "../../../platform/blobs/s3-blobs.ts";
import { hostRule } from "../../../platform/config/host-rule.ts";
import { post, receiverOf } from "../../../services/api/webhooks/receiver.ts";
import { diagnoseAlone } from "../../../services/inference-gateway/preflight/doctor.ts";
import { runCli } from "../../support/cli.ts";
import { scratch } from "../../support/scratch.ts";
import { serve } from "../../support/stand-ins/serve.ts";
import { simulatedServer } from "../../support/stand-ins/simulated-server.ts";

const never = new AbortController().signal;

afterEach(() => vi.unstubAllEnvs());

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return server.address().port;
}

const relayTo = (port) => (incoming, response) => {
  const { pathname, search } = new URL(incoming.url, "http://any");
  const options = {
    host: "127.0.0.1",
    port,
    path: pathname + search,
    method: incoming.method,
    headers: incoming.headers,
  };
  incoming.pipe(request(options, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))));
};

/** Takes every host to one local port, so a name under .test is reached through it or not at all. */
async function proxyTo(port, { refuses = false } = {}) {
  const asked = [];
  const proxy = createServer(relayTo(port)).on("request", ({ method, url }) => asked.push(`${method} ${url}`));
  proxy.on("connect", ({ url }, socket) => {
    asked.push(`CONNECT ${url}`);
    if (refuses) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    socket.on("error", () => undefined).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(port, "127.0.0.1").on("error", () => undefined)).pipe(socket);
  });
  const url = `http://127.0.0.1:${await listening(proxy)}`;
  for (const name of ["http_proxy", "https_proxy", "no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) vi.stubEnv(name, url);
  return asked;
}

const portOf = ({ url }) => new URL(url).port;
const diagnose = (endpoint) =>
  diagnoseAlone(
    {
      model: "scripted",
      serving: { endpoints: [endpoint] },
      settings: { frameWidth: 32, frameHeight: 24, positions: 2 },
    },
    {},
    never,
  );

test("the gateway's requests go through HTTP_PROXY whole", async () => {
  const asked = await proxyTo(portOf(await simulatedServer()));
  expect(await diagnose("http://model.test:8000/v1")).toMatchObject({ healthy: true, endpoints: [{ warnings: [] }] });
  expect(new Set(asked)).toEqual(
    new Set(["GET http://model.test:8000/v1/models", "POST http://model.test:8000/v1/chat/completions"]),
  );
});

test("and through a tunnel of HTTPS_PROXY, which is kept open", async () => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(scratch(), name));
  const made = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key, "-out", cert];
  execFileSync(
    "openssl",
    ["req", "-x509", ...made, "-subj", "/CN=model.test", "-addext", "subjectAltName=DNS:model.test"],
    { stdio: "ignore" },
  );
  const secure = createSecureServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    relayTo(portOf(await simulatedServer())),
  );
  const asked = await proxyTo(await listening(secure));
  const flags = ["--endpoint", "https://model.test/v1", "--model", "scripted", "--frame-size", "32x24"];
  expect((await runCli(["doctor", ...flags], { env: { NODE_EXTRA_CA_CERTS: cert } })).code).toBe(0);
  expect(new Set(asked)).toEqual(new Set(["CONNECT model.test:443"]));
  expect(asked.length).toBeLessThan(5);
});

test("a proxy's refusal is not taken for a bad key", async () => {
  await proxyTo(0, { refuses: true });
  const [{ faults }] = (await diagnose("https://model.test/v1")).endpoints;
  expect(faults).toEqual([
    { reason: "UNREACHABLE", message: expect.stringContaining("HTTPS_PROXY answered HTTP 403") },
  ]);
});

test("the client, webhooks and S3 go through it, and the list of hosts judges the final target", async () => {
  const routes = {
    "GET /v1/models": { body: { models: [] } },
    "POST /hook": {},
    "PUT /bucket/team/frames/a": {},
    "GET /bucket/team/frames/a": { body: "jpeg" },
  };
  const asked = await proxyTo(portOf(await serve({ routes })));
  const { api, close } = connectApi("http://server.test:7400");
  expect(await api.listModels({})).toEqual({ models: [] });
  await close();

  const rules = {
    readSecret: () => btoa("k".repeat(32)),
    requireHost: hostRule(() => [parseHostPattern("http://hook.test")], "HOSTS"),
  };
  expect(
    await post(receiverOf(rules, "team", { url: "http://hook.test/hook" }), { id: "1", body: "{}" }, 60_000, never),
  ).toEqual({ status: 200 });
  expect(() => receiverOf(rules, "team", { url: "http://other.test/hook" })).toThrow("has not listed");

  for (const name of ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION"]) vi.stubEnv(name, "test");
  const blobs = s3Blobs({ bucket: "bucket", prefix: "", endpoint: "http://s3.test" });
  expect(String(await blobs.get("team/frames/a"))).toBe("jpeg");
  await blobs.put("team/frames/a", Buffer.from("1"));
  expect(asked.map((line) => line.split("?")[0])).toEqual([
    "GET http://server.test:7400/v1/models",
    "POST http://hook.test/hook",
    "GET http://s3.test/bucket/team/frames/a",
    "PUT http://s3.test/bucket/team/frames/a",
  ]);
});

test.each([
  ["http://gpu-1:8000", false],
  ["http://vllm.cluster.local", false],
  ["http://10.1.2.3:8000", false],
  ["http://localhost:8000", false],
  ["http://127.0.0.1:7400", false],
  ["http://11.1.2.3:8000", true],
  ["https://gpu-10", true],
])("under NO_PROXY, %s is proxied: %s", async (url, isProxied) => {
  await proxyTo(0);
  vi.stubEnv("NO_PROXY", "gpu-1, .cluster.local,10.0.0.0/8");
  expect(proxyFor(new URL(url)) !== undefined).toBe(isProxied);
});
