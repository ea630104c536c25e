/** An element that must exist: reading past the end is a bug, not an `undefined` that turns into NaN. */
export function at<T>(values: ArrayLike<T>, index: number): T {
  const value = values[index];
  if (value === undefined) throw new RangeError(`No element at index ${index} of ${values.length}`);
  return value;
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** Groups keep the order in which their keys first appear. */
export function groupBy<T, Key>(values: Iterable<T>, keyOf: (value: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

/** Cuts values into pages, in order, each as full as the limit allows. A value over the limit gets its own page. */
export function paginate<T>(values: Iterable<T>, limit: number, sizeOf: (value: T) => number = () => 1): T[][] {
  const pages: T[][] = [];
  let room = 0;
  for (const value of values) {
    const size = sizeOf(value);
    if (pages.length === 0 || size > room) {
      pages.push([]);
      room = limit;
    }
    at(pages, pages.length - 1).push(value);
    room -= size;
  }
  return pages;
}

export async function joinPages<T>(pages: AsyncIterable<T[]>): Promise<T[]> {
  const all: T[][] = [];
  for await (const page of pages) all.push(page);
  return all.flat();
}
