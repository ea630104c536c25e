/** Every page of a list, in order. */
export async function allPages<Page extends { nextPageToken?: string }>(
  read: (pageToken: string | undefined) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  do pages.push(await read(pages.at(-1)?.nextPageToken));
  while (pages.at(-1)?.nextPageToken);
  return pages;
}
