import http from "node:http";
import https from "node:https";
import { Agent, type AgentConnectOpts } from "agent-base";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { proxyFor } from "./proxy.ts";

/** An agent of node:http for each origin: direct, or through its proxy. It can itself be a library's agent. */
export class HttpAgents extends Agent {
  readonly #agents = new Map<string, http.Agent>();
  readonly #options: http.AgentOptions;

  constructor(options: http.AgentOptions) {
    super({ keepAlive: options.keepAlive });
    this.#options = options;
  }

  for(url: URL): http.Agent {
    const agent = this.#agents.get(url.origin) ?? this.#create(url);
    this.#agents.set(url.origin, agent);
    return agent;
  }

  override connect(request: http.ClientRequest, { secureEndpoint }: AgentConnectOpts): http.Agent {
    return this.for(new URL(`${secureEndpoint ? "https" : "http"}://${request.getHeader("host")}`));
  }

  override destroy(): void {
    for (const agent of this.#agents.values()) agent.destroy();
    super.destroy();
  }

  #create(url: URL): http.Agent {
    const [proxy, isSecure, options] = [proxyFor(url), url.protocol === "https:", this.#options];
    if (!proxy) return isSecure ? new https.Agent(options) : new http.Agent(options);
    return isSecure ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
  }
}
