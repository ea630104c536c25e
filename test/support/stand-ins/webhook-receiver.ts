import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { onTestFinished } from "vitest";

export const SIGNING_SECRET = `whsec_${Buffer.from("thirty-two bytes for the tests..").toString("base64")}`;

/** Lets a platform's default team sign with `secretEnv: "SIGNING"`. */
export const SIGNING_VARIABLES = { FRAMEGAUGE_SECRETS: "SIGNING", SIGNING: SIGNING_SECRET };

/**
 * Records what it is sent until the running test ends. `answer(response)` may be replaced, and `messages()` gives the
 * bodies after the Standard Webhooks library has verified each.
 */
export async function receiverForTest(answer = (response) => response.end()) {
  const requests = [];
  const messages = () => requests.map(({ body, headers }) => new Webhook(SIGNING_SECRET).verify(body, headers));
  const receiver = { url: "", answer, requests, messages };
  const http = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    requests.push({ path: request.url, headers: request.headers, body });
    receiver.answer(response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  receiver.url = `http://127.0.0.1:${http.address().port}/hook`;
  onTestFinished(() => {
    http.closeAllConnections();
    http.close();
  });
  return receiver;
}
