// Browser notifications. They are for one tab, which must keep its connection in the background.
import { useState } from "preact/hooks";
import { call } from "../api.ts";
import { useFetched } from "../live.ts";
import { href } from "../route.ts";
import { labelOf } from "./badge.tsx";
import { why } from "./outcome.ts";

const CHOICE = "afterturn-alerts";
const TOLD = ["needs_human", "failed", "ready", "escalated"];

export function useAlerts(): [isOn: boolean, toggle: () => Promise<void>] {
  const isAllowed = () => globalThis.Notification?.permission === "granted";
  const [isOn, setOn] = useState(() => isAllowed() && sessionStorage.getItem(CHOICE) === "on");
  useFetched<Set<string> | undefined>(
    async (told) => (isOn ? raiseNew(told) : undefined),
    (key) => /^(workstream|chain)\//.test(key),
    [isOn],
  );
  async function toggle() {
    setOn(!isOn);
    if (!isOn) await Notification.requestPermission();
    const next = !isOn && isAllowed();
    sessionStorage.setItem(CHOICE, next ? "on" : "off");
    setOn(next);
  }
  return [isOn, toggle];
}

/** Gives all that calls for a person now. What did so before the first look is no news. */
async function raiseNew(told?: Set<string>): Promise<Set<string>> {
  const [{ rows }, { chains }] = await Promise.all([
    call("GET /api/page/overview"),
    call("GET /api/page/board"),
  ]);
  const standing = [
    ...rows.map((row) => ({ ...row, link: href("workstream", row.id), round: row.turns })),
    ...chains.map((row) => ({
      ...row,
      id: row.chain,
      link: href("board"),
      round: row.cards.length,
    })),
  ].filter(({ status }) => TOLD.includes(status));
  const tags = new Set<string>();
  for (const { id, status, round, title, reasons, link } of standing) {
    const tag = `${id} ${status} ${round}`;
    tags.add(tag);
    if (!told || told.has(tag)) continue;
    const alert = new Notification(`${title}: ${labelOf(status)}`, { tag, body: why(reasons) });
    alert.onclick = () => {
      location.hash = link;
      focus();
    };
  }
  return tags;
}

export function AlertSwitch({ isOn, toggle }: { isOn: boolean; toggle(): void }) {
  if (!globalThis.Notification) return null;
  const isBlocked = Notification.permission === "denied";
  return (
    <label class="row muted alerts" title={isBlocked ? "This browser blocks them here" : undefined}>
      <input type="checkbox" checked={isOn} disabled={isBlocked} onChange={toggle} />
      Notify me
    </label>
  );
}
