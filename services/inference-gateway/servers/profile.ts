import type { Fields } from "../../../core/evaluation/serving/extra-body.ts";
import type { Delivery, Generation, ProfileName, ServerIdentity, TrialShape, Warning } from "../../../protos/types.ts";
import type { ErrorRule } from "./faults.ts";
import type { Inspection, ModelRequest } from "./model-server.ts";
import type { ListedModel, Survey } from "./survey.ts";
import type { Wire } from "./wires/wire.ts";

/** What is particular to one kind of server. */
export interface Profile {
  name: ProfileName;
  /** The server's name, as written at the start of a sentence. */
  title: string;
  wire: Wire;
  /** Recognises a hosted API. It is not restarted with other weights, so it is seldom asked what it serves. */
  host?: RegExp;
  /** A hosted API behind a gateway is recognised by its path. */
  path?: RegExp;
  /** The profile that 0.1.0 used for this server. Cache keys keep that name. */
  cachedAs?: ProfileName;
  /** Any other server is known by how it lists a model. */
  lists?(model: ListedModel): boolean;
  /** Also checks its health. Undefined when the server does not say whether it has the model. */
  identify(survey: Survey): Promise<Omit<ServerIdentity, "profile"> | undefined>;
  inspect?(survey: Survey): Promise<Inspection>;
  renderPrompt?(survey: Survey, body: Fields): Promise<string | undefined>;
  /** The fields of a request, apart from the model and the messages. */
  fields(request: ModelRequest, model: string): Fields;
  deliveries: Delivery[];
  /** What switches thinking: the API itself, or a variable that the model's chat template may or may not read. */
  thinking?: "api" | "template";
  optionProbabilities?: boolean;
  /** It answers a request's `echoPrompt`. */
  echoesPrompt?: boolean;
  /** It takes a `uuid` in place of an image that it has had. */
  frameIds?: boolean;
  /** Depending on its flags, it takes a request's `mediaOptions`. */
  mediaOptions?: boolean;
  /** It takes a request's `frameTimes` beside its images. */
  takesFrameTimes?: boolean;
  /** No server stands between the frames and the model, so preflight has nothing to ask. */
  isDirect?: boolean;
  /** Why the server gives this model wrong frame times regardless of the video, if it does. */
  ignoresTimes?(proposal: Proposal): string | false;
  limits?(server: ServerIdentity): Limits;
  /** The first that matches wins. */
  errors: ErrorRule[];
  /** What fixes each fault, as a clause without a full stop: "start vLLM with …". */
  remedies: Remedies;
  /** How it would change the experiment without any error. */
  cautions?(proposal: Proposal): (Warning | false)[];
}

export type Remedies = Record<
  "droppedFrames" | "shrunkFrames" | "movedMedia" | "smallContext" | "noImages" | "reasoningOnly",
  string
>;

/** The limits of one request. Sizes are measured in base64. */
export interface Limits {
  images?: number;
  requestBytes?: number;
  imageBytes?: number;
  /** In pixels, for a request with this many images. */
  longestSide?(images: number): number;
}

/** An evaluation that a server is to serve. */
export interface Proposal {
  server: ServerIdentity;
  servedModel: string;
  generation: Generation;
  largestTrial: TrialShape;
}

export const SEND_FEWER = "send fewer frames (--positions, --frames-per-clip; --budgets)";
export const SEND_LESS = "send fewer or smaller frames (--positions, --frames-per-clip, --frame-size; --budgets)";

/** For a server whose flags are unknown, or are not the user's to set. */
export const PLAIN_REMEDIES: Remedies = {
  droppedFrames: `give the server a longer context, or ${SEND_FEWER}`,
  shrunkFrames: `raise the processor's limit on pixels, or ${SEND_LESS}`,
  reasoningOnly: "start the server without a reasoning parser, or with the one that suits the model",
  movedMedia: "use a model or a chat template that keeps text and images in order",
  smallContext: `use a longer context, or ${SEND_LESS}`,
  noImages: "use a model that takes images",
};
