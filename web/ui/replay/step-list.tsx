import { useLayoutEffect, useRef } from "preact/hooks";
import type { Replayed } from "../../host/types.ts";
import { isNews } from "../../host/wording.ts";
import { Badge } from "../parts/badge.tsx";

/** A journal can hold 5,000 entries, and only those near the selected one are drawn. */
const NEAR = 100;

const MOVES: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

interface Props {
  rows: Replayed[];
  /** How many of them were decided again. */
  reached: number;
  at: number;
  onMove(by: number): void;
}

export function StepList({ rows, reached, at, onMove }: Props) {
  const list = useRef<HTMLDivElement>(null);
  // Not `scrollIntoView`, which would also scroll the page away from the field being edited.
  useLayoutEffect(() => {
    const box = list.current as HTMLElement;
    const row = box.querySelector("[aria-selected=true]") as HTMLElement;
    const least = row.offsetTop + row.offsetHeight - box.clientHeight;
    box.scrollTop = Math.min(Math.max(box.scrollTop, least), row.offsetTop);
  }, [at]);

  const first = Math.max(0, at - NEAR);
  const end = Math.min(rows.length, at + NEAR + 1);
  const more = (count: number, by: number, when: string) =>
    count > 0 && (
      <button type="button" tabIndex={-1} class="more muted" onClick={() => onMove(by)}>
        {count} {when}
      </button>
    );

  return (
    <div
      ref={list}
      class="entries panel"
      role="listbox"
      aria-label="Decisions"
      aria-activedescendant={`step-${at}`}
      tabIndex={0}
      onKeyDown={(event) => {
        const by = MOVES[event.key];
        if (by === undefined) return;
        event.preventDefault();
        onMove(by);
      }}
    >
      {more(first, -NEAR - 1, "earlier")}
      {rows
        .slice(first, end)
        .map(({ seq, recorded: { status, reasons }, differs, reworded }, offset) => {
          const index = first + offset;
          const news = reasons.findLast(isNews);
          return (
            // biome-ignore lint/a11y: the list holds the focus and takes the keys
            <div
              key={seq}
              id={`step-${index}`}
              role="option"
              aria-selected={index === at}
              class={index < reached ? "" : "beyond"}
              onClick={() => onMove(index - at)}
            >
              <span class="seq muted">{seq}</span>
              <span class={news ? "" : "muted"}>{(news ?? reasons[0])?.message ?? status}</span>
              {index < reached && differs && <Badge status="changed" tone="warn" />}
              {index < reached && reworded && <Badge status="reworded" />}
            </div>
          );
        })}
      {more(rows.length - end, NEAR + 1, "later")}
    </div>
  );
}
