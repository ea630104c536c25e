import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { request } from "undici";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checkTeamName } from "../../../../core/base/names.ts";
import { startPlatform } from "../../../../server/platform.ts";
import { runCli } from "../../../support/cli.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ffmpegIn } from "../../../support/data/videos.ts";
import { startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { startModelServer } from "../../../support/stand-ins/model-server.ts";
import { adminKeyOf, bootstrapKeys, clientsOf, outcomeOf, PROTOCOLS } from "../../../support/teams.ts";

let files;
beforeAll(async () => {
  files = await makeNumberedDataset({ clips: 3, questions: 1 });
});

describe("a server with keys", () => {
  const root = scratch();
  let platform;
  let clients;
  let admin;

  beforeAll(async () => {
    cpSync(join(files.videos, ".."), join(root, "red"), { recursive: true });
    symlinkSync(join(root, "red"), join(root, "mounted"));
    const environment = {
      FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("red"),
      FRAMEGAUGE_DATASET_ROOTS: `red:${root}/mounted,blue:${root}/red-not`,
    };
    platform = await startEmbedded({ environment });
    clients = clientsOf(platform);
    admin = clients.connect(adminKeyOf("red"));
  });
  afterAll(() => clients.close().then(platform.stop));

  const own = { path: join(root, "mounted/numbered.jsonl"), videos: join(root, "red/videos") };

  test("shows a secret once, and stores none", async () => {
    const { secret, ...key } = await admin.createKey({ role: "write", name: "ci" }, { idempotencyKey: "once" });
    expect(secret).toMatch(/^fg_[0-9a-f]{64}$/);
    expect(await admin.createKey({ role: "write", name: "ci" }, { idempotencyKey: "once" })).toEqual(key);
    expect((await admin.listKeys({})).keys).toEqual([key, expect.objectContaining({ name: "bootstrap" })]);

    const stored = readdirSync(platform.dataDir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name)));
    const holds = (text) => stored.some((bytes) => bytes.includes(text));
    expect([key.id, secret, adminKeyOf("red")].map(holds)).toEqual([true, false, false]);
  });

  test.each(PROTOCOLS)("a revocation ends the key's calls and its open watch on %s", async (protocol) => {
    const server = await startModelServer({ answer: () => undefined });
    const { id } = await startEvaluation(admin, { dataset: (await admin.createDataset(own)).id, server });
    const key = await admin.createKey({ role: "read" });
    const reader = clients.connect(key.secret, protocol);
    const watch = reader.watchEvaluation({ id });
    expect((await watch.next()).value).toMatchObject({ id, state: "running" });

    const revoked = await admin.revokeKey({ id: key.id });
    expect(await outcomeOf(watch)).toMatchObject({ code: "unauthenticated", reason: "KEY_REVOKED" });
    expect(await outcomeOf(reader.getEvaluation({ id }))).toMatchObject({ reason: "KEY_REVOKED" });
    expect(await admin.revokeKey({ id: key.id })).toEqual(revoked);
    await admin.cancelEvaluation({ id });
    await server.close();
  });

  test("answers a key under any host name", async () => {
    const headers = { host: "framegauge.example", authorization: `Bearer ${adminKeyOf("red")}` };
    expect((await request(`${platform.url}/v1/models`, { headers })).statusCode).toBe(200);
  });

  test("refuses a path outside the team's roots in the same words, whether or not it exists", async () => {
    cpSync(join(root, "red"), join(root, "red-not"), { recursive: true });
    symlinkSync(files.path, join(root, "red/link-to-a-file"));
    symlinkSync(join(root, "nothing"), join(root, "red/link-to-nothing"));
    const paths = [
      files.path,
      `${root}/nothing`,
      `${root}/red-not/numbered.jsonl`,
      `${root}/red/../red-not/numbered.jsonl`,
      `${root}/red/link-to-a-file`,
      `${root}/red/link-to-nothing`,
    ];
    const words = (kind) => `there is no such ${kind} within the folders that FRAMEGAUGE_DATASET_ROOTS gives this team`;
    for (const path of paths) {
      expect((await admin.checkDataset({ path, videos: files.videos })).problems).toEqual([
        { file: path, message: words("file") },
        { file: files.videos, message: words("folder") },
      ]);
    }
  });

  test("follows the link of a video or a frame only within the roots", async () => {
    const videos = join(root, "red/linked");
    await ffmpegIn(root, "-i red/videos/v0.mp4 -frames:v 1 outside.png");
    const links = {
      "inside.mp4": join(own.videos, "v0.mp4"),
      "outside.mp4": join(files.videos, "v0.mp4"),
      "dangling.mp4": join(root, "nothing"),
      "outside/1.png": join(root, "outside.png"),
      "dangling/1.png": join(root, "nothing"),
      folder: files.videos,
    };
    for (const [name, target] of Object.entries(links)) {
      mkdirSync(join(videos, name, ".."), { recursive: true });
      symlinkSync(target, join(videos, name));
    }
    const names = ["inside.mp4", "outside.mp4", "dangling.mp4", "folder/v0.mp4", "outside", "dangling"];
    const path = join(videos, "links.json");
    writeFileSync(path, JSON.stringify(names.map((video) => ({ ...files.rows[0], id: video, video }))));
    const { problems } = await admin.checkDataset({ path, videos });
    const roots = "is not within the folders that FRAMEGAUGE_DATASET_ROOTS gives this team.";
    expect(problems.map(({ message }) => message)).toEqual([
      ...names.slice(1, 4).map((name) => `video "${name}": The video ${roots}`),
      ...names.slice(4).map((name) => `video "${name}": The frame "1.png" ${roots}`),
    ]);
  });

  test("the CLI sends FRAMEGAUGE_API_KEY", async () => {
    const list = (env) => runCli(["list", "--server", platform.url], { env });
    const [without, keyed] = await Promise.all([list({}), list({ FRAMEGAUGE_API_KEY: `${adminKeyOf("red")}\r\n` })]);
    expect(without).toMatchObject({ code: 2, stderr: expect.stringContaining("FRAMEGAUGE_API_KEY") });
    expect(keyed.code).toBe(0);
  });
});

describe("one data folder, from no key to none that works", () => {
  const dataDir = scratch();
  const keys = (...args) => runCli(["keys", ...args, "--data-dir", dataDir]);

  test("without a key it serves this machine alone", async () => {
    const platform = await startEmbedded({ dataDir });
    const status = async (headers) => (await request(`${platform.url}/v1/models`, { headers })).statusCode;
    const sites = [{}, { origin: "https://elsewhere.example" }, { host: "rebound.example" }];
    expect(await Promise.all(sites.map(status))).toEqual([200, 403, 403]);
    await platform.stop();

    const environment = { FRAMEGAUGE_METRICS_TOKEN: adminKeyOf("metrics") };
    await expect(startPlatform({ dataDir, host: "0.0.0.0", environment })).rejects.toMatchObject({
      reason: "KEYS_REQUIRED",
    });
  });

  test.each(["hunter2", "password1".repeat(5), `${"a".repeat(40)}b`])(
    "the bootstrap key %s is refused",
    async (key) => {
      const refusal = await outcomeOf(
        startPlatform({ dataDir, environment: { FRAMEGAUGE_BOOTSTRAP_KEYS: `red:${key}` } }),
      );
      expect(JSON.stringify(refusal)).toContain("holds a weak key");
      expect(JSON.stringify(refusal)).not.toContain(key);
    },
  );

  test("a revoked bootstrap key stays revoked, and the server stays closed", async () => {
    const environment = { FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("red") };
    for (const restarted of [false, true]) {
      const platform = await startEmbedded({ dataDir, environment });
      const clients = clientsOf(platform);
      const admin = clients.connect(adminKeyOf("red"));
      if (!restarted) await admin.revokeKey({ id: (await admin.listKeys({})).keys[0].id });
      expect(await outcomeOf(admin.listModels({}))).toMatchObject({ reason: "KEY_REVOKED" });
      expect(await outcomeOf(platform.api.listModels({}))).toMatchObject({ reason: "KEY_MISSING" });
      await clients.close().then(platform.stop);
    }
  });

  test("the operator creates, lists and revokes keys", async () => {
    const created = await keys("create", "--team", "blue", "--role", "write", "--name", "ci");
    expect(created.stdout).toMatch(/^fg_\w+\n$/);
    const id = /key-\w+/.exec(created.stderr)[0];
    const platform = await startEmbedded({ dataDir });
    const clients = clientsOf(platform);
    expect(await clients.connect(created.stdout.trim()).createModel({ name: "m" })).toMatchObject({ name: "m" });
    await clients.close().then(platform.stop);

    expect((await keys("revoke", id)).code).toBe(0);
    expect(JSON.parse((await keys("list", "--json")).stdout).keys).toMatchObject([
      { id, team: "blue", role: "write", name: "ci", revokeTime: expect.any(String) },
      { team: "red" },
    ]);
  });

  test("a user's own command still works on it, and nobody else can use that command's port", async () => {
    const platform = await startPlatform({ dataDir, environment: {}, personal: { worksOn: () => false } });
    const clients = clientsOf(platform);
    for (const protocol of PROTOCOLS) {
      const stranger = clients.connect(undefined, protocol);
      expect(await outcomeOf(stranger.listModels({}))).toMatchObject({ code: "unauthenticated" });
    }
    expect((await request(`${platform.url}/metrics`)).statusCode).toBe(401);
    await clients.close().then(platform.stop);

    const flags = ["--dataset", files.path, "--videos", files.videos, "--positions", 3, "--data-dir", dataDir];
    const { code, stdout } = await runCli(["run", "--dry-run", ...flags], { env: { FRAMEGAUGE_API_KEY: "other" } });
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("3 items") });
  });
});

test("a team's name is always one folder of the blob store", () => {
  for (const name of ["", ".", "..", ".ready", "a/b", "a\\b", "Red", "a b", "é", "red\n", "a".repeat(64)]) {
    expect(() => checkTeamName(name), name).toThrow("name of a team");
  }
  expect(checkTeamName("vision_2-b")).toBe("vision_2-b");
});
