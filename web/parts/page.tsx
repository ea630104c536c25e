import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";

interface PageProps {
  title: string;
  /** The breadcrumbs, as labels and addresses. */
  trail?: [string, string][];
  about?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, trail = [], about, actions, children }: PageProps): VNode {
  useEffect(() => {
    document.title = `${title} · framegauge`;
  }, [title]);
  return (
    <>
      <header class="title">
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
