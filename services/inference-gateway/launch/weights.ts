// Checks that weights are complete, and in a folder that the team may use.
import { readdir, realpath, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path/posix";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { checkOneWayToServe, resolveServing } from "../../../core/evaluation/serving/serving.ts";
import type { CheckEndpointsRequest, EndpointCheck, Weights } from "../../../protos/types.ts";
import { type Catalogue, findOffer } from "./catalogue.ts";

export interface Located {
  /** Links are resolved, so that no link can be redirected after the check. */
  path: string;
  isWhole: boolean;
}

/** Finds what would fail the launch, without launching. */
export async function checkWeights(
  catalogue: Catalogue,
  team: string,
  { model, serving }: CheckEndpointsRequest,
  weights: Weights,
): Promise<EndpointCheck> {
  try {
    checkOneWayToServe(serving, weights);
    const { apiKeyEnv, headerEnvs } = resolveServing(serving, model);
    if (apiKeyEnv || Object.keys(headerEnvs).length > 0) {
      throw refusal("A launched server's key comes from its launcher, so name no apiKeyEnv or headerEnvs.");
    }
    const { path, isWhole } = await locateWeights(catalogue, team, weights);
    if (!isWhole && weights.marker === undefined) throw refusal(`There is nothing at ${JSON.stringify(path)}.`);
    return { problems: [], warnings: [] };
  } catch (error) {
    if (!(error instanceof FramegaugeError)) throw error;
    return { problems: error.problems.length > 0 ? error.problems : [{ message: error.message }], warnings: [] };
  }
}

/** Throws a FramegaugeError for weights that the team may not launch. The disk is read only under its roots. */
export async function locateWeights(catalogue: Catalogue, team: string, weights: Weights): Promise<Located> {
  const { roots, definition } = findOffer(catalogue, team, weights.launcher);
  const { marker } = weights;
  if (!/^\/\P{Cc}{0,4000}$/u.test(weights.path) || weights.path.split("/").includes("..")) {
    throw refusal('The path of the weights must be absolute, without ".." or control characters.');
  }
  if (marker !== undefined && (!/^[^/\p{Cc}]{1,255}$/u.test(marker) || /^\.\.?$/.test(marker))) {
    throw refusal("The marker must be the plain name of a file in the weights' folder.");
  }
  const path = resolve(weights.path);
  const outside = `outside your roots for this launcher (${roots.join(", ")})`;
  if (!isUnder(path, roots)) throw refusal(`${JSON.stringify(path)} is ${outside}.`);
  if (!definition.seesWeights) {
    if (marker === undefined) return { path, isWhole: true };
    throw refusal(
      "The gateway does not see this launcher's disk, so post the weights once they are whole, without a marker.",
    );
  }
  try {
    const realRoots = await Promise.all(roots.map(resolveExisting));
    const real = await resolveExisting(path);
    if (await leadsOut(real, realRoots))
      throw refusal(`A symbolic link at or in ${JSON.stringify(path)} leads ${outside}.`);
    return { path: real, isWhole: (await stat(join(real, marker ?? "")).catch(ifAbsent)) !== undefined };
  } catch (error) {
    if (error instanceof FramegaugeError) throw error;
    throw refusal(`The gateway cannot read ${JSON.stringify(path)} (${(error as NodeJS.ErrnoException).code}).`);
  }
}

function isUnder(path: string, roots: string[]): boolean {
  return roots.some((root) => join(path, "/").startsWith(join(root, "/")));
}

/** Resolves the links in as much of a path as exists. */
async function resolveExisting(path: string): Promise<string> {
  const parent = dirname(path);
  return (await realpath(path).catch(ifAbsent)) ?? join(await resolveExisting(parent), path.slice(parent.length));
}

async function leadsOut(path: string, roots: string[], seen = new Set<string>()): Promise<boolean> {
  if (!isUnder(path, roots)) return true;
  if (seen.has(path)) return false;
  seen.add(path);
  for (const entry of (await readdir(path, { withFileTypes: true }).catch(ifAbsent)) ?? []) {
    if (!entry.isFile() && (await leadsOut(await resolveExisting(join(path, entry.name)), roots, seen))) return true;
  }
  return false;
}

function ifAbsent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
}

function refusal(message: string): FramegaugeError {
  return new FramegaugeError("invalid", "WEIGHTS_REFUSED", message);
}
