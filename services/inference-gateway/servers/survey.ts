// Asking a server what it serves.

import * as z from "zod";
import { someOf } from "../../../core/base/wording.ts";
import type { Fields } from "../../../core/evaluation/serving/extra-body.ts";
import { lenient, someCount, someText } from "./json.ts";
import type { ServerFault } from "./model-server.ts";

/** Its methods throw a FaultFound when the server cannot take calls. */
export interface Survey {
  model: string;
  /** Nothing has failed since it was last identified. */
  wasUp: boolean;
  /** The JSON at a path under the endpoint; undefined where there is no such route. */
  get(path: string): Promise<unknown>;
  /** The same for a route beside /v1, which a proxy may also hide by refusing it. */
  getBeside(path: string): Promise<unknown>;
  /** Like `getBeside`, with a POST. The body's frames are `Spliced`. */
  postBeside(path: string, body: Fields): Promise<unknown>;
  /** Empty when the server does not list them. */
  models(): Promise<ListedModel[]>;
}

export class FaultFound extends Error {
  readonly fault: ServerFault;

  constructor(fault: ServerFault) {
    super(fault.message);
    this.fault = fault;
  }
}

const listedModelSchema = z.object({
  id: z.string(),
  owned_by: someText,
  root: someText,
  parent: someText,
  max_model_len: someCount,
  aliases: lenient(z.array(z.string())),
  status: lenient(z.object({ value: z.string() })),
  lifecycle_status: someText,
  meta: lenient(z.object({ size: z.number() })),
});

/** An entry of /v1/models, with what various servers add to it. */
export type ListedModel = z.output<typeof listedModelSchema>;

const modelListSchema = z.object({ data: z.array(listedModelSchema) });

export function readModelList(json: unknown): ListedModel[] {
  return modelListSchema.safeParse(json).data?.data ?? [];
}

/** Undefined when the server lists nothing. A server that lists only other models is at fault. */
export async function listedModel(survey: Survey, name = survey.model): Promise<ListedModel | undefined> {
  const models = await survey.models();
  const listed = models.find(({ id, aliases }) => id === name || aliases?.includes(name));
  if (listed || models.length === 0) return listed;
  const others = someOf(models.map(({ id }) => id));
  const message = `does not serve the model "${survey.model}"; it serves ${others} (name one with --served-model)`;
  throw new FaultFound({ kind: "permanent", reason: "MODEL_UNKNOWN", message });
}
