import { once } from "node:events";
import { createServer } from "node:http";

/** A server on loopback that counts connections. With `redirectTo`, it sends every request on. */
export async function startBystander(redirectTo) {
  const http = createServer((request, response) =>
    response.writeHead(redirectTo ? 307 : 200, redirectTo && { location: redirectTo + request.url }).end(),
  );
  await once(http.listen(0, "127.0.0.1"), "listening");
  const { port } = http.address();
  const close = () => http.close().closeAllConnections();
  const bystander = { port, origin: `http://127.0.0.1:${port}`, connections: 0, close };
  http.on("connection", () => bystander.connections++);
  return bystander;
}
