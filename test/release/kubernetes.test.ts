import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { VERSION } from "../../platform/base/version.ts";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { startEmbedded } from "../support/platform.ts";
import { readYaml, startPrometheus } from "../support/prometheus.ts";
import { releaseTool } from "../support/release-tools.ts";
import { startKubeApiserver } from "../support/stand-ins/kube-apiserver.ts";
import { expectClusterSettings, SECRETS, SERVICES, unreadVariables } from "./settings.ts";

const K8S = join(PACKAGE_ROOT, "k8s");
const COMPONENT = "app.kubernetes.io/component";
let kube;

beforeAll(async () => {
  kube = await startKubeApiserver();
  const accounts = (await render("monitoring")).filter(({ kind }) => /^(Namespace|ServiceAccount)$/.test(kind));
  // A cluster's controllers would make this one.
  const fallback = { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "default", namespace: "framegauge" } };
  await kube.kubectl(["apply", "--filename=-"], ...accounts, fallback);
});
afterAll(() => kube?.stop());

async function render(overlay) {
  const documents = parseAllDocuments(await kube.kubectl(["kustomize", join(K8S, "overlays", overlay)]));
  return documents.map((document) => document.toJS());
}

const dryRun = (...objects) =>
  kube.kubectl(["apply", "--server-side", "--dry-run=server", "--warnings-as-errors", "--filename=-"], ...objects);

/** Pod Security judges pods; of a Deployment it only warns. */
function podOf({ metadata: { name, namespace }, spec: { template } }) {
  return structuredClone({
    apiVersion: "v1",
    kind: "Pod",
    ...template,
    metadata: { ...template.metadata, name, namespace },
  });
}

describe.each(readdirSync(join(K8S, "overlays")))("the overlay %s", (overlay) => {
  let objects;
  const all = (wanted) => objects.filter(({ kind }) => kind === wanted);
  const one = (kind, name) => all(kind).find(({ metadata }) => metadata.name === name);
  beforeAll(async () => {
    objects = await render(overlay);
  });

  test("passes a server-side dry run, and so do its pods at the restricted level", async () => {
    const checked = [...objects, ...all("Deployment").map(podOf)];
    expect((await dryRun(...checked)).match(/\(server dry run\)/g)).toHaveLength(checked.length);
  });

  test("holds every ConfigMap that a pod mounts", () => {
    const volumes = all("Deployment").flatMap(({ spec }) => spec.template.spec.volumes ?? []);
    expect(volumes.filter(({ configMap }) => configMap && !one("ConfigMap", configMap.name))).toEqual([]);
  });

  test("sets only variables that the product reads", () => {
    expect(unreadVariables(JSON.stringify(objects))).toEqual([]);
  });

  test.each(SERVICES)("gives %s settings that it accepts, and time to drain", (service) => {
    const { metadata, spec } = one("Deployment", `framegauge-${service}`).spec.template;
    const [container] = spec.containers;
    const { data } = one("ConfigMap", container.envFrom[0].configMapRef.name);
    const environment = { ...data, ...SECRETS, FRAMEGAUGE_DATABASE_URL: "postgres://postgres/framegauge" };
    const config = expectClusterSettings(environment, (name) => one("Service", `framegauge-${name}`).metadata.name);

    expect(container.image).toBe(`framegauge:${VERSION}`);
    expect(metadata.labels[COMPONENT]).toBe(service);
    expect(spec.enableServiceLinks).toBe(false);
    const stopSeconds = container.lifecycle.preStop.sleep.seconds + config.DRAIN_SECONDS / 1000;
    expect(spec.terminationGracePeriodSeconds).toBeGreaterThan(stopSeconds);
    for (const { httpGet } of [container.startupProbe, container.livenessProbe, container.readinessProbe]) {
      expect(httpGet.scheme ?? "HTTP").toBe(config.TLS_CERT_FILE ? "HTTPS" : "HTTP");
    }
    const mounted = (path) => container.volumeMounts.some(({ mountPath }) => path.startsWith(`${mountPath}/`));
    expect(Object.values(data).filter((value) => value.startsWith("/") && !mounted(value))).toEqual([]);
  });

  test.each(SERVICES)("points the Service, the budget and the autoscaler of %s at its own pods", (service) => {
    const name = `framegauge-${service}`;
    const { metadata, spec } = one("Deployment", name).spec.template;
    expect(one("Service", name).spec.selector).toEqual(metadata.labels);
    for (const { targetPort, port } of one("Service", name).spec.ports) {
      expect(spec.containers[0].ports).toContainEqual({ name: targetPort, containerPort: port });
    }
    expect(one("PodDisruptionBudget", name).spec.selector.matchLabels).toEqual(metadata.labels);
    expect(one("HorizontalPodAutoscaler", name).spec.scaleTargetRef.name).toBe(name);
  });
});

describe("the dry run rejects", () => {
  const deployment = async () => (await render("shared-volume")).find(({ kind }) => kind === "Deployment");

  test("a misspelt field", async () => {
    const misspelt = JSON.parse(JSON.stringify(await deployment()).replace("readinessProbe", "readynessProbe"));
    await expect(dryRun(misspelt)).rejects.toThrow(/readynessProbe/);
  });

  test("a pod that keeps its capabilities", async () => {
    const pod = podOf(await deployment());
    delete pod.spec.containers[0].securityContext.capabilities;
    await expect(dryRun(pod)).rejects.toThrow(/forbidden: violates PodSecurity "restricted/);
  });
});

test("Prometheus scrapes each pod once, with the token and the pod's scheme", async () => {
  // Nothing runs pods here, so each is given the address of a platform in this process.
  const platform = await startEmbedded({ environment: SECRETS });
  onTestFinished(() => platform.stop());
  const { host, hostname, port } = new URL(platform.url);
  for (const [overlay, name] of [
    ["shared-volume", "framegauge-api"],
    ["s3-tls", "framegauge-scorer"],
    ["vllm", "vllm"],
  ]) {
    const pod = podOf(
      (await render(overlay)).find(({ kind, metadata }) => kind === "Deployment" && metadata.name === name),
    );
    for (const declared of pod.spec.containers[0].ports) declared.containerPort = Number(port);
    await kube.kubectl(["create", "--filename=-"], pod);
    const patch = JSON.stringify({ status: { podIP: hostname } });
    await kube.kubectl(["patch", "pod", name, "--namespace=framegauge", "--subresource=status", `--patch=${patch}`]);
  }

  const [job] = readYaml(join(K8S, "components/monitoring/prometheus-config.yaml")).scrape_configs;
  job.kubernetes_sd_configs[0].kubeconfig_file = kube.kubeconfig;
  const token = SECRETS.FRAMEGAUGE_METRICS_TOKEN;
  const prometheus = await startPrometheus(job, { token, program: releaseTool("prometheus") });
  onTestFinished(() => prometheus.stop());

  async function targets() {
    const data = await prometheus.get("targets");
    return data.activeTargets.toSorted((one, other) => one.scrapeUrl.localeCompare(other.scrapeUrl));
  }
  await expect.poll(targets, { timeout: 120_000, interval: 500 }).toMatchObject([
    { labels: { pod: "framegauge-api", component: "api" }, scrapeUrl: `http://${host}/metrics`, health: "up" },
    { labels: { pod: "framegauge-scorer", component: "scorer" }, scrapeUrl: `https://${host}/metrics` },
  ]);
});
