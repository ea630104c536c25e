import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { FramegaugeError } from "../core/base/errors.ts";

export interface Load<T> {
  value: T | undefined;
  error: unknown;
  /** Keeps the value until the next one comes. */
  reload(): void;
}

type Source<T> = (options: { signal: AbortSignal }) => Promise<T> | AsyncIterable<T>;

const RETRY_MS = 3000;

/**
 * Loads a value, or follows a stream of them, afresh whenever `inputs` change. It loads again after the time that
 * `refreshMs` gives, and after the server was unavailable.
 */
export function useLoad<T>(source: Source<T>, inputs: unknown[], refreshMs?: (value: T) => number | false): Load<T> {
  const subject = JSON.stringify(inputs);
  const [state, setState] = useState<{ subject: string; value?: T; error?: unknown }>({ subject });
  const [turn, setTurn] = useState(0);
  const reload = (): void => setTurn((last) => last + 1);

  // `subject` represents all the inputs that the source reads.
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const again = (delay: number | false | undefined): void => {
      if (!delay || signal.aborted) return;
      const timer = setTimeout(() => (document.hidden ? again(delay) : reload()), delay);
      signal.addEventListener("abort", () => clearTimeout(timer));
    };
    async function follow(): Promise<void> {
      const result = source({ signal });
      let last: T | undefined;
      for await (last of Symbol.asyncIterator in result ? result : [result]) {
        if (signal.aborted) return;
        setState({ subject, value: last });
      }
      if (last !== undefined) again(refreshMs?.(last));
    }
    follow().catch((error) => {
      if (signal.aborted) return;
      setState((before) => ({ subject, value: before.subject === subject ? before.value : undefined, error }));
      // If the key was revoked during a stream, the next call detects it.
      if (error instanceof FramegaugeError && ["unavailable", "unauthenticated"].includes(error.code)) again(RETRY_MS);
    });
    return () => controller.abort();
  }, [subject, turn]);

  const { value, error } = state.subject === subject ? state : { value: undefined, error: undefined };
  return { value, error, reload };
}

/** How often a list is read again. */
export function pollingMs(isBusy: boolean): number {
  return isBusy ? 2000 : 15_000;
}

export interface Action {
  busy: boolean;
  error: unknown;
  /** Does nothing while the previous action is still running. */
  run(work: () => Promise<unknown>): void;
}

export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  const isBusy = useRef(false);
  function run(work: () => Promise<unknown>): void {
    if (isBusy.current) return;
    isBusy.current = true;
    setState({ busy: true });
    const end = (error?: unknown): void => {
      isBusy.current = false;
      setState({ busy: false, error });
    };
    Promise.resolve()
      .then(work)
      .then(() => end(), end);
  }
  return { busy: state.busy, error: state.error, run };
}

/** True from the time that the element first comes near the screen. */
export function useSeen<Seen extends Element>(): [RefObject<Seen | null>, boolean] {
  const element = useRef<Seen>(null);
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setSeen(true),
      { root: element.current?.closest("dialog"), rootMargin: "600px" },
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, seen];
}
