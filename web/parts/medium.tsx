import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { CALIBRATION_NOTICE } from "../../core/base/wording.ts";
import { type Chart, drawChart } from "../../views/charts/chart.ts";
import type { Medium } from "../../views/html/medium.ts";
import { inAppWords } from "../advice.ts";
import { cellsOf, csvOf, pngOf, save, svgOf } from "../downloads.ts";

/** Charts are drawn at their true width, and they and tables can be downloaded. */
export const BROWSER: Medium = { Drawing, Sheet, reword: inAppWords };

function Drawing({ chart }: { chart: Chart }): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measured = holder.current as HTMLDivElement;
    // Drawing changes the height, which is not allowed inside a ResizeObserver callback.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => setWidth(measured.clientWidth)));
    observer.observe(measured);
    setWidth(measured.clientWidth);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (width > 0) holder.current?.replaceChildren(drawChart(chart, width, document));
  }, [chart, width]);

  const svg = (): Blob => {
    const figure = holder.current?.closest("figure") as Element;
    return svgOf(figure, [chart.title, subjectAround(figure)]);
  };
  return (
    <>
      <div class="chart" ref={holder} />
      <div class="downloads">
        <Download title={chart.title} format="SVG" make={svg} />
        <Download title={chart.title} format="PNG" make={() => pngOf(svg())} />
      </div>
    </>
  );
}

/** A downloaded chart must still name its subject, and say if it is a calibration. */
function subjectAround(figure: Element): string {
  const page = figure.closest("article, main");
  const subject = page?.querySelector("h1, h2")?.textContent ?? "";
  return page?.textContent.includes(CALIBRATION_NOTICE) || page?.querySelector(".calibration")
    ? `Calibration, not a real model: ${subject}`
    : subject;
}

function Sheet({ title, children }: { title: string; children: ComponentChildren }): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const csv = (): Blob => csvOf(cellsOf(holder.current?.querySelector("table") as HTMLTableElement));
  return (
    <div class="sheet" ref={holder}>
      {children}
      <div class="downloads">
        <Download title={title} format="CSV" make={csv} />
      </div>
    </div>
  );
}

export function Download({
  title,
  format,
  make,
}: {
  title: string;
  format: string;
  make(): Blob | Promise<Blob>;
}): VNode {
  return (
    <button
      type="button"
      class="quiet"
      aria-label={`Download ${title} as ${format}`}
      onClick={async ({ currentTarget }) => {
        const subject = (
          currentTarget.closest("[data-subject]") ?? document.querySelector("[data-subject]")
        )?.getAttribute("data-subject");
        save(await make(), `${subject} ${title}`, format.toLowerCase());
      }}
    >
      ↓ {format}
    </button>
  );
}
