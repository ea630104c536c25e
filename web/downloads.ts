import { guarded } from "../core/formats/results/guard.ts";

const PNG_SCALE = 2;
const PAINT = ["fill", "stroke", "color", "stop-color"];
const MARGIN = 16;
const LEGEND_LINE = 20;
const SVG = "http://www.w3.org/2000/svg";

export function save(file: Blob, title: string, extension: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["framegauge"];
  link.download = `${name.join("-")}.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Adds a byte-order mark, so that Excel reads UTF-8. Numbers stay numbers, and text never becomes a formula. */
export function csvOf(rows: string[][]): Blob {
  const field = (text: string): string => {
    if (/^([+-]?\d+(\.\d+)?%?)?$/.test(text)) return text;
    return `"${guarded(text).replaceAll('"', '""')}"`;
  };
  return new Blob(["\uFEFF", ...rows.map((row) => `${row.map(field).join(",")}\r\n`)], { type: "text/csv" });
}

export function cellsOf(table: HTMLTableElement): string[][] {
  return [...table.rows].map(({ cells }) =>
    [...cells].map((cell) => cell.querySelector("time")?.dateTime ?? textOf(cell)),
  );
}

/** Joins the lines of a cell with spaces. */
function textOf(cell: Element): string {
  // biome-ignore lint/performance/useDomNodeTextContent: only the layout knows where a line ends
  return (cell as HTMLElement).innerText.replaceAll("\n", " ").trim();
}

/** A figure's chart with its title and legend, in the colours that the page shows now. */
export function svgOf(figure: Element, titles: string[]): Blob {
  const chart = figure.querySelector<SVGSVGElement>(".chart svg") as SVGSVGElement;
  const legend = [...figure.querySelectorAll(".legend li")];
  const { width, height } = chart.viewBox.baseVal;
  const page = getComputedStyle(figure);
  const top = MARGIN + LEGEND_LINE * titles.length;
  const size = { width: width + 2 * MARGIN, height: top + height + LEGEND_LINE * legend.length + MARGIN };
  const svg = element("svg", { ...size, "font-family": "system-ui, sans-serif", "font-size": 13, fill: page.color });
  const text = (content: string, attributes: Attributes): Element =>
    Object.assign(element("text", attributes), { textContent: content });
  svg.append(
    element("rect", { ...size, fill: page.getPropertyValue("--surface") }),
    ...titles.map((title, line) =>
      text(title, { x: MARGIN, y: MARGIN + 12 + LEGEND_LINE * line, "font-weight": line ? 400 : 700 }),
    ),
    painted(chart, { x: MARGIN, y: top, overflow: "visible" }),
    ...legend.flatMap((entry, line) => {
      const y = top + height + LEGEND_LINE * line + 4;
      const swatch = entry.querySelector("svg") as Element;
      return [painted(swatch, { x: MARGIN, y }), text(entry.textContent, { x: MARGIN + 26, y: y + 11 })];
    }),
  );
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

export async function pngOf(svg: Blob): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

type Attributes = Record<string, string | number>;

function element(name: string, attributes: Attributes): Element {
  return withAttributes(document.createElementNS(SVG, name), attributes);
}

function withAttributes(target: Element, attributes: Attributes): Element {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, String(value));
  return target;
}

/** A copy that needs no style sheet: each variable has become its colour. */
function painted(original: Element, attributes: Attributes): Element {
  const copy = original.cloneNode(true) as Element;
  const copies = [copy, ...copy.querySelectorAll("*")];
  [original, ...original.querySelectorAll("*")].forEach((source, index) => {
    for (const name of PAINT.filter((paint) => source.hasAttribute(paint))) {
      copies[index]?.setAttribute(name, getComputedStyle(source).getPropertyValue(name));
    }
  });
  return withAttributes(copy, { ...attributes, color: getComputedStyle(original).color });
}
