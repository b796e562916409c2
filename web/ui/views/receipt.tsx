import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { TaskReceipt } from "../../host/page-api.ts";
import { counted, totalsOf } from "../../host/wording.ts";
import { call } from "../api.ts";
import { useFetched } from "../live.ts";
import { Badge } from "../parts/badge.tsx";
import { NoteView, Said } from "../parts/decision.tsx";
import { Diff } from "../parts/diff.tsx";
import { why } from "../parts/outcome.ts";
import { Loading, Problem } from "../parts/states.tsx";

const LISTED_FILES = 12;

const useFor = <T,>(id: string, load: () => Promise<T>) =>
  useFetched(load, (key) => key === `workstream/${id}`);

export function Receipts({ id }: { id: string }) {
  const { value: [latest, ...earlier] = [], error } = useFor(id, () =>
    call("GET /api/page/workstreams/:id/receipts", { id }),
  );
  if (!latest) return error ? <Problem>{error}</Problem> : null;
  return (
    <section class="stack" aria-label="Receipt">
      <Receipt key={latest.task} id={id} receipt={latest} title="Receipt" />
      {earlier.length > 0 && (
        <details>
          <summary class="muted">{counted(earlier.length, "earlier task")}</summary>
          <div class="stack">
            {earlier.map((one) => (
              <Receipt key={one.task} id={id} receipt={one} title={one.title}>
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
  id: string;
  receipt: TaskReceipt;
}

function Receipt({
  id,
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
        <Fact name="Checks" items={checks.length > 0 ? checks.map(asCode) : ["None has run."]} />
        <Fact name="Failing tests" items={failing.map(asCode)} />
        <Fact name="Fixed tests" items={fixed.map(asCode)} />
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
      {Boolean(receipt.file_count) && <Changes id={id} receipt={receipt} />}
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

function Patch({ id, receipt: { task, file_count = 0 } }: Props) {
  const { value: files, error } = useFor(id, () =>
    call("GET /api/page/workstreams/:id/diff", { id, query: { task } }),
  );
  if (!files) return error ? <Problem>{error}</Problem> : <Loading />;
  return (
    <>
      <Diff files={files} />
      {files.length < file_count && (
        <p class="muted">
          For all {file_count} files: <code>{`afterturn diff ${id} --task ${task}`}</code>
        </p>
      )}
    </>
  );
}
