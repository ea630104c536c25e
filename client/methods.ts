import type { FramegaugeService } from "../protos/types.ts";

type IsCollection<Field> = [Field] extends [unknown[]] ? true : string extends keyof Field ? true : false;

/** A message as a request may write it: its lists and maps can be left out, at any depth. */
export type Input<Message> = Message extends string | number | boolean | Uint8Array | undefined
  ? Message
  : Message extends (infer Element)[]
    ? Input<Element>[]
    : string extends keyof Message
      ? Message
      : { [Name in keyof Message as IsCollection<Message[Name]> extends true ? never : Name]: Input<Message[Name]> } & {
          [Name in keyof Message as IsCollection<Message[Name]> extends true ? Name : never]?: Input<Message[Name]>;
        };

export interface CallOptions {
  /** Makes a create safe to repeat. */
  idempotencyKey?: string;
  /** Ends this call, in place of the client's signal. */
  signal?: AbortSignal;
}

type Method<Rpc> = Rpc extends { kind: infer Kind; request: infer Request; response: infer Response }
  ? (
      request: Kind extends "upload" ? AsyncIterable<Request> : Input<Request>,
      options?: CallOptions,
    ) => Kind extends "download" ? AsyncIterable<Response> : Promise<Response>
  : never;

/** A function for each method of the public API. */
export type Api = { [Name in keyof FramegaugeService]: Method<FramegaugeService[Name]> };
