/** Markup that is safe to put in a page as it is. */
export class Html {
  readonly markup: string;

  /** For markup that this program wrote. Anything that holds a user's text is built with `html`. */
  constructor(markup: string) {
    this.markup = markup;
  }
}

type Content = Html | string | number | false | undefined | Content[];

/** A template whose values are escaped unless they are Html. Quote every attribute that takes a value. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(literals.map((literal, index) => literal + render(values[index])).join(""));
}

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === undefined) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
