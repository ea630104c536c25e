import * as z from "zod";
import { parseOrRefuse } from "../../core/base/parse.ts";
import { requestSchema } from "../../core/base/requests.ts";
import { designSweep } from "../../core/studies/sweep/design.ts";
import { readSettingsFile } from "../../platform/config/settings-file.ts";
import { messageType } from "../../protos/schema.ts";
import type { CreateCheckpointRequest, CreateSweepRequest, Serving, Weights } from "../../protos/types.ts";
import type { DatasetPaths } from "../../services/context-builder/datasets/server-files.ts";
import { pathsBeside } from "../datasets/paths-beside.ts";

export interface SweepFile {
  request: CreateSweepRequest;
  /** Absent where `request.dataset` is registered already. */
  paths?: DatasetPaths;
  /** The sweep's checkpoints that specify where they are served. */
  posts: CreateCheckpointRequest[];
}

const path = z.string().min(1).optional();
const shapeOf = <T>(name: string): z.ZodType<T> => requestSchema(messageType(name)) as z.ZodType<T>;

/** A CreateSweepRequest that may also name the dataset's files and the checkpoints' servers, and give a length as a number. */
const fileSchema = z
  .looseObject({
    videos: path,
    backgrounds: path,
    passages: path,
    checkpoints: z.array(
      z
        .looseObject({
          endpoint: z.string().optional(),
          serving: shapeOf<Serving>("Serving").optional(),
          weights: shapeOf<Weights>("Weights").optional(),
        })
        .refine(
          ({ endpoint, serving }) => !endpoint || !serving?.endpoints.length,
          "give `endpoint` or `serving.endpoints`, not both",
        ),
    ),
    axes: z.looseObject({ lengths: z.array(z.unknown()).optional() }).optional(),
  })
  .refine(
    ({ videos, backgrounds, passages }) => videos || !(backgrounds || passages),
    "`backgrounds` and `passages` are part of a dataset, so they need `videos`",
  );

export async function readSweepFile(file: string): Promise<SweepFile> {
  const { videos, backgrounds, passages, ...written } = await readSettingsFile(file, fileSchema);
  const lengths = written.axes?.lengths?.map((length) => (typeof length === "number" ? { positions: length } : length));
  const checkpoints = written.checkpoints.map(({ endpoint: _e, serving: _s, weights: _w, ...named }) => named);
  const whole = { ...written, checkpoints, axes: { ...written.axes, lengths } };
  const request = parseOrRefuse(shapeOf<CreateSweepRequest>("CreateSweepRequest"), whole, "SWEEP_INVALID", file);
  // Reports errors in the sweep before minutes are spent on the videos.
  designSweep(request);

  const posts = request.checkpoints.flatMap(({ model, checkpoint: name }, index) => {
    const { endpoint, serving, weights } = written.checkpoints[index] ?? {};
    const served = endpoint ? { headers: {}, headerEnvs: {}, ...serving, endpoints: [endpoint] } : serving;
    return served || weights ? [{ model, name, labels: {}, serving: served, weights, skipSuite: true }] : [];
  });
  const paths = videos ? pathsBeside(file, { path: request.dataset, videos, backgrounds, passages }) : undefined;
  return { request, paths, posts };
}
