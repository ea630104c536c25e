import { generateKeyPairSync, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Child, freePort } from "../../../scripts/cluster/child.ts";
import { outputOf, releaseTool } from "../release-tools.ts";
import { scratch } from "../scratch.ts";

/**
 * A real kube-apiserver on etcd, both on loopback. It has no controllers and no nodes, so it checks and stores objects
 * but runs nothing. `kubeconfig` is the path of an administrator's, and `kubectl(args, ...objects)` uses it.
 */
export async function startKubeApiserver() {
  const folder = scratch();
  const file = (name, content) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const program = (name, flags, isReady) =>
    new Child({
      name,
      command: [releaseTool(name), ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)],
      environment: { PATH: process.env.PATH },
      log: join(folder, `${name}.log`),
      stopSignal: "SIGKILL",
      isReady,
    });

  const [clients, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const etcdFlags = {
    "data-dir": join(folder, "etcd"),
    "listen-client-urls": clients,
    "advertise-client-urls": clients,
    "listen-peer-urls": peers,
    "initial-advertise-peer-urls": peers,
    "initial-cluster": `default=${peers}`,
  };
  const etcd = program("etcd", etcdFlags, async () => (await fetch(`${clients}/health`)).ok);

  const port = await freePort();
  const token = randomUUID();
  const cluster = { server: `https://127.0.0.1:${port}`, "certificate-authority": join(folder, "apiserver.crt") };
  const kubeconfig = file(
    "kubeconfig",
    JSON.stringify({
      "current-context": "test",
      contexts: [{ name: "test", context: { cluster: "test", user: "admin" } }],
      clusters: [{ name: "test", cluster }],
      users: [{ name: "admin", user: { token } }],
    }),
  );
  const kubectl = (args, ...items) =>
    outputOf(releaseTool("kubectl"), [`--kubeconfig=${kubeconfig}`, `--cache-dir=${join(folder, "cache")}`, ...args], {
      input: JSON.stringify({ apiVersion: "v1", kind: "List", items }),
    });

  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const key = file("accounts.key", privateKey.export({ type: "pkcs8", format: "pem" }));
  const apiserverFlags = {
    "etcd-servers": clients,
    "bind-address": "127.0.0.1",
    "secure-port": port,
    // It may advertise loopback only if it need not publish that as the address of the `kubernetes` Service.
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "cert-dir": folder,
    "token-auth-file": file("tokens.csv", `${token},admin,admin,system:masters\n`),
    "authorization-mode": "RBAC",
    "service-account-issuer": cluster.server,
    "service-account-key-file": key,
    "service-account-signing-key-file": key,
    "service-cluster-ip-range": "10.96.0.0/16",
  };
  const apiserver = program("kube-apiserver", apiserverFlags, async () => {
    return (await kubectl(["get", "--raw=/readyz"])) === "ok";
  });

  await etcd.start();
  await apiserver.start();
  return { kubeconfig, kubectl, stop: () => Promise.all([apiserver.stop(), etcd.stop()]) };
}
