import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { useDenial } from "../roles.ts";

interface PageProps {
  title: string;
  /** Starts the name of each download. Default: the title. */
  subject?: string;
  /** The breadcrumbs, as labels and addresses. */
  trail?: [string, string][];
  about?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, subject = title, trail = [], about, actions, children }: PageProps): VNode {
  const denial = useDenial("createEvaluation");
  useEffect(() => {
    document.title = `${title} · framegauge`;
  }, [title]);
  return (
    <>
      <header class="title" data-subject={subject}>
        <div>
          {trail.length > 0 && (
            <nav class="trail" aria-label="Breadcrumb">
              {trail.map(([label, address]) => (
                <a href={address}>{label}</a>
              ))}
            </nav>
          )}
          <h1>{title}</h1>
          {about && <p class="muted">{about}</p>}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </header>
      {actions && denial && (
        <p class="note muted">Your key has the read role, so what would change something is greyed out.</p>
      )}
      {children}
    </>
  );
}

export function Tabs({
  label,
  tabs,
}: {
  label: string;
  tabs: { name: string; address: string; current: boolean }[];
}): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ name, address, current }) => (
        <a href={address} aria-current={current ? "page" : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}
