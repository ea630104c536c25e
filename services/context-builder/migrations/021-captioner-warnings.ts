export const captionerWarnings: string[] = ["alter table builds add captioner_warnings json"];
