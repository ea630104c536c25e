import { randomBytes } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sha256 } from "../../../../core/base/digest.ts";
import { runCli } from "../../../support/cli.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ffmpegIn } from "../../../support/data/videos.ts";
import { evaluate, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { startModelServer } from "../../../support/stand-ins/model-server.ts";
import { adminKeyOf, bootstrapKeys, chunksOf, clientsOf, outcomeOf, PROTOCOLS } from "../../../support/teams.ts";

const MIB = 1 << 20;
const PATIENCE = { timeout: 60_000 };

let platform;
let server;
let clients;
let files;

/** Only the team "mounted" may read the server's disk. */
beforeAll(async () => {
  [files, server] = await Promise.all([makeNumberedDataset({ clips: 3, questions: 1 }), startModelServer()]);
  mkdirSync(join(files.videos, "my frames"));
  await ffmpegIn(join(files.videos, "my frames"), "-i ../v2.mp4 %d.png");
  files.rows[2].video = "my frames";
  writeFileSync(files.path, JSON.stringify(files.rows));
  const environment = {
    FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("mounted", "remote", "careless", "raw"),
    FRAMEGAUGE_DATASET_ROOTS: `mounted:${dirname(files.path)}`,
  };
  platform = await startEmbedded({ environment });
  clients = clientsOf(platform);
});
afterAll(() => Promise.all([clients.close().then(platform.stop), server.close()]));

/** The names of the files that the server holds for a team, finished or not. */
function stored(team) {
  const folder = join(platform.dataDir, "blobs", team, "uploads");
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
  return paths.filter((path) => path.includes("/")).map((path) => basename(path));
}

function run(team, { path, videos }, ...flags) {
  const settings = ["--positions", 3, "--frames-per-clip", 2, "--frame-size", "64x48"];
  const args = ["run", "--server", platform.url, "--dataset", path, "--videos", videos, ...settings, ...flags];
  return runCli(args, { env: { FRAMEGAUGE_API_KEY: adminKeyOf(team) } });
}

describe("run --server", () => {
  test("gives the report of the same files by path, and shares nothing with the team that has those", async () => {
    const names = { model: server.model, checkpoint: "same" };
    const mounted = clients.connect(adminKeyOf("mounted"));
    const dataset = await mounted.createDataset({ path: files.path, videos: files.videos });
    const { report } = await evaluate(mounted, { dataset: dataset.id, server, ...names });
    const asked = server.calls.splice(0).map(({ fingerprint }) => fingerprint);

    const flags = ["--endpoint", server.url, "--model", names.model, "--checkpoint", names.checkpoint, "--json"];
    const { code, stdout, stderr } = await run("remote", files, ...flags);
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({ position: report.position, outcomes: report.outcomes });
    expect(server.calls.map(({ fingerprint }) => fingerprint).sort()).toEqual(asked.sort());
    const uploaded = await clients.connect(adminKeyOf("remote")).getDataset({ id: dataset.name });
    expect(uploaded).toEqual({ ...dataset, createTime: uploaded.createTime });

    // The table, two videos, twelve frames and their listing, but not the video that no row names.
    expect(stderr).toContain("Uploading 16 files");
    expect(stored("remote")).toHaveLength(16);
    expect(stored("remote")).not.toContain(sha256(readFileSync(join(files.videos, "v2.mp4"))));
  });

  test("names broken rows and missing videos before it sends anything, and then sends only what was fixed", async () => {
    const own = { path: join(scratch(), "mine.json"), videos: scratch() };
    cpSync(files.videos, own.videos, { recursive: true });
    writeFileSync(join(own.videos, "empty.mp4"), "");
    writeFileSync(join(own.videos, "text.mp4"), "not a video");
    const [first, second] = files.rows;
    const write = (...rows) => writeFileSync(own.path, JSON.stringify(rows.map((row, id) => ({ ...row, id }))));
    const problemsOf = ({ stderr }) => stderr.split("\n").filter((line) => line.startsWith(`  ${own.path}, row`));

    write(first, { ...second, answer: "Z" }, { ...first, video: "gone.mp4" }, { ...first, video: "empty.mp4" });
    const early = await run("careless", own, "--dry-run");
    expect(early.code).toBe(2);
    expect(problemsOf(early)).toEqual(
      [/row 2, answer/, /row 3: .*missing/, /row 4: .*empty/].map((words) => expect.stringMatching(words)),
    );
    expect(stored("careless")).toEqual([]);

    write(first, second, { ...first, video: "text.mp4" }, { ...first, start: 100 });
    const late = await run("careless", own, "--dry-run");
    expect(problemsOf(late)).toEqual(
      [/row 3: .*not a video/, /row 4: .*starts at 100/].map((words) => expect.stringMatching(words)),
    );

    write(first, second, { ...first, video: "v2.mp4" });
    const fixed = await run("careless", own, "--dry-run");
    expect(fixed).toMatchObject({ code: 0, stderr: expect.stringContaining("2 files; the server has the other 2") });
  });
});

describe.each(PROTOCOLS)("an upload over %s", (protocol) => {
  const connect = (key = adminKeyOf("raw")) => clients.connect(key, protocol);
  const traces = (digest) => stored("raw").filter((name) => name.startsWith(digest));

  /** Sends half, waits until the server is writing it, and does `midway` before the rest. */
  async function* halting(content, midway) {
    const digest = sha256(content);
    yield* chunksOf(content.subarray(0, content.length / 2), digest);
    await expect.poll(() => traces(digest), PATIENCE).toHaveLength(1);
    await midway();
    yield* chunksOf(content.subarray(content.length / 2), digest);
  }

  test.each([0, 20 * MIB])("of %i bytes is stored for its team alone, once", async (bytes) => {
    const content = randomBytes(bytes);
    const [digest, other] = [sha256(content), sha256("other")];
    for (const _ of ["new", "again"]) {
      expect(await connect().uploadFile(chunksOf(content))).toEqual({ sha256: digest, bytes });
    }
    expect(traces(digest)).toEqual([digest]);
    expect(sha256(readFileSync(join(platform.dataDir, "blobs/raw/uploads", digest.slice(0, 2), digest)))).toBe(digest);
    expect(await connect().findMissingUploads({ sha256: [digest, other] })).toEqual({ sha256: [other] });
    expect(await connect(adminKeyOf("remote")).findMissingUploads({ sha256: [digest] })).toEqual({ sha256: [digest] });
  });

  test("leaves nothing when it is corrupt", async () => {
    const digest = sha256("what was promised");
    const outcome = await outcomeOf(connect().uploadFile(chunksOf(randomBytes(3 * MIB), digest)));
    expect(outcome).toMatchObject({ code: "invalid", reason: "UPLOAD_CORRUPT" });
    expect(traces(digest)).toEqual([]);
  });

  test("is written as it comes, and leaves nothing when it breaks off", async () => {
    const content = randomBytes(4 * MIB);
    const chunks = halting(content, () => Promise.reject(new Error("The disk is gone.")));
    await expect(connect().uploadFile(chunks)).rejects.toThrow("The disk is gone.");
    await expect.poll(() => traces(sha256(content)), PATIENCE).toEqual([]);
  });

  test("leaves nothing when its key is revoked on the way", async () => {
    const content = randomBytes(4 * MIB);
    const { id, secret } = await connect().createKey({ role: "write" });
    const outcome = await outcomeOf(connect(secret).uploadFile(halting(content, () => connect().revokeKey({ id }))));
    expect(outcome).toMatchObject({ reason: "KEY_REVOKED" });
    await expect.poll(() => traces(sha256(content)), PATIENCE).toEqual([]);
  });

  test("hears an early refusal, however much it has left to send", async () => {
    const content = Buffer.alloc(40 * MIB);
    expect(await outcomeOf(connect().uploadFile(chunksOf(content, "../up")))).toMatchObject({
      reason: "DIGEST_INVALID",
    });
    expect(await outcomeOf(connect("wrong").uploadFile(chunksOf(content)))).toMatchObject({ reason: "KEY_INVALID" });
  });
});

test.each([undefined, "application/json", "video/mp4"])(
  "REST takes the body as it is, with the type %s",
  async (type) => {
    const body = randomBytes(100);
    const headers = { authorization: `Bearer ${adminKeyOf("raw")}`, ...(type && { "content-type": type }) };
    const response = await fetch(`${platform.url}/v1/uploads/${sha256(body)}`, { method: "PUT", headers, body });
    expect(await response.json()).toEqual({ sha256: sha256(body), bytes: 100 });
  },
);

test("gRPC holds no chunk over 16 MiB in memory", async () => {
  const data = Buffer.alloc(17 * MIB);
  const upload = clients.connect(adminKeyOf("raw"), "gRPC").uploadFile([{ sha256: sha256(data), data }]);
  await expect(upload).rejects.toThrow("RESOURCE_EXHAUSTED");
  expect(stored("raw")).not.toContain(sha256(data));
});

test("a dataset can name only its team's uploads, and only plain names for frames", async () => {
  const api = clients.connect(adminKeyOf("raw"));
  const send = async (value) => (await api.uploadFile(chunksOf(JSON.stringify(value)))).sha256;
  const video = chunksOf(readFileSync(join(files.videos, "v0.mp4")));
  const { sha256: foreign } = await clients.connect(adminKeyOf("mounted")).uploadFile(video);
  const names = ["unlisted.mp4", "foreign.mp4", "escaping", "gappy"];
  const upload = {
    file: "mine.json",
    sha256: await send(names.map((video) => ({ ...files.rows[0], id: video, video }))),
    videos: { "foreign.mp4": foreign },
    frameFolders: { escaping: await send({ "../1.png": await send(1) }), gappy: await send({ "1.png": foreign }) },
  };
  expect((await api.checkDataset({ upload })).problems).toEqual(
    ["is missing", "has not been uploaded", "plain file names", '"1.png" has not been uploaded'].map((words, index) => {
      return { file: "mine.json", row: index + 1, message: expect.stringContaining(words) };
    }),
  );
  expect(await api.checkDataset({ upload: { ...upload, sha256: foreign } })).toEqual({
    problems: [{ file: "mine.json", message: "it has not been uploaded" }],
  });
  expect(await outcomeOf(api.checkDataset({ upload, path: files.path }))).toMatchObject({ reason: "REQUEST_INVALID" });
});
