import { FramegaugeError, refuseProblems } from "../../../core/base/errors.ts";
import { someOf } from "../../../core/base/wording.ts";
import type { ResolvedServing } from "../../../core/evaluation/serving/serving.ts";
import type { Environment } from "../../../platform/config/config.ts";
import { connectServer } from "../servers/connect.ts";
import type { HttpClient } from "../servers/http-client.ts";
import type { ModelServer } from "../servers/model-server.ts";
import type { Definition } from "./definitions.ts";
import { excerpt, knownSecretsRedactor, namedVariables } from "./environment.ts";
import { fill, type Launcher, type Order } from "./launcher.ts";
import { commandLauncher } from "./launchers/command.ts";
import { kubernetesLauncher } from "./launchers/kubernetes.ts";
import { loraLauncher } from "./launchers/lora.ts";
import { processLauncher } from "./launchers/process.ts";

export interface LauncherOptions {
  definitions: Record<string, Definition>;
  environment: Environment;
}

/** A launcher, with the operator's terms for it. */
export interface Offer {
  definition: Definition;
  launcher: Launcher;
  connect(order: Order, endpoint: string, serving: ResolvedServing): ModelServer;
  /** The end of a server's or a launcher's output, without secrets. */
  quote(text: string): string;
}

export type Catalogue = ReadonlyMap<string, Offer>;

export function openCatalogue({ definitions, environment }: LauncherOptions, http: HttpClient): Catalogue {
  const entries = Object.entries(definitions);
  const unset = entries.flatMap(([name, definition]) =>
    namedVariables(definition)
      .filter((variable) => !environment[variable])
      .map((variable) => ({ field: `launchers.${name}`, message: `needs the variable ${variable}, which is not set` })),
  );
  refuseProblems("CONFIG_INVALID", "FRAMEGAUGE_LAUNCHERS_FILE", unset);
  return new Map(entries.map(([name, definition]) => [name, offerOf(definition, environment, http)]));
}

/** Another team's launcher is refused with the same message as a launcher that does not exist. */
export function findOffer(catalogue: Catalogue, team: string, name: string): Offer & { roots: string[] } {
  const open = [...catalogue].filter(([, { definition }]) => Object.hasOwn(definition.roots, team));
  const offer = new Map(open).get(name);
  if (offer) return { ...offer, roots: offer.definition.roots[team] ?? [] };
  const others =
    open.length > 0
      ? `Yours are ${someOf(open.map(([known]) => known))}.`
      : "The server's operator defines launchers in FRAMEGAUGE_LAUNCHERS_FILE.";
  throw new FramegaugeError("invalid", "LAUNCHER_UNKNOWN", `There is no launcher ${JSON.stringify(name)}. ${others}`);
}

function offerOf(definition: Definition, environment: Environment, http: HttpClient): Offer {
  const apiKey = definition.apiKeyEnv && environment[definition.apiKeyEnv]?.trim();
  const redact = knownSecretsRedactor(definition, environment);
  return {
    definition,
    launcher: launcherOf(definition, environment, http, apiKey),
    quote: (text) => excerpt(text, redact),
    connect(order, endpoint, serving) {
      const servedModel = definition.kind === "lora" ? order.name : fill(definition.servedModel, order);
      const credentials = { apiKey, headers: serving.headers, redact };
      const server = connectServer(http, endpoint, { ...serving, servedModel }, credentials, definition.seesWeights);
      return {
        ...server,
        async identify(signal) {
          const found = await server.identify(signal);
          if ("fault" in found) return found;
          // What a server says it serves may change with each launch. An adapter's text is kept: it names the base
          // model.
          const serves =
            definition.kind === "lora" ? found.identity.serves.replace(order.name, () => order.path) : order.path;
          return { identity: { ...found.identity, serves } };
        },
      };
    },
  };
}

function launcherOf(definition: Definition, environment: Environment, http: HttpClient, apiKey?: string): Launcher {
  switch (definition.kind) {
    case "process":
      return processLauncher(definition, environment);
    case "command":
      return commandLauncher(definition, environment);
    case "kubernetes":
      return kubernetesLauncher(definition);
    case "lora":
      return loraLauncher(definition, http, apiKey);
  }
}
