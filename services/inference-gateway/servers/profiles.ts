import type { ProfileName } from "../../../protos/types.ts";
import type { Profile } from "./profile.ts";

export function profileOf(name: ProfileName): Profile {
  const remedies = {
    droppedFrames: "raise the server's limit on frames, or send fewer",
    movedMedia: "serve the model with a chat template that keeps text and images in order",
    smallContext: "raise the server's context length, or send fewer or smaller frames",
    noImages: "serve a model that takes images",
  };
  return { name, title: name, remedies };
}
