import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";

/** Stands in for a vLLM that loads adapters at run time. A scripted model server answers for all of them. */
export async function startLoraServer(upstream, apiKey) {
  const [adapters, loads, asked] = [new Map(), [], new Set()];
  const refuse = (code, message) => [code, { error: { message, code } }];
  const routes = {
    "/v1/models": () => {
      const base = { id: "base", root: "/models/base", parent: null, owned_by: "vllm", max_model_len: 65_536 };
      const listed = [base, ...[...adapters].map(([id, root]) => ({ id, root, parent: "base", owned_by: "vllm" }))];
      return [200, { data: listed }];
    },
    "/v1/load_lora_adapter": (body) => {
      const { lora_name: name, lora_path: path } = body;
      if (adapters.has(name)) return refuse(400, `The lora adapter '${name}' has already been loaded.`);
      if (!existsSync(join(path, "config.json"))) return refuse(404, `No adapter found for ${path}`);
      loads.push(body);
      adapters.set(name, path);
      return [200, `Success: LoRA adapter '${name}' added successfully.`];
    },
    "/v1/unload_lora_adapter": ({ lora_name: name }) =>
      adapters.delete(name) ? [200, "Success"] : refuse(404, `The lora adapter '${name}' cannot be found.`),
    "/v1/chat/completions": async (body) => {
      if (!adapters.has(body.model)) return refuse(404, `The model \`${body.model}\` does not exist.`);
      asked.add(body.model);
      const answer = await fetch(`${upstream.url}/chat/completions`, { method: "POST", body: JSON.stringify(body) });
      return [answer.status, await answer.text()];
    },
  };

  async function answer(request) {
    if (request.url === "/health") return [200, ""];
    if (request.headers.authorization !== `Bearer ${apiKey}`) return [401, { error: "Unauthorized" }];
    return routes[request.url]?.(JSON.parse((await text(request)) || "{}")) ?? [404, { detail: "Not Found" }];
  }

  const http = createServer(async (request, response) => {
    const [status, body] = await answer(request).catch((error) => refuse(500, error.message));
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  async function close() {
    http.closeAllConnections();
    await new Promise((resolve) => http.close(resolve));
  }
  return { url: `http://127.0.0.1:${http.address().port}/v1`, adapters, loads, asked, close };
}
