import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

export const LINE_BREAK = /\r\n|\r|\n/;

/** Decodes as browsers do: a byte-order mark overrides the named encoding. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, isUtf8(bytes) ? "utf-8" : "windows-1252");
}
