import { formatScore, subjectOf } from "../../core/base/wording.ts";
import type { Comparison, GateCheck, GateVerdict } from "../../protos/types.ts";
import { printable } from "../terminal/text.ts";
import { factsOf } from "./comparison-tables.ts";

interface TestCase {
  name: string;
  verdict: GateVerdict;
  message: string;
}

/** An undecided check is an error and not a skip, since CI shows a skip as a success. */
const ELEMENTS = { fail: "failure", inconclusive: "error" };

/** A test case for each check, and one for each blocker. */
export function renderJunit(comparison: Comparison): string {
  const { checks, obstacles, summary } = comparison.gate;
  const cases = [
    ...checks.map((check): TestCase => ({ name: check.name, verdict: check.verdict, message: describe(check) })),
    ...obstacles.map(({ message }): TestCase => ({ name: message, verdict: "inconclusive", message })),
  ];
  const count = (wanted: GateVerdict): number => cases.filter(({ verdict }) => verdict === wanted).length;
  const counts = `tests="${cases.length}" failures="${count("fail")}" errors="${count("inconclusive")}"`;
  const notes = [summary, ...factsOf(comparison), ...comparison.warnings.map(({ message }) => message)];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="framegauge" ${counts}>`,
    `  <testsuite name="${escaped(subjectOf(comparison.candidate))}" ${counts}>`,
    ...cases.map((testCase) => `    ${caseElement(testCase, summary)}`),
    `    <system-out>${notes.map(escaped).join("\n")}</system-out>`,
    "  </testsuite>",
    "</testsuites>",
    "",
  ].join("\n");
}

function caseElement({ name, verdict, message }: TestCase, summary: string): string {
  const start = `<testcase classname="framegauge.gate" name="${escaped(name)}"`;
  if (verdict === "pass") return `${start}/>`;
  const tag = ELEMENTS[verdict];
  return `${start}><${tag} type="${verdict}" message="${escaped(message)}">${escaped(summary)}</${tag}></testcase>`;
}

function describe({ worsening, lowerBound, upperBound, rule }: GateCheck): string {
  if (worsening === undefined) return "There is no interval.";
  const bounds = `at least ${formatScore(lowerBound)}, at most ${formatScore(upperBound)}`;
  return `The regression is ${formatScore(worsening)} (${bounds}), and ${rule.tolerance} is tolerated.`;
}

/** XML has no way to hold a control character or a noncharacter. */
function escaped(text: string): string {
  return printable(text)
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
