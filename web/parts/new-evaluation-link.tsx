import type { VNode } from "preact";
import { href, type Query } from "../location.ts";
import { LinkButton } from "./forms.tsx";

export function NewEvaluationLink({ query }: { query?: Query }): VNode {
  return (
    <LinkButton
      label="New evaluation"
      class="primary"
      needs="createEvaluation"
      to={href(["evaluations", "new"], query)}
    />
  );
}
