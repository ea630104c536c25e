import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

export const LINE_BREAK = /\r\n|\r|\n/;

/** The web's own way to decode, in which a byte-order mark overrides the encoding that is named. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, isUtf8(bytes) ? "utf-8" : "windows-1252");
}
