import { parseHTML } from "linkedom";
import type { ComponentChildren } from "preact";
import { renderToStaticMarkup } from "preact-render-to-string";
import { drawChart } from "../charts/chart.ts";
import { type Medium, MediumContext } from "./medium.ts";
import { STYLES } from "./styles.ts";

/** A drawing that shrank to fit a phone would have unreadable labels, so the page holds one of each size. */
const CHART_WIDTHS = { wide: 900, narrow: 350 };

const FILE: Medium = {
  Drawing: ({ chart }) =>
    Object.entries(CHART_WIDTHS).map(([size, width]) => {
      const { outerHTML } = drawChart(chart, width, parseHTML("<html></html>").document);
      return <div class={`chart ${size}`} dangerouslySetInnerHTML={{ __html: outerHTML }} />;
    }),
  reword: (text) => text,
  Sheet: ({ children }) => children,
};

interface Heading {
  kind: string;
  subject: string;
  basis: string;
}

/** One page that needs no network and no script. */
export function renderPage({ kind, subject, basis }: Heading, sections: ComponentChildren): string {
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta
          http-equiv="Content-Security-Policy"
          content="default-src 'none'; img-src data:; style-src 'unsafe-inline'"
        />
        <title>{`${kind}: ${subject}`}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLES }} />
      </head>
      <body>
        <main>
          <header>
            <p class="kicker">framegauge · {kind}</p>
            <h1>{subject}</h1>
            <p class="muted">{basis}</p>
          </header>
          <MediumContext.Provider value={FILE}>{sections}</MediumContext.Provider>
        </main>
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToStaticMarkup(page)}\n`;
}
