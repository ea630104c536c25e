import type { ProfileName } from "../../../protos/types.ts";

/** What is particular to one kind of server. */
export interface Profile {
  name: ProfileName;
  /** As its makers write it. */
  title: string;
  /** What mends each fault, as a clause without a full stop: "start vLLM with …". */
  remedies: { droppedFrames: string; movedMedia: string; smallContext: string; noImages: string };
  /** It answers a request's `echoPrompt`. */
  echoesPrompt?: boolean;
}
