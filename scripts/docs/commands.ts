import type { Command, Option } from "commander";
import { createProgram } from "../../cli/program.ts";
import { groupBy } from "../../core/base/collections.ts";
import { code, page, prose, table } from "./page.ts";

export async function commandsPage(): Promise<string> {
  const commands = leavesOf(await createProgram());
  const index = commands.map(([name, command]) => [
    `[${code(name)}](#${name.replaceAll(" ", "-")})`,
    prose(command.summary() || command.description()),
  ]);
  return page(
    "Commands",
    "the commands' own help",
    "A flag wins over its variable. [Concepts](../concepts.md#output-and-exit-codes) lists the exit codes.",
    table(["Command", "Does"], index),
    ...commands.flatMap(([name, command]) => sectionOf(name, command)),
  );
}

/** Each command that has no others under it, with its words. */
export function leavesOf(parent: Command, prefix = ""): [string, Command][] {
  return parent.commands.flatMap((command): [string, Command][] =>
    command.commands.length > 0
      ? leavesOf(command, `${prefix}${command.name()} `)
      : [[prefix + command.name(), command]],
  );
}

function sectionOf(name: string, command: Command): string[] {
  const operands = command.registeredArguments.map((one) => `- ${code(one.name())}: ${prose(one.description)}`);
  const groups = groupBy(command.options, (option) => option.helpGroupHeading ?? "Flags:");
  return [
    `## ${name}`,
    `${code(`framegauge ${name} ${command.usage()}`)}: ${prose(command.description())}`,
    ...(operands.length > 0 ? [operands.join("\n")] : []),
    ...[...groups].map(([heading, options]) =>
      table([heading.replace(/:$/, ""), "Meaning", "Variable"], options.map(rowOf)),
    ),
  ];
}

function rowOf({ flags, description, argChoices, defaultValue, mandatory, envVar }: Option): string[] {
  const notes = [
    argChoices && `one of ${argChoices.map(code).join(", ")}`,
    ["string", "number"].includes(typeof defaultValue) && `default: ${defaultValue}`,
    mandatory && "required",
  ].filter(Boolean);
  return [code(flags), [prose(description), ...notes].join("; "), envVar ? code(envVar) : ""];
}
