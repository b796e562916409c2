import type { PostTaskView } from "../../host/page-api.ts";
import type { Spend } from "../../host/types.ts";
import { counted } from "../../host/wording.ts";
import { Badge, labelOf } from "../parts/badge.tsx";
import { Said } from "../parts/decision.tsx";
import { WaitButtons, WaitCause } from "../parts/wait.tsx";

/** Until a call is settled, its cost is an upper bound. */
function spendOf(ledger: Spend[]): string {
  const calls = ledger.filter(({ state }) => state !== "released");
  const cost = calls.reduce((sum, row) => sum + row.cost, 0);
  const bound = calls.some(({ state }) => state !== "settled") ? "up to " : "";
  const price = cost > 0 ? ` · cost ${bound}${Number(cost.toPrecision(3))}` : "";
  return counted(calls.length, "call") + price;
}

export function PostTask({ work }: { work: PostTaskView }) {
  const { id, post_task_synthesis, reflection, shortfall, stages, ledger, waits } = work;
  const open = waits.find(({ resolution }) => !resolution);
  return (
    <section class="panel list post-task" aria-label="Post-task work">
      <header class="heading">
        <h2>Post-task work</h2>
        <Badge status={open ? "waiting" : (post_task_synthesis ?? "pending")} />
      </header>
      {open && (
        <div class="stack wait">
          <p>
            <WaitCause wait={open} />
          </p>
          <div class="row">
            <WaitButtons id={id} wait={open} />
          </div>
        </div>
      )}
      {stages.map(({ name, outcome, errors }) => {
        const spent = ledger.filter(({ stage, state }) => stage === name && state !== "released");
        return (
          <div key={name}>
            <p class="heading">
              {labelOf(name)} <Badge status={outcome} />
            </p>
            {spent.length > 0 && (
              <p class="muted">
                {[...new Set(spent.map(({ model }) => model))].join(", ")} · {spendOf(spent)}
              </p>
            )}
            {errors.map(({ message, resolution }) => (
              <p key={message} class={resolution ? "muted" : "bad toned"}>
                {message}
              </p>
            ))}
          </div>
        );
      })}
      {reflection && (
        <div>
          <Said text={reflection}>The model's reflection</Said>
        </div>
      )}
      <footer class="muted">
        {waits.map(
          ({ decision_id, route, reason, resolution }) =>
            resolution && (
              <p key={decision_id}>
                Waited for {route.model} ({reason}): {labelOf(resolution)}
              </p>
            ),
        )}
        {shortfall && <p class="warn toned">{shortfall}</p>}
        <p>In all: {spendOf(ledger)}</p>
      </footer>
    </section>
  );
}
