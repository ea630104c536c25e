// The operator's launcher file.
import * as z from "zod";

/** Inside a longer text, such as a shell's script, a path could be read as more than a path. */
const PATH_ALONE = /^([\w-]+=)?\{path\}(\/[\w./-]*)?$/;

const seconds = z.number().positive().max(604_800);
const variable = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable")
  .refine((name) => !name.startsWith("FRAMEGAUGE_"), "is one of the gateway's own variables");
const argument = z
  .union([z.string(), z.number().transform(String)])
  .refine(
    (text) => !text.includes("{path}") || PATH_ALONE.test(text),
    "must give {path} an argument of its own, as in {path}, --model={path} or {path}/model.gguf",
  );
const command = z
  .array(argument)
  .refine(([program]) => program && !program.includes("{path}"), "must start with a program, outside the weights");
const holds = (placeholder: string) => (value: unknown) => JSON.stringify(value).includes(placeholder);
const namedCommand = command.refine(holds("{name}"), "must hold {name}, by which a launch is found again");

// The descriptions make docs/reference/settings.md.
const common = {
  roots: z
    .record(z.string(), z.array(z.string().startsWith("/", "must be an absolute path")).min(1))
    .describe(
      "Required: for each team that may use it, the folders of its weights. Without keys the team is `default`",
    ),
  slots: z
    .union([z.int().min(1).max(256), z.array(z.union([z.string(), z.int().transform(String)])).min(1)])
    .default(1)
    .transform((slots) => (Array.isArray(slots) ? slots : Array.from({ length: slots }, (_, slot) => String(slot))))
    .refine((slots) => new Set(slots).size === slots.length, "names a slot twice")
    .describe("Servers at once, over all gateways: a count (default 1), or a list of values for `{slot}`"),
  seesWeights: z
    .boolean()
    .default(true)
    .describe(
      "Whether the gateway has the weights at the same paths. If not, markers are refused and links go unchecked",
    ),
  apiKeyEnv: variable.optional().describe("The gateway's variable with the server's key. No team's key is sent there"),
  launchAttempts: z
    .int()
    .min(1)
    .max(20)
    .default(6)
    .describe("Attempts at a launch that is refused, with doubling pauses"),
  markerSeconds: seconds.default(3600).describe("How long after an evaluation's start its marker may appear"),
  pendingSeconds: seconds.default(86_400).describe("How long a scheduler may take to run the server"),
  startSeconds: seconds.default(1800).describe("How long a running server may take to become healthy"),
  idleSeconds: seconds
    .default(300)
    .describe("How long a server is kept while its next evaluation's frames are extracted"),
  requestSeconds: seconds.default(120).describe("The deadline of each command or request, and of a server's end"),
  pollSeconds: seconds.default(2).describe("The time between two checks of a server's status"),
};
const ownServer = {
  ...common,
  servedModel: z.string().min(1).default("{name}").describe("The name that the server answers to. Not for `lora`"),
};
export const PROGRAM_SETTINGS = {
  ...ownServer,
  env: z
    .record(z.string(), z.union([z.string(), z.number().transform(String)]))
    .default({})
    .describe("For `process` and `command`: variables to set"),
  passEnv: z
    .array(variable)
    .default([])
    .describe("For those too: the gateway's variables to pass on, such as `HF_TOKEN`"),
};

const container = z.looseObject({
  name: z.string(),
  command: z.array(argument).optional(),
  args: z.array(argument).optional(),
});

const definition = z.discriminatedUnion("kind", [
  z
    .strictObject({ kind: z.literal("process"), ...PROGRAM_SETTINGS, command, stopSeconds: seconds.default(10) })
    .refine(({ command, env }) => holds("{port}")([command, env]), "must tell the server its {port}"),
  z.strictObject({
    kind: z.literal("command"),
    ...PROGRAM_SETTINGS,
    start: namedCommand,
    status: namedCommand,
    stop: namedCommand,
    log: namedCommand.optional(),
  }),
  z.strictObject({
    kind: z.literal("kubernetes"),
    ...ownServer,
    apiServer: z.url({ protocol: /^https$/ }),
    tokenFile: z.string().min(1),
    caFile: z.string().min(1).optional(),
    namespace: z.string().regex(/^[a-z0-9-]{1,63}$/),
    port: z.int().min(1).max(65_535).default(8000),
    pod: z.strictObject({
      metadata: z.looseObject({ labels: z.record(z.string(), z.string()).optional() }).default({}),
      spec: z.looseObject({
        containers: z.tuple([container], container),
        initContainers: z.array(container).optional(),
      }),
    }),
  }),
  z.strictObject({ kind: z.literal("lora"), ...common, endpoint: z.url({ protocol: /^https?$/ }) }),
]);

export const launchersFileSchema = z.strictObject({
  launchers: z.record(z.string().regex(/^[\w.-]{1,63}$/), definition),
});

export type Definition = z.output<typeof definition>;
export type DefinitionOf<Kind extends Definition["kind"]> = Extract<Definition, { kind: Kind }>;
