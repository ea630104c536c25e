import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { AWKWARD_NAME, evaluateWeights, untilWaitingFor, writeLaunchers } from "../support/launchers.ts";
import { ended, startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { startKubeApiserver } from "../support/stand-ins/kube-apiserver.ts";
import { startModelServer } from "../support/stand-ins/model-server.ts";
import { until } from "../support/until.ts";

const K8S = join(PACKAGE_ROOT, "k8s");
const SERVERS = "--namespace=framegauge-servers";
let kube;
let model;
let platform;
let api;

beforeAll(async () => {
  [kube, model] = await Promise.all([startKubeApiserver(), startModelServer()]);
  await kube.kubectl(["apply", `--filename=${K8S}/base/namespace.yaml`, "--namespace=framegauge"]);
  await kube.kubectl(["apply", `--filename=${K8S}/launched-servers.yaml`]);
  // A cluster's controllers would make this one.
  await kube.kubectl(["create", "serviceaccount", "default", SERVERS]);
  const tokenFile = join(scratch(), "token");
  writeFileSync(tokenFile, await kube.kubectl(["create", "token", "framegauge", "--namespace=framegauge"]));

  const pods = {
    ...parse(readFileSync(join(K8S, "components/pod-launcher/launchers.yaml"), "utf8")).launchers.pods,
    apiServer: JSON.parse(readFileSync(kube.kubeconfig, "utf8")).clusters[0].cluster.server,
    caFile: join(dirname(kube.kubeconfig), "apiserver.crt"),
    tokenFile,
    port: Number(new URL(model.url).port),
    pollSeconds: 0.2,
  };
  const misspelt = { ...pods, pod: { spec: { ...pods.pod.spec, nodeSelecter: {} } } };
  const file = writeLaunchers({ pods, misspelt, elsewhere: { ...pods, namespace: "framegauge", requestSeconds: 5 } });
  platform = await startEmbedded({ environment: { FRAMEGAUGE_LAUNCHERS_FILE: file } });
  ({ api } = platform);
  const { path, videos } = await makeNumberedDataset({ clips: 3, questions: 1 });
  await api.createDataset({ path, videos });
});
afterAll(async () => {
  await platform?.stop();
  await Promise.all([kube?.stop(), model?.close()]);
});

const listPods = async () => JSON.parse(await kube.kubectl(["get", "pods", SERVERS, "--output=json"])).items;
const noPodIsLeft = () => until(async () => (await listPods()).length === 0);

/** No kubelet runs, so the test plays its part through `setStatus`. */
async function launch(path = "/checkpoints/a") {
  const evaluation = await evaluateWeights(api, { launcher: "pods", path });
  await untilWaitingFor(api, evaluation, "to be scheduled");
  const [pod] = await listPods();
  const patch = ["patch", "pod", pod.metadata.name, SERVERS, "--subresource=status"];
  return { evaluation, pod, setStatus: (status) => kube.kubectl([...patch, `--patch=${JSON.stringify({ status })}`]) };
}

test("a pod from the example's template serves the weights, and is deleted afterwards", async () => {
  const { evaluation, pod, setStatus } = await launch(`/checkpoints/${AWKWARD_NAME}`);
  expect(pod.spec).toMatchObject({ restartPolicy: "Never", automountServiceAccountToken: false });
  expect(pod.spec.containers[0].args.slice(0, 2)).toEqual([
    `/checkpoints/-x "a b" 'c' $$(touch pwned) $$& {name}`,
    `--served-model-name=${pod.metadata.name}`,
  ]);
  await setStatus({
    conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message: "no GPU" }],
  });
  await untilWaitingFor(api, evaluation, "(Unschedulable: no GPU)");

  model.model = pod.metadata.name;
  await setStatus({ phase: "Running", podIP: "127.0.0.1" });
  expect(await ended(api, evaluation)).toMatchObject({ state: "completed", outcomes: { failed: 0 } });
  await noPodIsLeft();
});

test("a container that ends fails the launch with its cause", async () => {
  const { evaluation, setStatus } = await launch();
  const state = { terminated: { exitCode: 137, reason: "OOMKilled" } };
  await setStatus({ phase: "Failed", containerStatuses: [{ name: "vllm", state }] });
  const { failure } = await ended(api, evaluation);
  expect(failure).toEqual({ reason: "LAUNCH_FAILED", message: expect.stringContaining("exit code 137, OOMKilled") });
  await noPodIsLeft();
});

test("a cancellation deletes a pod that is pending", async () => {
  const { evaluation } = await launch();
  await api.cancelEvaluation({ id: evaluation.id });
  await noPodIsLeft();
});

test.each([
  ["misspelt", "nodeSelecter"],
  ["elsewhere", "HTTP 403"],
])("the API server's refusal of the launcher %s is shown", async (launcher, words) => {
  const { failure } = await ended(api, await evaluateWeights(api, { launcher, path: "/checkpoints/a" }));
  expect(failure).toEqual({ reason: "LAUNCH_FAILED", message: expect.stringContaining(words) });
});

test("the component gives the file and a token to the gateway alone", async () => {
  const overlay = scratch();
  const [base, component] = ["overlays/shared-volume", "components/pod-launcher"].map((path) =>
    relative(overlay, join(K8S, path)),
  );
  writeFileSync(
    join(overlay, "kustomization.yaml"),
    JSON.stringify({ namespace: "framegauge", resources: [base], components: [component] }),
  );
  const objects = parseAllDocuments(await kube.kubectl(["kustomize", overlay])).map((document) => document.toJS());
  await kube.kubectl(
    ["apply", "--server-side", "--dry-run=server", "--warnings-as-errors", "--filename=-"],
    ...objects,
  );

  const withToken = objects.filter(({ spec }) => spec?.template?.spec.automountServiceAccountToken);
  expect(withToken.map(({ metadata }) => metadata.name)).toEqual(["framegauge-inference-gateway"]);
  const { name } = objects.find(({ data }) => data?.["launchers.yaml"]).metadata;
  expect(withToken[0].spec.template.spec.volumes).toContainEqual({ name: "launchers", configMap: { name } });
});
