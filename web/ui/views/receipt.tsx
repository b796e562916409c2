import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { FilePatch, TaskReceipt } from "../../host/page-api.ts";
import { counted, someOf, totalsOf } from "../../host/wording.ts";
import { call } from "../api.ts";
import { useFetched } from "../live.ts";
import { Badge } from "../parts/badge.tsx";
import { NoteView, Said } from "../parts/decision.tsx";
import { Diff } from "../parts/diff.tsx";
import { why } from "../parts/outcome.ts";
import { Loading, Problem } from "../parts/states.tsx";

const LISTED_FILES = 12;

/** Where a receipt's diff comes from: the record that it follows, its request, and its command. */
interface Source {
  key: string;
  load(): Promise<FilePatch[]>;
  command: string;
}

const taskSource = (id: string, { task }: TaskReceipt): Source => ({
  key: `workstream/${id}`,
  load: () => call("GET /api/page/workstreams/:id/diff", { id, query: { task } }),
  command: `afterturn diff ${id} --task ${task}`,
});

export function ChainReceipt({ id }: { id: string }) {
  const source: Source = {
    key: `chain/${id}`,
    load: () => call("GET /api/page/cards/:id/diff", { id }),
    command: `afterturn diff ${id}`,
  };
  const { value: receipt, error } = useFetched(
    () => call("GET /api/page/cards/:id/receipt", { id }),
    (key) => key === source.key,
  );
  if (receipt) return <Receipt source={source} receipt={receipt} title="Receipt" />;
  if (error) return <Problem>{error}</Problem>;
  return receipt === null ? <p class="muted">No agent has worked on it yet.</p> : <Loading />;
}

export function Receipts({ id }: { id: string }) {
  const { value: [latest, ...earlier] = [], error } = useFetched(
    () => call("GET /api/page/workstreams/:id/receipts", { id }),
    (key) => key === `workstream/${id}`,
  );
  if (!latest) return error ? <Problem>{error}</Problem> : null;
  return (
    <section class="stack" aria-label="Receipt">
      <Receipt key={latest.task} source={taskSource(id, latest)} receipt={latest} title="Receipt" />
      {earlier.length > 0 && (
        <details>
          <summary class="muted">{counted(earlier.length, "earlier task")}</summary>
          <div class="stack">
            {earlier.map((one) => (
              <Receipt key={one.task} source={taskSource(id, one)} receipt={one} title={one.title}>
                <p>
                  <Badge status={one.status} /> {why(one.reasons)}
                </p>
              </Receipt>
            ))}
          </div>
        </details>
      )}
    </section>
  );
}

interface Props {
  source: Source;
  receipt: TaskReceipt;
}

function Receipt({
  source,
  receipt,
  title,
  children,
}: Props & { title: string; children?: ComponentChildren }) {
  const { checks, failing, fixed, excused, violations, notes, crash_output } = receipt;
  const asCode = (text: string) => <code key={text}>{text}</code>;
  return (
    <div class="panel padded stack receipt">
      <div class="heading">
        <h2>{title}</h2>
        <span class="muted">{totalsOf(receipt).join(" · ")}</span>
      </div>
      {children}
      <dl>
        <Fact
          name="Checks"
          items={checks.length > 0 ? checks.map(asCode) : ["None has run on this work."]}
        />
        <Fact name="Failing tests" items={someOf(failing).map(asCode)} />
        <Fact name="Fixed tests" items={someOf(fixed).map(asCode)} />
        <Fact name="Excused" items={excused} />
        <Fact name="Files" items={filesOf(receipt)} />
      </dl>
      {violations.map((note) => (
        <NoteView key={note.message} note={note} tone="bad" />
      ))}
      {notes.map((note) => (
        <NoteView key={note.message} note={note} tone="warn" />
      ))}
      {crash_output && <Said text={crash_output}>The agent's last output</Said>}
      {Boolean(receipt.file_count) && <Changes source={source} receipt={receipt} />}
    </div>
  );
}

function filesOf({ files, file_count = 0, files_unknown }: TaskReceipt): ComponentChildren[] {
  if (files_unknown) return [`They are not known: ${files_unknown}`];
  if (!files) return [];
  if (file_count === 0) return ["No file changed."];
  const listed = files.slice(0, LISTED_FILES).map(({ path, change }) => (
    <span key={path}>
      <code>{path}</code> <span class="muted">{change}</span>
    </span>
  ));
  return file_count > LISTED_FILES ? [...listed, `and ${file_count - LISTED_FILES} more`] : listed;
}

function Fact({ name, items }: { name: string; items: ComponentChildren[] }) {
  if (items.length === 0) return null;
  return (
    <>
      <dt class="muted">{name}</dt>
      {items.map((item, index) => (
        <dd key={index}>{item}</dd>
      ))}
    </>
  );
}

function Changes(props: Props) {
  const [isShown, setShown] = useState(false);
  return (
    <>
      <div>
        <button type="button" aria-expanded={isShown} onClick={() => setShown(!isShown)}>
          {isShown ? "Hide the diff" : "Show the diff"}
        </button>
      </div>
      {isShown && <Patch {...props} />}
    </>
  );
}

function Patch({ source, receipt: { file_count = 0 } }: Props) {
  const { value: files, error } = useFetched(source.load, (key) => key === source.key);
  if (!files) return error ? <Problem>{error}</Problem> : <Loading />;
  return (
    <>
      <Diff files={files} />
      {files.length < file_count && (
        <p class="muted">
          For all {file_count} files: <code>{source.command}</code>
        </p>
      )}
    </>
  );
}
