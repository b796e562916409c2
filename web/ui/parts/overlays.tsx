import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Tone } from "./badge.tsx";
import { Dialog, type Outcome, type Question } from "./dialog.tsx";

const TOAST_MS = 6_000;

interface Actions {
  ask(question: Question): void;
  /** Says how an action ended. */
  report(outcome: Promise<Outcome>): void;
}

const Context = createContext({} as Actions);
const useActions = (): Actions => useContext(Context);

/** The dialog and the toast stand above the views, so that no live update takes them away. */
export function Overlays({ children }: { children: ComponentChildren }) {
  const [question, ask] = useState<Question>();
  const [toast, setToast] = useState<Outcome & { tone: Tone }>();
  const actions = useMemo<Actions>(
    () => ({
      ask,
      report: (outcome) =>
        outcome.then(
          ({ text, note }) => setToast({ text, note, tone: note ? "warn" : "good" }),
          ({ message }: Error) => setToast({ text: message, tone: "bad" }),
        ),
    }),
    [],
  );
  useEffect(() => {
    // A note or an error may hold a command to copy, so it stays until it is dismissed.
    if (toast?.tone !== "good") return;
    const timer = setTimeout(setToast, TOAST_MS, undefined);
    return () => clearTimeout(timer);
  }, [toast]);
  useLayoutEffect(() => {
    const dismiss = ({ key }: KeyboardEvent) => key === "Escape" && setToast(undefined);
    addEventListener("keydown", dismiss);
    return () => removeEventListener("keydown", dismiss);
  }, []);
  return (
    <Context.Provider value={actions}>
      {children}
      {question && (
        <Dialog
          key={question}
          question={question}
          onSent={(outcome) => actions.report(Promise.resolve(outcome))}
          onClose={() => ask((open) => (open === question ? undefined : open))}
        />
      )}
      <div class="toast" aria-live="polite">
        {toast && (
          <p class={`notice ${toast.tone}`}>
            <span>
              {toast.text} {toast.note}
            </span>
            {toast.tone !== "good" && (
              <button type="button" onClick={() => setToast(undefined)}>
                Dismiss
              </button>
            )}
          </p>
        )}
      </div>
    </Context.Provider>
  );
}

type ActionProps = { primary?: boolean; children: string } & (
  | { asks: Question }
  | { does(): Promise<Outcome> }
);

/** A row moves once it is acted on, so the second click of a double click would hit another. */
export function Action(props: ActionProps) {
  const { ask, report } = useActions();
  const act = () => ("asks" in props ? ask(props.asks) : report(props.does()));
  return (
    <button
      type="button"
      class={props.primary ? "primary" : undefined}
      onClick={({ detail: clicks }) => clicks < 2 && act()}
    >
      {props.children}
    </button>
  );
}
