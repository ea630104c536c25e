import { CsvError, type Options, parse } from "csv-parse/sync";
import { UnreadableFile } from "../source.ts";
import { type GridLine, HEADER_SEARCH_LINES, headerIndex, noHeader } from "./grid.ts";
import { checkRows } from "./size.ts";
import { LINE_BREAK } from "./text.ts";

const DELIMITERS = [",", "\t", ";", "|"];

/** The lines of CSV or TSV from the header on. The header tells the delimiter. */
export function delimitedLines(text: string, known: readonly string[]): GridLine[] {
  let offset = 0;
  // Splitting on a capture keeps the breaks, at the odd places.
  const pieces = text.split(new RegExp(`(${LINE_BREAK.source})`), 2 * HEADER_SEARCH_LINES);
  for (const [index, piece] of pieces.entries()) {
    const row = index / 2 + 1;
    const delimiter = DELIMITERS.find((candidate) => {
      const cells = piece.split(candidate).map((cell) => cell.replaceAll('"', ""));
      return headerIndex([{ row, cells }], known) === 0;
    });
    if (delimiter) return parseLines(text.slice(offset), row, delimiter);
    offset += piece.length;
  }
  throw noHeader(known);
}

/** Strict parsing comes first, since only it reads every well-formed file exactly. Relaxed parsing is the fallback. */
function parseLines(text: string, firstRow: number, delimiter: string): GridLine[] {
  try {
    return parseWith(text, firstRow, { delimiter });
  } catch (error) {
    if (!(error instanceof UnclosedQuote)) throw error;
    // Spaces around quoted cells, or quotes inside plain ones.
  }
  try {
    return parseWith(text, firstRow, { delimiter, trim: true });
  } catch {
    const lines = parseWith(text, firstRow, { delimiter, ltrim: true, relax_quotes: true });
    // A relaxed parser lets an unclosed quote swallow the rows up to the next quote.
    const swallowing = lines.find(({ cells }) => cells.some((cell) => /^".*[\r\n]/.test(String(cell))));
    if (swallowing) throw new UnclosedQuote(swallowing.row);
    return lines;
  }
}

function parseWith(text: string, firstRow: number, options: Options): GridLine[] {
  const lines: GridLine[] = [];
  let row = firstRow;
  try {
    parse(text, {
      ...options,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      on_record: (cells: string[]) => {
        checkRows(lines.push({ row, cells }) - 1);
        row += cells.join(" ").split(LINE_BREAK).length;
        return null;
      },
    });
  } catch (error) {
    throw error instanceof CsvError ? new UnclosedQuote(row) : error;
  }
  return lines;
}

class UnclosedQuote extends UnreadableFile {
  constructor(row: number) {
    super('A quoted cell is not closed. Inside one, write a quote twice: "".', row);
  }
}
