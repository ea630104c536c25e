import * as z from "zod";
import type { HttpClient } from "../../servers/http-client.ts";
import type { DefinitionOf } from "../definitions.ts";
import type { Launcher } from "../launcher.ts";

const modelList = z.object({ data: z.array(z.object({ id: z.string() })) });

/** An adapter in a running vLLM. vLLM keys its cache by the adapter's name, so each launch uses a unique name. */
export function loraLauncher(definition: DefinitionOf<"lora">, http: HttpClient, apiKey?: string): Launcher {
  const endpoint = definition.endpoint.replace(/\/+$/, "");

  async function send(route: string, fields?: object): Promise<string> {
    const { status, text } = await http.send(
      {
        method: fields ? "POST" : "GET",
        url: new URL(`${endpoint}/${route}`),
        headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {},
        body: fields && [Buffer.from(JSON.stringify(fields))],
        timeoutMs: definition.requestSeconds * 1000,
      },
      new AbortController().signal,
    );
    if (status === 200) return text;
    const lacksRoute = status === 404 && text.includes('"detail"');
    const hint = lacksRoute ? "\nStart vLLM with --enable-lora and VLLM_ALLOW_RUNTIME_LORA_UPDATING=1." : "";
    throw new Error(`${route} answered HTTP ${status}: ${text}${hint}`);
  }

  return {
    start: async ({ name, path }) => void (await send("load_lora_adapter", { lora_name: name, lora_path: path })),
    async status({ name }) {
      const { data } = modelList.parse(JSON.parse(await send("models")));
      if (data.some(({ id }) => id === name)) return { state: "running", endpoint };
      return { state: "ended", detail: "vLLM no longer lists the adapter" };
    },
    stop: async ({ name }) => void (await send("unload_lora_adapter", { lora_name: name })),
  };
}
