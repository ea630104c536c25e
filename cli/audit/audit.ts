import { existsSync } from "node:fs";
import { at } from "../../core/base/collections.ts";
import { FramegaugeError } from "../../core/base/errors.ts";
import { type TableFormat, tableFormatOf, writeTable } from "../../core/formats/table-writer.ts";
import { caseTable } from "../../core/studies/audit/case-table.ts";
import type { Audit, FileChunk } from "../../protos/types.ts";
import { renderAudit } from "../../views/studies/audit/terminal.ts";
import { viewOptionsOf } from "../../views/terminal/style.ts";
import { withConnection } from "../connection/connection.ts";
import { checkWritable, writeOutput } from "../files/output-files.ts";
import type { PlaceOptions } from "../flags/flags.ts";
import { printJson, printWarnings, say } from "../terminal/messages.ts";
import { rerun } from "./rerun.ts";

export interface AuditOptions extends PlaceOptions {
  seed?: number;
  where?: Record<string, string>;
  against?: string[];
  rerun?: number;
  spendingCap?: number;
  skipPreflight?: boolean;
  json?: boolean;
  html?: string;
  exportCases?: string;
}

export async function runAudit(targets: string[], options: AuditOptions): Promise<void> {
  const { against = [], seed, html, exportCases: cases } = options;
  checkUsage(targets, options);
  for (const file of [html ?? [], cases ?? []].flat()) await checkWritable(file, [...targets, ...against]);
  if (!targets.some(isEvaluation)) {
    const { audit, files } = await (await import("./stored-audit.ts")).auditFiles(targets, options);
    return present(audit, options, { files });
  }
  const id = at(targets, 0);
  await withConnection(options, async (connection) => {
    const { api, flags } = connection;
    const other = options.rerun ? await rerun(connection, id, options) : against[0];
    const audit = await api.getAudit({ id, against: other, seed });
    await present(audit, options, { sheetOf: (trial) => api.getContactSheet({ id, trial }) });
    if (options.rerun) say(`To see this again without a new rerun: framegauge audit ${id} --against ${other}${flags}`);
    else if (!other && audit.curve.falls.length > 0) {
      say(`To ask a sample of the items again, and see if the drop replicates: framegauge audit ${id} --rerun${flags}`);
    }
  });
}

function isEvaluation(target: string): boolean {
  return /^ev-\w+$/.test(target) && !existsSync(target);
}

function checkUsage(targets: string[], options: AuditOptions): void {
  const { against = [], rerun: items, where, exportCases: cases, spendingCap, skipPreflight } = options;
  const ids = [...targets, ...against].filter(isEvaluation).length;
  const faults = [
    ids > 0 && ids < targets.length + against.length && "Give evaluations or results files, but not some of each.",
    ids > 0 && Math.max(targets.length, against.length) > 1 && "Give one evaluation, and at most one after --against.",
    ids > 0 && where && "--where is for results files.",
    ids === 0 && items && "--rerun needs an evaluation's id. Results files do not say how to ask the model again.",
    !items && (spendingCap || skipPreflight) && "--spending-cap and --skip-preflight are for --rerun.",
    cases !== undefined &&
      !tableFormatOf(cases) &&
      "--export-cases takes a .csv, .tsv, .jsonl, .xlsx or .parquet file.",
  ];
  const fault = faults.find((own) => typeof own === "string");
  if (fault) throw new FramegaugeError("invalid", "USAGE", fault);
}

interface Origin {
  /** The input files, which must not be overwritten. */
  files?: string[];
  sheetOf?: (trial: string) => AsyncIterable<FileChunk>;
}

async function present(
  audit: Audit,
  { json, html, exportCases: cases }: AuditOptions,
  { files, sheetOf }: Origin,
): Promise<void> {
  if (json) printJson(audit);
  else process.stdout.write(renderAudit(audit, viewOptionsOf(process.stdout)));
  printWarnings(audit.warnings);
  if (cases) await writeOutput(cases, await writeTable(caseTable(audit), tableFormatOf(cases) as TableFormat), files);
  if (!html) return;
  const { renderAuditPage } = await import("../../views/studies/audit/page.tsx");
  await writeOutput(html, await renderAuditPage(audit, sheetOf), files);
}
