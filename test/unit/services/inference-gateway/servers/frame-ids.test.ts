import { expect, test } from "vitest";
import { chatError, sglang } from "../../../../support/stand-ins/self-hosted.ts";
import { clip, connected } from "../../../../support/stand-ins/serve.ts";
import { vllm } from "../../../../support/stand-ins/vllm.ts";

const [a, b] = [clip("a", 2), clip("b", 2)];

async function sendingOnce(standIn = vllm()) {
  const connection = await connected(standIn, { sendFramesOnce: true });
  const posts = () => connection.server.requests.filter(({ body }) => body);
  const images = ({ body }) => body.messages[1].content.filter(({ type }) => type === "image_url");
  return {
    ...connection,
    /** For each request, which of its images had bytes. */
    sent: () => posts().map((post) => images(post).map(({ image_url }) => image_url !== null)),
    ids: () => posts().map((post) => images(post).map(({ uuid }) => uuid)),
  };
}

test("a frame's bytes go once, and the model sees what it would have seen", async () => {
  const [once, plain] = [await sendingOnce(), await connected(vllm())];
  for (const { ask } of [once, plain]) for (const clips of [[a], [b, a], [a, b]]) await ask([...clips, "Which?"]);
  expect(once.sent()).toEqual([
    [true, true],
    [true, true, false, false],
    [false, false, false, false],
  ]);
  expect(once.server.seen).toEqual(plain.server.seen);
  expect(JSON.stringify(plain.last().body)).not.toContain("uuid");
});

test("after a miss the whole request goes again, within the same attempt", async () => {
  const { ask, server, sent } = await sendingOnce();
  await ask([a, "Which?"]);
  server.images.clear();
  expect(await ask([a, "Which?"])).toHaveProperty("reply");
  await ask([a, "Which?"]);
  expect(sent().slice(1).flat()).toEqual([false, false, true, true, false, false]);
  expect(server.seen).toEqual([0, 1, 2].map(() => server.seen[0]));
});

test("frames of a request that failed are sent again, and a busy server gets no second request", async () => {
  const { ask, server, sent } = await sendingOnce();
  for (const failure of [chatError(500, "Oops"), undefined, chatError(429, "Slow down")]) {
    server.next = failure;
    expect("fault" in (await ask([a, "Which?"]))).toBe(failure !== undefined);
  }
  expect(sent().flat()).toEqual([true, true, true, true, false, false]);
});

test("an id stands for the bytes and for how they are to be processed", async () => {
  const { ask, ids } = await sendingOnce();
  await ask([a, "Which?"]);
  await ask([clip("a", 2), "Another question?"]);
  await ask([a, "Which?"], { extraBody: { mm_processor_kwargs: { max_pixels: 1000 } } });
  const [first, same, resized] = ids();
  expect(same).toEqual(first);
  expect(new Set([...first, ...resized]).size).toBe(4);
});

test.each([
  [sglang, "images", "this is sglang"],
  [vllm, "frame-lists", "the delivery is frame-lists"],
])("where it cannot work, it is refused and nothing is sent: %#", async (standIn, delivery, cause) => {
  const { ask, sent } = await sendingOnce(standIn());
  expect((await ask([a, "Which?"], { delivery })).fault).toMatchObject({
    kind: "permanent",
    reason: "FRAME_IDS_UNSUPPORTED",
    message: expect.stringContaining(cause),
  });
  expect(sent()).toEqual([]);
});
