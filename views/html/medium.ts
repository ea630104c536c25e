import { type ComponentChildren, type ComponentType, createContext } from "preact";
import type { Chart } from "../charts/chart.ts";

/** What differs between a report in a file and in the web app. Everything else in this folder serves both. */
export interface Medium {
  Drawing: ComponentType<{ chart: Chart }>;
  /** Rewords advice that names flags and commands, for a reader who has controls in their place. */
  reword(text: string): string;
  /** Goes around a table. */
  Sheet: ComponentType<{ title: string; children: ComponentChildren }>;
}

export const MediumContext = createContext<Medium>({
  Drawing: () => null,
  reword: (text) => text,
  Sheet: ({ children }) => children,
});
