// No connection is opened here: the URLs are only judged.
import { expect, test } from "vitest";
import { parseHostPattern } from "../../../core/base/network/host-pattern.ts";
import { resolveServing } from "../../../core/evaluation/serving/serving.ts";
import { readConfig } from "../../../platform/config/config.ts";
import { hostsListedIn, secretsListedIn } from "../../../platform/config/grants.ts";
import { environmentSecrets } from "../../../services/inference-gateway/servers/secrets.ts";

test.each([
  [
    "https://api.example.com",
    [
      "https://api.example.com/v1",
      "https://API.example.com:443",
      "https://api%2Eexample。com",
      "https://api.example.com\\@b.test",
    ],
    [
      "http://api.example.com",
      "https://api.example.com:8443",
      "https://api.example.com.",
      "https://api.example.com.b.test",
      "https://api.example.com@b.test",
      "https://b.test#@api.example.com",
      "https://b.test\\.api.example.com",
      "https://x.api.example.com",
      "https://аpi.example.com",
    ],
  ],
  ["HTTP://GPU-1:80/", ["http://gpu-1"], ["http://gpu-1:8000", "http://gpu-10"]],
  ["https://bücher.test", ["https://xn--bcher-kva.test"], ["https://bucher.test"]],
  ["http://*.gpus.test:*", ["http://a.gpus.test", "http://a.b.gpus.test:1"], ["http://gpus.test", "http://egpus.test"]],
  ["https://*", ["https://a.test"], ["http://a.test", "https://a.test:444"]],
  [
    "http://192.0.2.0/28:8000",
    ["http://192.0.2.15:8000", "http://0xc0000201:8000", "http://3221225985:8000"],
    [
      "http://192.0.2.16:8000",
      "http://192.0.2.020:8000",
      "http://192.0.2.1.b.test:8000",
      "http://[::ffff:192.0.2.1]:8000",
    ],
  ],
  ["http://[2001:db8::]/64:*", ["http://[2001:DB8:0::1]:1"], ["http://[2001:db8:0:1::1]", "http://192.0.2.1"]],
  ["*", ["http://a.test:1"], []],
])("%s", (pattern, allowed, refused) => {
  const matches = parseHostPattern(pattern);
  expect([...allowed, ...refused].filter((url) => matches(new URL(url)))).toEqual(allowed);
});

test.each([
  "gpu-1:8000",
  "red:gpu-1",
  "https://a.test/v1",
  "https://user@a.test",
  "ftp://a.test",
  "http://a*.test",
  "http://*.*.test",
  "http://a.test:65536",
  "http://192.0.2.0/33",
  "http://a.test/8",
])("the entry %s stops the start", (entry) => {
  for (const variables of [{ FRAMEGAUGE_ENDPOINT_HOSTS: entry }, { FRAMEGAUGE_SECRETS: `red:KEY@${entry}` }]) {
    const problems = [expect.objectContaining({ message: expect.stringContaining("must name a host") })];
    expect(() => readConfig(variables)).toThrow(expect.objectContaining({ problems }));
  }
});

test.each([
  [undefined, true, ["default a", "default b"]],
  [undefined, false, []],
  ["https://a.test", true, ["default a"]],
  ["red:https://a.test, *:https://b.test", false, ["default b", "red a", "red b"]],
  ["red:*", true, ["red a", "red b"]],
])("with the hosts %s, on a server that is private: %s", (FRAMEGAUGE_ENDPOINT_HOSTS, isPrivate, allowed) => {
  const requireHost = hostsListedIn(readConfig({ FRAMEGAUGE_ENDPOINT_HOSTS }), "ENDPOINT_HOSTS", isPrivate);
  for (const pair of ["default a", "default b", "red a", "red b"]) {
    const [team, name] = pair.split(" ");
    const call = () => requireHost(team, new URL(`https://${name}.test/v1`));
    if (allowed.includes(pair)) expect(call).not.toThrow();
    else expect(call).toThrow(`has not listed ${team}:https://${name}.test in FRAMEGAUGE_ENDPOINT_HOSTS`);
  }
});

test("a secret goes only to its hosts, and so does the default key once it is listed", () => {
  const credentials = (FRAMEGAUGE_SECRETS, team, hosts, serving = {}) =>
    environmentSecrets(
      { KEY: "own", FRAMEGAUGE_MODEL_API_KEY: "usual" },
      secretsListedIn(readConfig({ FRAMEGAUGE_SECRETS })),
    )(team, resolveServing({ endpoints: [...hosts].map((name) => `https://${name}.test/v1`), ...serving }, "m"));
  const bound = "red:KEY@https://a.test,red:KEY@https://b.test";
  expect(credentials(bound, "red", "ab", { apiKeyEnv: "KEY" }).apiKey).toBe("own");
  expect(() => credentials(bound, "red", "ac", { apiKeyEnv: "KEY" })).toThrow("only with other hosts");
  expect(() => credentials(bound, "red", "c", { headerEnvs: { "x-a": "KEY" } })).toThrow("only with other hosts");
  expect(() => credentials(bound, "blue", "a", { apiKeyEnv: "KEY" })).toThrow("has not listed blue:KEY");

  const usual = "FRAMEGAUGE_MODEL_API_KEY@https://a.test";
  expect(credentials(undefined, "default", "c").apiKey).toBe("usual");
  expect(credentials(usual, "default", "a").apiKey).toBe("usual");
  expect(credentials(usual, "default", "c").apiKey).toBeUndefined();
});
