import { readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { isIPv6 } from "node:net";
import { text } from "node:stream/consumers";
import type { DefinitionOf } from "../definitions.ts";
import { fill, type Launcher, type Order, type Status } from "../launcher.ts";

/** The fields in which the kubelet expands `$(VARIABLE)`, and reads `$$` as `$`. */
const EXPANDED_FIELDS = new Set(["command", "args", "value", "subPathExpr"]);

interface Cause {
  reason?: string;
  message?: string;
}

interface PodStatus extends Cause {
  phase?: string;
  podIP?: string;
  conditions?: (Cause & { status: string })[];
  containerStatuses?: { name: string; state?: { waiting?: Cause; terminated?: Cause & { exitCode: number } } }[];
}

/** A pod from the operator's template, whose first container is the server. */
export function kubernetesLauncher(definition: DefinitionOf<"kubernetes">): Launcher {
  const { apiServer, namespace, tokenFile, caFile, port, pod } = definition;
  const server = pod.spec.containers[0].name;

  /** Undefined when there is no such pod. The token is read each time, because Kubernetes rotates it. */
  async function send(method: string, route: string, body?: object): Promise<string | undefined> {
    const options = {
      method,
      ca: caFile && (await readFile(caFile)),
      headers: {
        authorization: `Bearer ${(await readFile(tokenFile, "utf8")).trim()}`,
        "content-type": "application/json",
      },
      signal: AbortSignal.timeout(definition.requestSeconds * 1000),
    };
    const url = `${apiServer.replace(/\/+$/, "")}/api/v1/namespaces/${namespace}/pods${route}`;
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(url, options, resolve).on("error", reject).end(JSON.stringify(body));
    });
    const [status = 0, answer] = [response.statusCode, await text(response)];
    if (status < 300) return answer;
    if (status === 404 && method !== "POST") return undefined;
    const said = response.headers["content-type"] === "application/json" ? JSON.parse(answer).message : answer;
    throw new Error(`Kubernetes answered HTTP ${status}: ${said}`);
  }

  function statusOf(status: PodStatus): Status {
    const { phase, podIP, conditions = [], containerStatuses = [] } = status;
    const { waiting, terminated } = containerStatuses.find(({ name }) => name === server)?.state ?? {};
    if (terminated) return { state: "ended", detail: `exit code ${terminated.exitCode}, ${describe(terminated)}` };
    if (phase === "Failed" || phase === "Succeeded") return { state: "ended", detail: describe(status) };
    if (phase === "Running" && podIP) {
      return { state: "running", endpoint: `http://${isIPv6(podIP) ? `[${podIP}]` : podIP}:${port}/v1` };
    }
    return { state: "pending", detail: describe(waiting ?? conditions.find((one) => one.status === "False")) };
  }

  return {
    async start(order) {
      const { metadata, spec } = fillTemplate(pod, { ...order, port: String(port) }) as typeof pod;
      const labels = { ...metadata.labels, "app.kubernetes.io/managed-by": "framegauge" };
      await send("POST", "?fieldValidation=Strict", {
        apiVersion: "v1",
        kind: "Pod",
        metadata: { ...metadata, name: order.name, labels },
        // A server's crash must be visible, and a server needs no access to the cluster.
        spec: { automountServiceAccountToken: false, enableServiceLinks: false, ...spec, restartPolicy: "Never" },
      });
    },
    async status({ name }) {
      const found = await send("GET", `/${name}`);
      return found ? statusOf(JSON.parse(found).status) : { state: "ended", detail: "its pod was deleted" };
    },
    log: async ({ name }) => (await send("GET", `/${name}/log?container=${server}&tailLines=100`)) ?? "",
    stop: async ({ name }) => void (await send("DELETE", `/${name}`)),
  };
}

function describe({ reason, message }: Cause = {}): string {
  return [reason, message].filter(Boolean).join(": ");
}

function fillTemplate(template: unknown, values: Order & { port: string }, field = ""): unknown {
  if (typeof template === "string") {
    const path = EXPANDED_FIELDS.has(field) ? values.path.replaceAll("$", () => "$$") : values.path;
    return fill(template, { ...values, path });
  }
  if (Array.isArray(template)) return template.map((item) => fillTemplate(item, values, field));
  if (typeof template !== "object" || template === null) return template;
  return Object.fromEntries(Object.entries(template).map(([key, value]) => [key, fillTemplate(value, values, key)]));
}
