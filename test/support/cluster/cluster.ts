import { randomUUID } from "node:crypto";
import pg from "pg";
import { inject, vi } from "vitest";
import { startEmbedded } from "../platform.ts";
import { scratch } from "../scratch.ts";

/** Short enough to wait out in a test, and long enough for a machine that is short of CPU. */
export const SHORT_LEASES = { FRAMEGAUGE_LEASE_SECONDS: "3", FRAMEGAUGE_KAFKA_SESSION_SECONDS: "3" };

/** Runs SQL on a connection of its own, so that it works again after a restart of Postgres. */
export async function query(databaseUrl, text, values) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** The variables of a new deployment on the shared servers: its own database, topics and blob folder. */
export async function clusterVariables() {
  const { databaseUrl, broker } = inject("servers");
  const name = `t${randomUUID().replaceAll("-", "")}`;
  await query(databaseUrl, `create database ${name}`);
  return {
    FRAMEGAUGE_DATABASE_URL: new URL(`/${name}`, databaseUrl).href,
    FRAMEGAUGE_KAFKA_BROKERS: broker,
    FRAMEGAUGE_KAFKA_TOPIC_PREFIX: name,
    FRAMEGAUGE_KAFKA_PARTITIONS: "2",
    FRAMEGAUGE_KAFKA_SESSION_SECONDS: SHORT_LEASES.FRAMEGAUGE_KAFKA_SESSION_SECONDS,
    FRAMEGAUGE_BLOBS: scratch(),
    FRAMEGAUGE_INTERNAL_TOKEN: randomUUID(),
  };
}

export const MODES = ["embedded", "cluster"];

/** A new, empty place for a platform. */
export async function newDeployment(mode) {
  if (mode === "embedded") return { dataDir: scratch(), environment: {} };
  return { dataDir: scratch(), environment: await clusterVariables() };
}

/** All the services in this process, as `startEmbedded` gives them. Use it with `describe.each(MODES)`. */
export async function startInMode(mode, environment = {}) {
  const deployment = await newDeployment(mode);
  return startEmbedded({ ...deployment, environment: { ...deployment.environment, ...environment } });
}

/** Repeats a check until it passes. The deadline only ends a hung test. */
export function eventually(check) {
  return vi.waitFor(check, { timeout: 180_000, interval: 100 });
}

/** The sum of a metric's samples whose labels hold each of the given texts, or undefined if there is none. */
export async function readMetric(url, name, { labels = [], token } = {}) {
  const response = await fetch(`${url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
  const samples = (await response.text())
    .split("\n")
    .filter((line) => line.split(/[{ ]/)[0] === name && labels.every((label) => line.includes(label)));
  return samples.length === 0 ? undefined : samples.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

/** A report without the minted id, which alone may tell two runs of one checkpoint apart. */
export function withoutId(report) {
  return { ...report, provenance: { ...report.provenance, evaluation: undefined } };
}

export function withoutLatency(trial) {
  return { ...trial, reply: { ...trial.reply, latencySeconds: undefined } };
}

/** Whether a model call asks one of the numbered dataset's questions. */
export function isTrial({ prompt }) {
  return /Question \d+ about video/.test(prompt);
}
