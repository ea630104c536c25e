import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { seededRandom } from "../../../../../core/statistics/random.ts";
import { decode } from "../../../../../services/context-builder/frames/decode.ts";
import { inspectVideo } from "../../../../../services/context-builder/frames/inspect.ts";
import { MediaError } from "../../../../../services/context-builder/frames/media-error.ts";
import { skim } from "../../../../../services/context-builder/frames/skim/skim.ts";
import { frameBench, never, storedVideo } from "../../../../support/data/frames.ts";
import { ffmpegIn, makeNumberedVideo } from "../../../../support/data/videos.ts";
import { scratch } from "../../../../support/scratch.ts";

const folder = scratch();
const server = createServer(async (_request, response) => response.end(await readFile(join(folder, "other.ts"))));
let connections = 0;

beforeAll(async () => {
  await makeNumberedVideo(join(folder, "other.mp4"), { id: 1, frames: 20 });
  await ffmpegIn(folder, "-i other.mp4 -c copy other.ts");
  await once(server.on("connection", () => connections++).listen(0, "127.0.0.1"), "listening");
});
afterAll(() => server.close());

const jobOf = (name, deadlineSeconds = 600) => ({
  path: join(folder, name),
  wanted: [{ width: 16, height: 16, indices: [1] }],
  deadlineSeconds,
  signal: never,
});
const url = () => `http://127.0.0.1:${server.address().port}/other.ts`;
const hls = (target) => `#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n${target}\n#EXT-X-ENDLIST\n`;
const concat = (target) => `ffconcat version 1.0\nfile '${target}'\n`;

test.each([
  ["hls-of-file.m3u8", () => hls("other.ts"), 0],
  ["hls-of-url.m3u8", () => hls(url()), 1],
  ["concat-of-file.mp4", () => concat("other.ts"), 0],
  ["concat-of-url.mkv", () => concat(url()), 1],
])("%s, which plain ffmpeg follows, opens nothing else", async (name, playlist, fetched) => {
  await writeFile(join(folder, name), playlist());
  connections = 0;
  const trusting = `-protocol_whitelist file,http,tcp${name.startsWith("concat") ? " -safe 0" : ""}`;
  await ffmpegIn(folder, `${trusting} -i ${name} -frames:v 1 -f null -`);
  expect(Math.sign(connections)).toBe(fetched);

  connections = 0;
  await expect(inspectVideo(join(folder, name), never)).rejects.toThrow(/Playlists/);
  // A video may become a playlist after it has been checked.
  await expect(decode(jobOf(name), async () => "decoded")).rejects.toThrow(/Playlists/);
  await skim(jobOf(name), () => expect.unreachable());
  expect(connections).toBe(0);
});

test.each([
  ["hls.mp4", () => hls(url())],
  [
    "dash.mp4",
    () =>
      '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period><AdaptationSet ' +
      `contentType="video"><Representation id="1"><BaseURL>${url()}</BaseURL></Representation></AdaptationSet></Period></MPD>`,
  ],
])("the playlist %s is refused", async (name, playlist) => {
  await writeFile(join(folder, name), playlist());
  connections = 0;
  await expect(inspectVideo(join(folder, name), never)).rejects.toThrow(/not a video/);
  expect(connections).toBe(0);
});

test("a decode that outlasts its deadline fails that video alone", async () => {
  await expect(decode(jobOf("other.mp4", 0), async () => "decoded")).rejects.toEqual(
    new MediaError("The video could not be read: ffmpeg did not finish within 0 s."),
  );
});

test.each([1, 2, 3, 4, 5, 6])("a file with bytes spoilt by seed %i gives its frames or a reason", async (seed) => {
  const random = seededRandom(seed);
  const bytes = await readFile(join(folder, seed % 2 ? "other.mp4" : "other.ts"));
  for (let count = 0; count < 10 * seed; count++) bytes[random.below(bytes.length)] = random.below(256);
  await writeFile(join(folder, `spoilt-${seed}`), bytes);
  const [result] = await storedVideo(join(folder, `spoilt-${seed}`)).then(frameBench().clips, (error) => [error]);
  expect(result instanceof MediaError || result.frames.length === 6).toBe(true);
});
