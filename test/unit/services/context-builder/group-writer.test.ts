import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { range } from "../../../../core/base/collections.ts";
import { GroupWriter } from "../../../../services/context-builder/trials/group-writer.ts";

const group = (groupsDone) => ({ progress: { groupsDone, batchesDone: 0 }, events: [], failed: [] });

function writerWith(commit) {
  const commits = [];
  const writer = new GroupWriter({ team: "t", id: "e", revision: 1 }, ({ groupsDone }) => {
    commits.push(groupsDone);
    return commit();
  });
  return { writer, commits };
}

test("the first group goes at once, and those built meanwhile share a commit of bounded size", async () => {
  const { writer, commits } = writerWith(setImmediate);
  for (const done of range(40)) await writer.add(group(done + 1));
  await writer.flush();
  expect(commits).toEqual([1, 17, 18, 34, 35, 40]);
});

test("no progress is recorded past a commit that failed", async () => {
  const { writer, commits } = writerWith(() => Promise.reject(new Error("The lease is lost.")));
  await writer.add(group(1));
  await setImmediate();
  await writer.add(group(2));
  await expect(writer.flush()).rejects.toThrow("The lease is lost.");
  expect(commits).toEqual([1]);
});
