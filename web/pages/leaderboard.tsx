import type { VNode } from "preact";
import type { Board, BoardRow, Protocol } from "../../protos/types.ts";
import { Section, Table } from "../../views/html/parts.tsx";
import { PROTOCOL_NAMES } from "../../views/protocols/index.ts";
import { leaderboardOf, REASONS } from "../../views/reports/leaderboard-columns.ts";
import { call } from "../api.ts";
import { useLoad } from "../loading.ts";
import { href, type Query, setQuery } from "../location.ts";
import { datasetOptions, useDatasets } from "../parts/evaluation-table.tsx";
import { Select } from "../parts/forms.tsx";
import { CalibrationTag, Pager } from "../parts/labels.tsx";
import { Page } from "../parts/page.tsx";
import { Empty, Loaded } from "../parts/states.tsx";

export function LeaderboardPage({ query }: { query: Query }): VNode {
  const { dataset, protocol, page } = query;
  const request = { dataset, protocol: protocol as Protocol | undefined, pageToken: page, pageSize: 20 };
  const load = useLoad((options) => call("getLeaderboard", request, options), [request]);
  const datasets = useDatasets().value ?? [];
  return (
    <Page title="Leaderboard" about="Checkpoints are ranked together only where dataset and settings are the same.">
      <div class="filters">
        <Select
          label="Dataset"
          options={[["", "All"], ...datasetOptions(datasets)]}
          value={dataset}
          onChange={(chosen) => setQuery({ dataset: chosen, page: undefined })}
        />
        <Select
          label="Protocol"
          options={[["", "All"], ...PROTOCOL_NAMES]}
          value={protocol}
          onChange={(chosen) => setQuery({ protocol: chosen, page: undefined })}
        />
      </div>
      <Loaded load={load}>
        {({ boards, nextPageToken }) => (
          <>
            {boards
              .toSorted((a, b) => b.ranked.length - a.ranked.length)
              .map((board) => (
                <BoardSection board={board} />
              ))}
            {boards.length === 0 && (
              <Empty title="There is nothing to rank">
                A checkpoint is ranked once <a href={href(["evaluations"])}>an evaluation</a> of it has completed.
              </Empty>
            )}
            <Pager path={["leaderboard"]} query={query} next={nextPageToken} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function BoardSection({ board: { dataset, label, settings, ranked, unranked } }: { board: Board }): VNode {
  const board = leaderboardOf(settings);
  const columns = Object.entries(board.columns);
  const rowOf = (row: BoardRow): { cells: (VNode | string)[] } => ({
    cells: [
      <>
        <a href={href(["evaluations", row.evaluation])}>
          {row.model} @ {row.checkpoint}
        </a>
        {row.calibration && <CalibrationTag />}
      </>,
      row.rank ? String(row.rank) : `none: ${REASONS[row.unrankedReason ?? "no-figure"]}`,
      ...columns.map(([, cell]) => cell(row)),
    ],
  });
  return (
    <Section title={dataset} caption={label}>
      <Table
        title={`${dataset} ${label}`}
        class="words-2"
        columns={["Checkpoint", "Rank", ...columns.map(([name]) => name)]}
        rows={[...ranked, ...unranked].map(rowOf)}
      />
      {board.note && <p class="note muted">{board.note}</p>}
    </Section>
  );
}
