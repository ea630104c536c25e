import type { VNode } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { MediumContext } from "../views/html/medium.ts";
import { DatasetPage } from "./datasets/dataset.tsx";
import { DatasetsPage } from "./datasets/datasets.tsx";
import { EvaluationPage } from "./evaluations/evaluation.tsx";
import { EvaluationsPage } from "./evaluations/evaluations.tsx";
import { NewEvaluationPage } from "./evaluations/new-evaluation.tsx";
import { href, type Place, usePlace } from "./location.ts";
import { CheckpointPage } from "./models/checkpoint.tsx";
import { ModelPage } from "./models/model.tsx";
import { ModelsPage } from "./models/models.tsx";
import { SuitePage } from "./models/suite.tsx";
import { ComparisonPage } from "./pages/comparison.tsx";
import { ComparisonsPage } from "./pages/comparisons.tsx";
import { LeaderboardPage } from "./pages/leaderboard.tsx";
import { SweepPage, SweepsPage } from "./pages/sweeps.tsx";
import { BROWSER } from "./parts/medium.tsx";
import { Page } from "./parts/page.tsx";
import { Empty, Failure } from "./parts/states.tsx";
import { ProbeBuildPage } from "./probes/build.tsx";
import { useIdentity } from "./roles.ts";
import { Session, signOut } from "./session.tsx";
import { TeamPage } from "./team/team.tsx";

const AREAS = {
  models: "Models",
  evaluations: "Evaluations",
  comparisons: "Comparisons",
  sweeps: "Sweeps",
  leaderboard: "Leaderboard",
  datasets: "Datasets",
  team: "Team",
};

function pageAt({ path: [area = "models", name, part, inner], query }: Place): VNode {
  switch (area) {
    case "models":
      if (!name) return <ModelsPage />;
      if (part === "suite") return <SuitePage model={name} />;
      return inner ? <CheckpointPage model={name} checkpoint={inner} /> : <ModelPage model={name} query={query} />;
    case "evaluations":
      if (!name) return <EvaluationsPage query={query} />;
      return name === "new" ? (
        <NewEvaluationPage query={query} />
      ) : (
        <EvaluationPage id={name} tab={part} query={query} />
      );
    case "comparisons":
      return name ? <ComparisonPage id={name} query={query} /> : <ComparisonsPage query={query} />;
    case "sweeps":
      return name ? <SweepPage id={name} /> : <SweepsPage query={query} />;
    case "leaderboard":
      return <LeaderboardPage query={query} />;
    case "datasets":
      if (name === "builds" && part) return <ProbeBuildPage id={part} tab={inner} query={query} />;
      return name ? <DatasetPage id={name} /> : <DatasetsPage query={query} />;
    case "team":
      return <TeamPage />;
    default:
      return (
        <Page title="There is no such page">
          <Empty title="The link may have been cut short.">
            <a href={href(["models"])}>Go to the models</a>
          </Empty>
        </Page>
      );
  }
}

export function App(): VNode {
  return (
    <Session>
      <MediumContext.Provider value={BROWSER}>
        <Shell />
      </MediumContext.Provider>
    </Session>
  );
}

function Shell(): VNode {
  const place = usePlace();
  const identity = useIdentity();
  const main = useRef<HTMLElement>(null);
  const address = href(place.path);
  const shown = useRef(address);
  useLayoutEffect(() => {
    if (shown.current === address) return;
    shown.current = address;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [address]);
  const [area = "models"] = place.path;
  return (
    <>
      <header class="bar">
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <a class="brand" href={href(["models"])}>
          <img src="icon.svg" alt="" width={22} height={22} />
          framegauge
        </a>
        <nav aria-label="Main">
          {Object.entries(AREAS).map(([name, label]) => (
            <a href={href([name])} aria-current={name === area ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        {identity && !identity.local && (
          <p class="who">
            <span class="muted">
              {identity.team} · {identity.role}
            </span>
            <button type="button" class="small" onClick={signOut}>
              Sign out
            </button>
          </p>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        <Guarded key={address} place={place} />
      </main>
    </>
  );
}

/** An error boundary: when one page throws, the others can still be reached. */
function Guarded({ place }: { place: Place }): VNode {
  const [error, reset] = useErrorBoundary(console.error);
  return error ? <Failure error={error} retry={reset} /> : pageAt(place);
}
