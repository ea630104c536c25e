import * as bargauge from "@grafana/grafana-foundation-sdk/bargauge";
import * as common from "@grafana/grafana-foundation-sdk/common";
import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import { DataqueryBuilder } from "@grafana/grafana-foundation-sdk/prometheus";
import * as stat from "@grafana/grafana-foundation-sdk/stat";
import * as timeseries from "@grafana/grafana-foundation-sdk/timeseries";

/** PromQL by legend. */
export type Queries = Record<string, string>;
export type Panel = timeseries.PanelBuilder | stat.PanelBuilder | bargauge.PanelBuilder;

// biome-ignore lint/suspicious/noTemplateCurlyInString: Grafana fills it in.
const datasource = { type: "prometheus", uid: "${datasource}" };

function targetsOf(queries: Queries): DataqueryBuilder[] {
  return Object.entries(queries).map(([legend, expr], index) =>
    new DataqueryBuilder().refId("ABCDEFGH".charAt(index)).expr(expr).legendFormat(legend),
  );
}

function presentValues(queries: Queries): DataqueryBuilder[] {
  return targetsOf(queries).map((target) => target.instant());
}

function lastValue(): common.ReduceDataOptionsBuilder {
  return new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]);
}

function plainColour(): dashboard.FieldColorBuilder {
  return new dashboard.FieldColorBuilder().mode(dashboard.FieldColorModeId.Fixed).fixedColor("blue");
}

export function chart(title: string, unit: string, queries: Queries): timeseries.PanelBuilder {
  return new timeseries.PanelBuilder()
    .title(title)
    .unit(unit)
    .datasource(datasource)
    .targets(targetsOf(queries))
    .legend(new common.VizLegendOptionsBuilder().showLegend(true))
    .span(8)
    .height(8);
}

/** A score holds until the next checkpoint, so no slope is drawn between two. */
export function steps(title: string, unit: string, queries: Queries): timeseries.PanelBuilder {
  return chart(title, unit, queries).lineInterpolation(common.LineInterpolation.StepAfter);
}

/** Shades the area between two of a chart's legends. */
export function shaded(panel: timeseries.PanelBuilder, lower: string, upper: string): Panel {
  const edge = [
    { id: "custom.lineWidth", value: 0 },
    { id: "custom.showPoints", value: "never" },
    { id: "color", value: { mode: "fixed", fixedColor: "gray" } },
  ];
  const fill = [
    { id: "custom.fillBelowTo", value: lower },
    { id: "custom.fillOpacity", value: 25 },
  ];
  return panel.overrideByName(lower, edge).overrideByName(upper, [...edge, ...fill]);
}

/** Shows the legends, for series whose labels are the news. */
export function names(title: string, queries: Queries): Panel {
  return new stat.PanelBuilder()
    .title(title)
    .datasource(datasource)
    .targets(presentValues(queries))
    .reduceOptions(lastValue())
    .textMode(common.BigValueTextMode.Name)
    .colorMode(common.BigValueColorMode.None)
    .span(6)
    .height(4);
}

export function bars(title: string, unit: string, queries: Queries): bargauge.PanelBuilder {
  return new bargauge.PanelBuilder()
    .title(title)
    .unit(unit)
    .datasource(datasource)
    .targets(presentValues(queries))
    .reduceOptions(lastValue())
    .orientation(common.VizOrientation.Vertical)
    .displayMode(common.BarGaugeDisplayMode.Basic)
    .colorScheme(plainColour())
    .span(8)
    .height(8);
}

export function labelVariable(label: string, series: string): dashboard.QueryVariableBuilder {
  return new dashboard.QueryVariableBuilder(label)
    .datasource(datasource)
    .query(`label_values(${series}, ${label})`)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .sort(dashboard.VariableSort.AlphabeticalAsc);
}

export function board(
  uid: string,
  title: string,
  since: string,
  rows: Record<string, Panel[]>,
): dashboard.DashboardBuilder {
  const builder = new dashboard.DashboardBuilder(title)
    .uid(uid)
    .tags(["framegauge"])
    .readonly()
    .refresh("1m")
    .time({ from: `now-${since}`, to: "now" })
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .withVariable(new dashboard.DatasourceVariableBuilder("datasource").type("prometheus"));
  let id = 0;
  for (const [row, panels] of Object.entries(rows)) {
    builder.withRow(new dashboard.RowBuilder(row).id(++id));
    for (const panel of panels) builder.withPanel(panel.id(++id));
  }
  return builder;
}
