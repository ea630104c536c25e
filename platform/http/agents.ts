import http from "node:http";
import https from "node:https";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { proxyFor } from "../../core/base/network/proxy.ts";

/** How node:http hands a request to its agent. Its types leave this out. */
type RequestTaker = { addRequest(request: http.ClientRequest, options: http.RequestOptions): void };

/** An agent of node:http for each origin: direct, or through its proxy. */
export class HttpAgents {
  readonly #agents = new Map<string, http.Agent>();
  readonly #options: http.AgentOptions;

  constructor(options: http.AgentOptions) {
    this.#options = options;
  }

  for(url: URL): http.Agent {
    const agent = this.#agents.get(url.origin) ?? this.#create(url);
    this.#agents.set(url.origin, agent);
    return agent;
  }

  /** For a library that takes one agent, and chooses the host itself. */
  forAnyHost(protocol: "http:" | "https:"): http.Agent {
    const addRequest: RequestTaker["addRequest"] = (request, options) => {
      const agent = this.for(new URL(`${protocol}//${request.getHeader("host")}`));
      (agent as http.Agent & RequestTaker).addRequest(request, options);
    };
    return Object.assign(new (protocol === "https:" ? https : http).Agent(this.#options), { addRequest });
  }

  destroy(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }

  #create(url: URL): http.Agent {
    const [proxy, isSecure, options] = [proxyFor(url), url.protocol === "https:", this.#options];
    if (!proxy) return isSecure ? new https.Agent(options) : new http.Agent(options);
    return isSecure ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
  }
}
