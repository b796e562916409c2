import type { ComponentChildren, TargetedSubmitEvent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Problem } from "./states.tsx";

export interface Outcome {
  text: string;
  /** What the person must still know or do. */
  note?: string;
}

interface Answering {
  /** The label of the button that sends it. */
  verb: string;
  /** Gets the fields that were filled in. */
  submit(values: Record<string, string | undefined>): Promise<Outcome>;
}

export interface Question extends Answering {
  /** What is typed is kept under this until it is sent. */
  subject: string;
  title: string;
  fields: ComponentChildren;
}

/** Thrown by `submit` to offer another use for what was typed. */
export class Instead extends Error {
  constructor(
    message: string,
    readonly offer: Answering,
  ) {
    super(message);
  }
}

const drafts = new Map<string, Map<string, string>>();

/** Not a box to tick: what it accepts must be looked at each time. */
const typedFields = (dialog: HTMLElement | null) => [
  ...(dialog?.querySelectorAll<HTMLInputElement>(
    "textarea, input:not([type=checkbox], [type=hidden])",
  ) ?? []),
];

interface Props {
  question: Question;
  onSent(outcome: Outcome): void;
  onClose(): void;
}

export function Dialog({ question, onSent, onClose }: Props) {
  const { subject, title, fields } = question;
  const dialog = useRef<HTMLDialogElement>(null);
  const [{ verb, submit }, setAnswering] = useState<Answering>(question);
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});
  useLayoutEffect(() => {
    for (const field of typedFields(dialog.current)) {
      field.value = drafts.get(subject)?.get(field.name) ?? field.value;
    }
    dialog.current?.showModal();
  }, []);

  function keepDraft() {
    drafts.set(subject, new Map(typedFields(dialog.current).map((it) => [it.name, it.value])));
  }

  async function onSubmit(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (busy) return;
    setState({ busy: true });
    const values = [...new FormData(event.currentTarget)].map(([name, value]) => [
      name,
      `${value}`,
    ]);
    try {
      const outcome = await submit(Object.fromEntries(values.filter(([, value]) => value?.trim())));
      drafts.delete(subject);
      dialog.current?.close();
      onSent(outcome);
    } catch (thrown) {
      // The dialog stays, with what was typed.
      if (thrown instanceof Instead) setAnswering(thrown.offer);
      setState({ error: (thrown as Error).message });
    }
  }

  return (
    <dialog ref={dialog} class="panel" aria-label={title} onClose={onClose}>
      <form
        class="stack"
        onInput={keepDraft}
        onSubmit={onSubmit}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.requestSubmit();
        }}
      >
        <h2 class="clamped">{title}</h2>
        {fields}
        {error && <Problem>{error}</Problem>}
        <footer class="row">
          <span class="muted keys">
            <kbd>Ctrl</kbd> <kbd>Enter</kbd> sends
          </span>
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
          <button type="submit" class="primary" aria-busy={busy}>
            {verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
