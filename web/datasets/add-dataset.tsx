import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { refuseProblems } from "../../core/base/errors.ts";
import { ENUM_WORDS } from "../../protos/enums.ts";
import type { DatasetCheck, UnknownTable } from "../../protos/types.ts";
import { Section } from "../../views/html/parts.tsx";
import { call, type RequestOf } from "../api.ts";
import { go, href } from "../location.ts";
import { type Control, readControls, type Values, valuesFor } from "../parts/control.ts";
import { OwnForm } from "../parts/dialog-button.tsx";
import { Controls, Field } from "../parts/forms.tsx";
import { type Named, type UploadProgress, uploadAll, uploadVideos } from "./upload.ts";

type Request = RequestOf<"checkDataset">;

const SOURCES = [
  { field: "path", label: "Dataset file", isFolder: false, required: true },
  { field: "videos", label: "Video folder", isFolder: true, required: true },
  {
    field: "backgrounds",
    label: "Backgrounds",
    isFolder: true,
    hint: "Videos for the short-video and long-video contexts.",
  },
  { field: "passages", label: "Passages", isFolder: false, hint: "Texts for the long-text and interleaved contexts." },
  { field: "subtitles", label: "Subtitles", isFolder: true, hint: "For Video-MME and LongVideoBench." },
];
const PATHS = SOURCES.map((source): Control => ({ ...source, takes: "text" }));
const OPTIONS: Control[] = [
  { field: "name", label: "Name", takes: "text", placeholder: "As the file's" },
  { field: "where", label: "Where", takes: "pairs", placeholder: "task=OCR" },
  { field: "skipBadRows", label: "Skip bad rows", takes: "nothing" },
  { field: "keepHiddenAnswers", label: "Keep hidden answers", takes: "nothing" },
];
const PARTS = {
  question: "Question",
  answer: "Answer",
  video: "Video",
  id: "Id",
  task: "Task",
  start: "Start",
  end: "End",
};

function columnControls(columns?: string[]): Control[] {
  return [
    ...Object.entries(PARTS).map(
      ([part, label]): Control => ({ field: `columns.${part}`, label: `${label} column`, takes: columns ?? "text" }),
    ),
    {
      field: "columns.options",
      label: "Option columns",
      takes: "texts",
      hint: "One with a list, or one for each option.",
    },
    { field: "columns.answerAs", label: "Answer is written as", takes: ENUM_WORDS.AnswerForm },
  ];
}

export function AddDataset(): VNode {
  const [isUpload, setIsUpload] = useState(true);
  const [progress, setProgress] = useState<UploadProgress>();
  const [unknown, setUnknown] = useState<UnknownTable>();
  const chosen = useRef<Record<string, File[]>>({});

  async function uploadAndCheck(request: Request): Promise<DatasetCheck> {
    const named = (field: string): Named => (chosen.current[field] ?? []).map((file) => [file.name, file]);
    const send = (field: string): Promise<Record<string, string>> => uploadAll(named(field), setProgress);
    const [first, ...more] = Object.entries(await send("path"));
    const table =
      more.length > 0 ? { file: "tables", tables: await send("path") } : { file: first?.[0] ?? "", sha256: first?.[1] };
    // The table goes first, so that its columns are named before the videos are waited for.
    const early = await call("checkDataset", { ...request, upload: table });
    if (early.unknownTable) return early;
    const upload = {
      ...table,
      ...(await uploadVideos(chosen.current.videos ?? [], setProgress)),
      backgrounds: (await uploadVideos(chosen.current.backgrounds ?? [], setProgress)).videos,
      subtitles: await send("subtitles"),
      passages: Object.values(await send("passages"))[0],
    };
    setProgress(undefined);
    return call("checkDataset", { ...request, upload });
  }

  async function register(values: Values): Promise<void> {
    const request = readControls<Request>([...(isUpload ? [] : PATHS), ...OPTIONS, ...columnControls()], values);
    const checking = isUpload ? uploadAndCheck(request) : call("checkDataset", request);
    const { problems, dataset, unknownTable } = await checking.finally(() => setProgress(undefined));
    if (unknownTable) setUnknown(unknownTable);
    refuseProblems("DATASET_INVALID", "the dataset", problems);
    go(href(["datasets", dataset?.id ?? ""]));
  }

  const sources = (from: number, to?: number): VNode =>
    isUpload ? (
      <div class="fields">
        {SOURCES.slice(from, to).map(({ field, label, hint, required, isFolder }) => (
          <Field key={field} label={label} hint={hint}>
            <input
              type="file"
              required={required}
              multiple={field === "path"}
              {...{ webkitdirectory: isFolder }}
              onChange={({ currentTarget }) => {
                chosen.current[field] = [...(currentTarget.files ?? [])];
              }}
            />
          </Field>
        ))}
      </div>
    ) : (
      <Controls of={PATHS.slice(from, to)} />
    );
  const choose = (upload: boolean) => (): void => {
    chosen.current = upload === isUpload ? chosen.current : {};
    setIsUpload(upload);
  };
  const columns = columnControls(unknown?.columns);
  return (
    <Section title="Add a dataset" caption="Every row and every video is checked.">
      <fieldset class="chips" aria-label="Where the files are">
        <button type="button" aria-pressed={isUpload} onClick={choose(true)}>
          From this computer
        </button>
        <button type="button" aria-pressed={!isUpload} onClick={choose(false)}>
          By paths on the server
        </button>
      </fieldset>
      <OwnForm needs="checkDataset" submit="Check and register" onSubmit={register}>
        {sources(0, 2)}
        <details open={unknown !== undefined}>
          <summary>Columns</summary>
          <p class="note muted">Only for a table in no format that framegauge knows.</p>
          <Controls
            key={unknown?.columns.join()}
            of={columns}
            initial={valuesFor(columns, { columns: unknown?.suggested })}
            short
          />
        </details>
        <details>
          <summary>More options</summary>
          {sources(2)}
          <Controls of={OPTIONS} />
        </details>
        {progress && <UploadBar {...progress} />}
      </OwnForm>
    </Section>
  );
}

function UploadBar({ doing, done, bytes }: UploadProgress): VNode {
  const megabytes = (count: number): string => (count / 1e6).toFixed(1);
  return (
    <div class="progress upload">
      <progress max={bytes} value={done} aria-label="Upload" />
      <span>{`${doing} ${megabytes(done)} of ${megabytes(bytes)} MB. Keep this page open.`}</span>
    </div>
  );
}
