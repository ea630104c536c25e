import { once } from "node:events";
import { Command, Option } from "commander";
import { SERVICE_NAMES, type ServiceName } from "../../platform/config/service-names.ts";
import { dataDirFlag, setting } from "../flags/flags.ts";
import { wholeNumber } from "../flags/option-parsers.ts";
import { Interrupted, interruption } from "../signals.ts";

const DEFAULT_PORT = 7400;

interface ServeOptions {
  target: ServiceName | "all";
  host: string;
  port: number;
  grpcPort?: number;
  dataDir: string;
  private?: boolean;
}

export function serveCommand(): Command {
  const port = wholeNumber(0, 65_535);
  return new Command("serve")
    .description("run the platform, with its web app and its REST and gRPC APIs")
    .addOption(
      setting("--target <service>", "the services to run")
        .choices(["all", ...SERVICE_NAMES])
        .default("all"),
    )
    .addOption(
      setting("--host <address>", "the address to listen on; any but loopback needs API keys").default("127.0.0.1"),
    )
    .addOption(setting("--port <n>", "REST, health and metrics; 0 takes a free port", port).default(DEFAULT_PORT))
    .addOption(setting("--grpc-port <n>", "the public gRPC API (default: the port after --port)", port))
    .addOption(dataDirFlag())
    .addOption(
      new Option(
        "--private",
        "serve one program: print a URL and the only key as JSON, and end when stdin closes",
      ).conflicts(["target", "host"]),
    )
    .action(serve);
}

async function serve({ port, grpcPort = port && port + 1, private: isPrivate, ...place }: ServeOptions): Promise<void> {
  const abandoned = new AbortController();
  if (isPrivate) process.stdin.on("end", () => abandoned.abort(new Interrupted("SIGTERM"))).resume();
  const signal = AbortSignal.any([interruption(), abandoned.signal]);
  const [{ startPlatform }, { createLog, logWarnings }] = await Promise.all([
    import("../../server/platform.ts"),
    import("../../platform/observability/log.ts"),
  ]);
  logWarnings(createLog("warn"));
  // Nothing records which servers a program means the default key for, so it names its keys with `apiKeyEnv`.
  const personal = isPrivate ? { worksOn: () => true, takesDefaultKey: () => false } : undefined;
  const platform = await startPlatform({ ...place, port, grpcPort, signal, personal, environment: process.env }).catch(
    (error) => {
      if (!(error instanceof Interrupted)) throw error;
    },
  );
  if (!platform) return;
  if (isPrivate) process.stdout.write(`${JSON.stringify({ url: platform.url, key: platform.ownerKey })}\n`);
  // The output of a single service goes to a log collector, which expects only JSON.
  else if (place.target === "all")
    process.stdout.write(`framegauge is listening. Web app and REST: ${platform.url}  gRPC: ${platform.grpcAddress}\n`);
  if (!signal.aborted) await once(signal, "abort");
  await platform.stop();
  if (isPrivate) process.stdin.destroy();
}
