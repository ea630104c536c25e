import { chownSync, cpSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { DockerfileParser } from "dockerfile-ast";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { installed, outputOf } from "../support/release-tools.ts";

const BASE_IMAGE = "node:22-bookworm-slim";
const BASE_PATH = "/usr/local/bin:/usr/bin:/bin";
const APT_STEP = /^apt-get update && apt-get install (?:-\S+ )*([\w .-]+) && rm -rf \/var\/lib\/apt\/lists\/\*$/;
const STEP_DEADLINE_MS = 600_000;

/**
 * Follows deploy/Dockerfile with a folder as each stage's root, and returns the last stage. The base image is stood in
 * for by its version of Node, and Debian packages are listed, not installed. Anything else that it cannot follow fails.
 */
export async function buildWithoutDocker(folder) {
  const context = copyContext(join(folder, "context"));
  const stages = new Map();
  let stage;
  const inside = (path) => join(stage.root, posix.resolve(stage.workdir, path));

  const steps = {
    FROM(step) {
      if (step.getImage() !== BASE_IMAGE) throw new Error(`Nothing stands in for ${step.getImage()}.`);
      stage = { root: join(folder, `stage-${stages.size}`), workdir: "/", env: { PATH: BASE_PATH }, packages: [] };
      stages.set(step.getBuildStage(), stage);
      cpSync(installed("image-node"), inside("/usr/local"), { recursive: true, verbatimSymlinks: true });
    },
    WORKDIR(step) {
      stage.workdir = posix.resolve(stage.workdir, step.getPath());
      mkdirSync(inside("."), { recursive: true });
    },
    COPY(step) {
      const { from, chown } = Object.fromEntries(step.getFlags().map((flag) => [flag.getName(), flag.getValue()]));
      const sources = step.getArguments().map((word) => word.getValue());
      const target = inside(sources.pop());
      for (const source of sources) {
        const to = sources.length > 1 ? join(target, basename(source)) : target;
        cpSync(join(from ? stages.get(from).root : context, source), to, { recursive: true, verbatimSymlinks: true });
      }
      if (chown && process.getuid() === 0) chownSync(target, ...chown.split(":").map(Number));
    },
    async RUN(step) {
      const command = step
        .getArguments()
        .map((word) => word.getValue())
        .join(" ");
      const [, packages] = APT_STEP.exec(command) ?? [];
      if (packages) return void stage.packages.push(...packages.split(" "));
      if (/[\s=>]\//.test(command)) throw new Error(`This step would reach outside the scratch folder: ${command}`);
      // With the user's variables, since npm may need them to reach its registry.
      const env = { ...process.env, NODE_ENV: undefined, ...environmentOf(stage) };
      await outputOf("sh", ["-c", command], { cwd: inside("."), env, timeout: STEP_DEADLINE_MS });
    },
    ENV(step) {
      for (const property of step.getProperties()) {
        stage.env[property.getName()] = property.getValue().replace(/\$(\w+)/g, (_, name) => stage.env[name]);
      }
    },
    USER: (step) => Object.assign(stage, { user: step.getArgumentsContent() }),
    EXPOSE: (step) => Object.assign(stage, { ports: step.getArguments().map((word) => Number(word.getValue())) }),
    ENTRYPOINT: (step) => Object.assign(stage, { entrypoint: JSON.parse(step.getArgumentsContent()) }),
    CMD: (step) => Object.assign(stage, { command: JSON.parse(step.getArgumentsContent()) }),
  };

  const dockerfile = DockerfileParser.parse(readFileSync(join(PACKAGE_ROOT, "deploy/Dockerfile"), "utf8"));
  for (const step of dockerfile.getInstructions()) {
    if (!steps[step.getKeyword()]) throw new Error(`Cannot follow ${step.getKeyword()} without Docker.`);
    await steps[step.getKeyword()](step);
  }
  return { ...stage, cwd: inside("."), env: environmentOf(stage) };
}

/** The stage's own programs come first. This machine's stand in for those of Debian. */
function environmentOf({ root, env }) {
  const own = env.PATH.split(":").map((path) => join(root, path));
  return { ...env, PATH: [...own, process.env.PATH].join(":") };
}

function copyContext(context) {
  const rules = readFileSync(join(PACKAGE_ROOT, ".dockerignore"), "utf8").split("\n");
  const [first, ...exceptions] = rules.filter((line) => line && !line.startsWith("#"));
  if (first !== "*" || !exceptions.every((line) => /^![\w./-]+$/.test(line))) {
    throw new Error(".dockerignore must leave out everything, then name what it lets in.");
  }
  for (const name of exceptions.map((line) => line.slice(1))) {
    cpSync(join(PACKAGE_ROOT, name), join(context, name), { recursive: true });
  }
  return context;
}
