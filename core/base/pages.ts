type ReadPage<Page> = (pageToken: string | undefined) => Promise<Page>;

/** Every page of a list, as it comes. */
export async function* pagesOf<Page extends { nextPageToken?: string }>(read: ReadPage<Page>): AsyncIterable<Page> {
  let pageToken: string | undefined;
  do {
    const page = await read(pageToken);
    yield page;
    pageToken = page.nextPageToken;
  } while (pageToken);
}

export async function allPages<Page extends { nextPageToken?: string }>(read: ReadPage<Page>): Promise<Page[]> {
  const pages: Page[] = [];
  for await (const page of pagesOf(read)) pages.push(page);
  return pages;
}
