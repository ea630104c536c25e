import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { budgetDashboard } from "../../../deploy/grafana/source/budget.ts";
import { driftDashboard } from "../../../deploy/grafana/source/drift.ts";
import { healthDashboard } from "../../../deploy/grafana/source/health.ts";
import { PACKAGE_ROOT } from "../../../protos/schema.ts";
import { committedDashboards, filesIn, promtool, RULE_FILES, readYaml } from "../../support/prometheus.ts";

const RULE_TESTS = filesIn("deploy/prometheus/tests");
const CONFIGS = ["deploy/prometheus/prometheus.yaml", "k8s/components/monitoring/prometheus-config.yaml"];
const alerts = RULE_FILES.flatMap((path) => readYaml(path).groups)
  .flatMap(({ rules }) => rules)
  .filter(({ alert }) => alert);

test("promtool accepts the rules and compose's configuration, and the rules pass their tests", async () => {
  expect(await promtool(["check", "rules", "--lint-fatal", ...RULE_FILES])).toContain("SUCCESS");
  // Debian builds it without Kubernetes discovery, so the release tests check the other.
  expect(await promtool(["check", "config", "--syntax-only", CONFIGS[0]])).toContain("SUCCESS");
  expect(await promtool(["test", "rules", ...RULE_TESTS])).toContain("SUCCESS");
});

test.each(alerts)("$alert has a runbook, and a test in which it fires", ({ alert, annotations }) => {
  expect(annotations.runbook).toBe(`docs/operations.md#${alert.toLowerCase()}`);
  expect(readFileSync(join(PACKAGE_ROOT, "docs/operations.md"), "utf8")).toContain(`\n### ${alert}\n`);
  const cases = RULE_TESTS.flatMap((path) => readYaml(path).tests).flatMap((one) => one.alert_rule_test ?? []);
  expect(cases.filter(({ exp_alerts }) => exp_alerts?.length).map(({ alertname }) => alertname)).toContain(alert);
});

test("the committed dashboards are what `make dashboards` writes", () => {
  expect(committedDashboards()).toEqual(
    JSON.parse(JSON.stringify([budgetDashboard(), driftDashboard(), healthDashboard()])),
  );
});

test.each([
  ["prometheus", "rules"],
  ["grafana", "dashboards"],
])("kustomize hands on every file of deploy/%s/%s", (program, folder) => {
  const root = join(PACKAGE_ROOT, "deploy", program);
  const listed = readYaml(join(root, "kustomization.yaml")).configMapGenerator.flatMap(({ files }) => files);
  const present = filesIn(`deploy/${program}/${folder}`).map((path) => relative(root, path));
  expect(listed).toEqual(expect.arrayContaining(present));
});

test.each(CONFIGS)("Grafana knows the scrape interval of %s", (config) => {
  const [{ jsonData }] = readYaml(filesIn("deploy/grafana/provisioning/datasources")[0]).datasources;
  expect(jsonData.timeInterval).toBe(readYaml(join(PACKAGE_ROOT, config)).global.scrape_interval);
});
