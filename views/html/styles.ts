/** The style sheet of the HTML report, on which that of the web app builds. */
export const STYLES = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --surface: #fff; --text: #1a1f29; --muted: #586174; --line: #dde1e8;
  --accent: #1f5fd0; --alert: #bd3f08; --good: #17754a;
  --series-1: #1f5fd0; --series-2: #bd3f08; --series-3: #0b7f6b; --series-4: #8b46c9; --series-5: #8f6a00; --series-6: #c22f7e;
  --notice: #fff5da; --notice-line: #b97d00; --loss: 232 106 23; --gain: 52 128 235;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --surface: #181d26; --text: #e8ebf1; --muted: #9ea8ba; --line: #2c3442;
    --accent: #74a9ff; --alert: #ff9257; --good: #5fd39a;
    --series-1: #74a9ff; --series-2: #ff9257; --series-3: #4fd1b8; --series-4: #c79bf5; --series-5: #e6c04f; --series-6: #f58bc2;
    --notice: #33290f; --notice-line: #e0ac3c; --loss: 214 96 20;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 62rem; margin: 0 auto; padding: 2.5rem 1.25rem; }
h1, h2, p, dl, dd, ul { margin: 0; }
h1 { font-size: 1.9rem; line-height: 1.2; margin: .2rem 0 .3rem; }
h2 { font-size: 1.15rem; }
h1, header p, li, dd { overflow-wrap: anywhere; }
header { margin-bottom: 1.5rem; }
.kicker { color: var(--accent); font-size: .8rem; font-weight: 700; letter-spacing: .06em; text-transform: uppercase; }
.muted, .figures .meaning, .facts dt, thead { color: var(--muted); }
section, .notice { margin-top: 1rem; padding: 1.25rem 1.5rem; border: 1px solid var(--line); border-radius: .6rem; }
section { background: var(--surface); }
section > p + *, section > h2 + :not(p) { margin-top: 1rem; }
.notice { background: var(--notice); border-color: var(--notice-line); padding-block: .9rem; }
.notice ul { margin-top: .3rem; padding-left: 1.2rem; }
.summary { border-left: .4rem solid var(--verdict, var(--notice-line)); }
.summary.biased { --verdict: var(--alert); }
.summary.not-detected { --verdict: var(--accent); }
.summary h2 { font-size: 1.5rem; }
.summary p { font-size: 1.1rem; overflow-wrap: anywhere; }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.5rem; margin-top: .6rem; padding: 0; list-style: none; }
.legend svg { margin-right: .3rem; color: var(--text); vertical-align: -.1rem; }
.findings th, .findings td { padding-block: .25rem; }
.findings .marked > * { font-weight: 700; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(8rem, 1fr)); gap: 1rem 1.25rem; }
.figures div { border-top: 1px solid var(--line); padding-top: .7rem; }
.figures dt { font-size: .85rem; font-weight: 600; }
.figures .value { font-size: 1.8rem; font-weight: 650; line-height: 1.25; }
.figures .beside, .figures .meaning, .note { font-size: .85rem; }
section > .note { margin-top: 1rem; }
figure { margin: 0; }
figure + * { margin-top: 1rem; }
.chart svg { display: block; width: 100%; height: auto; overflow: visible; white-space: pre; }
.chart.narrow { display: none; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .45rem .6rem; text-align: right; white-space: nowrap; }
thead th { font-size: .85rem; font-weight: 600; }
tbody th { font-weight: 500; }
tbody tr { border-top: 1px solid var(--line); }
tr > :first-child {
  position: sticky; left: 0; padding-left: 0; background: var(--surface); text-align: left;
}
/* A cell has no least width of its own, so a name breaks in a box that has one. */
.name { width: max-content; max-width: min(20rem, 42vw); white-space: normal; overflow-wrap: anywhere; }
.tasks tr > :last-child, .outcomes tr > :last-child { padding-left: 1.5rem; text-align: left; }
.outcomes tr > :last-child { width: 60%; white-space: normal; }
.heat tr > :not(:first-child) { width: 7%; padding-inline: .2rem; text-align: center; }
.heat td { border: 2px solid var(--surface); print-color-adjust: exact; }
.heat tfoot { font-weight: 700; }
.facts { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .3rem 1.5rem; font-size: .9rem; }
.facts dd { white-space: pre-wrap; }
.scroll + .scroll, .case { margin-top: 1.25rem; }
.case { padding-top: 1rem; border-top: 1px solid var(--line); overflow-wrap: anywhere; }
.case h3 { margin: 0; font-size: 1rem; }
.sheets { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 22rem), 1fr)); gap: .75rem; margin-top: .6rem; }
.sheets figure { margin: 0; font-weight: 600; }
.sheets img { display: block; width: 100%; }
footer { margin-top: 1.25rem; }
@media screen and (max-width: 40rem) {
  main { padding: 1.25rem .6rem; }
  h1 { font-size: 1.45rem; }
  section, .notice { padding: 1rem .8rem; }
  table { font-size: .8rem; }
  .chart.wide { display: none; }
  .chart.narrow { display: block; }
  th, td { padding-inline: .5rem 0; }
  .stacked, .stacked > * { display: block; min-width: min-content; }
  .stacked tr { display: grid; padding-block: .3rem; }
  .stacked th, .stacked td { padding: .1rem 0; }
  thead th { font-size: .68rem; }
  .heat tr { grid-template-columns: repeat(var(--positions), minmax(1.9rem, 1fr)); }
  .heat tr > :not(:first-child) { width: auto; padding: .25rem 0; }
  .heat [colspan] { grid-column: 1 / -1; }
  .tasks tr { grid-template-columns: repeat(6, minmax(3.2rem, 1fr)); }
  .tasks tr > :last-child { grid-area: 1 / 4 / 2 / -1; padding: .1rem 0; text-align: right; }
  .stacked .name { max-width: 80vw; }
  .outcomes tr { grid-template-columns: 2fr 1fr 1fr; }
  .outcomes tr > :last-child { grid-column: 1 / -1; width: auto; padding: 0; }
  .heat tr > :first-child { grid-column: 1 / -1; }
  .tasks tr > :first-child { grid-column: 1 / 4; }
  .heat thead th:first-child, .outcomes thead th:last-child { display: none; }
  .facts { grid-template-columns: minmax(0, 1fr); gap: 0; }
  .facts dd { margin-bottom: .5rem; }
}
@media print {
  body { background: none; font-size: 12px; }
  main { max-width: none; padding: 0; }
  section, tr { break-inside: avoid; }
  .figures { grid-template-columns: repeat(5, 1fr); }
  .scroll { overflow: visible; }
}
`;
