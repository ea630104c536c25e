import type { Fields } from "../../../../core/evaluation/serving/extra-body.ts";
import type { LoadedMessage, ModelRequest, ServerReply } from "../model-server.ts";

/** A protocol that servers speak. */
export interface Wire {
  /** Where requests go, under the endpoint. */
  path(model: string): string;
  headers(apiKey: string | undefined): Record<string, string>;
  /** The fields that name the model and hold the messages. Their frames are `Spliced`. */
  conversation(request: ModelRequest, model: string): Fields;
  /** Undefined when the JSON is not a reply, or the server broke the reply off. */
  readReply(json: unknown, request: ModelRequest): ServerReply | undefined;
}

/** For protocols that keep the system prompt apart from the turns. */
export function splitSystem(messages: LoadedMessage[]): { system?: string; turns: LoadedMessage[] } {
  const system = messages.flatMap(({ role, parts }) => (role === "system" ? parts : [])).join("\n");
  return { system: system || undefined, turns: messages.filter(({ role }) => role !== "system") };
}
