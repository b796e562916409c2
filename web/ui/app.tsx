import { useEffect, useState } from "preact/hooks";
import type { Overview, OverviewQuery } from "../host/page-api.ts";
import { call } from "./api.ts";
import icon from "./icon.svg";
import { type Connection, useChains, useLive, useWaits } from "./live.ts";
import { AlertSwitch, useAlerts } from "./parts/alerts.tsx";
import { Overlays } from "./parts/overlays.tsx";
import { Empty, Loading } from "./parts/states.tsx";
import { href, useRoute, type View } from "./route.ts";
import { Backlog } from "./views/backlog.tsx";
import { Board } from "./views/board.tsx";
import { needingYou, OverviewView } from "./views/overview.tsx";
import { Replay } from "./views/replay.tsx";
import { Workstream } from "./views/workstream.tsx";

const TABS = { overview: "Overview", board: "Board", backlog: "Backlog", replay: "Replay" };

const CONNECTIONS: Record<Connection, [label: string, tone: string]> = {
  connecting: ["Connecting", "quiet"],
  live: ["Live", "good"],
  lost: ["Reconnecting", "warn"],
  refused: ["Not signed in", "bad"],
  static: ["No server", "quiet"],
};

const journalOf = async (id: string) =>
  (await call("GET /api/page/workstreams/:id/export", { id })).split("\n");

export function App() {
  const { view: asked = "overview", id } = useRoute();
  const [query, setQuery] = useState<OverviewQuery>({});
  const [isAlerting, toggleAlerts] = useAlerts();
  const { connection, overview } = useLive(query, asked === "overview" || isAlerting);
  const serverless = connection === "static";
  const view = serverless ? "replay" : asked;
  const waits = useWaits(Boolean(overview));
  const chains = useChains(Boolean(overview));
  const waiting = overview ? needingYou(overview, chains) + waits.length : 0;
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ""}Afterturn`;
  }, [waiting]);

  function content() {
    if (view === "replay" && connection !== "connecting") {
      return <Replay key={id} id={id} load={overview && journalOf} />;
    }
    if (!overview) return <Unconnected connection={connection} />;
    if (view === "board") return <Board />;
    if (view === "backlog") return <Backlog />;
    if (view === "workstream" && id) return <Workstream key={id} id={id} />;
    return (
      <OverviewView
        overview={overview}
        waits={waits}
        chains={chains}
        query={query}
        onQuery={setQuery}
      />
    );
  }

  const [label, tone] = CONNECTIONS[connection];
  const current = view === "workstream" ? "overview" : view;
  return (
    <Overlays>
      <header class="masthead">
        <a class="brand" href="#/">
          <img src={icon} alt="" width={20} height={20} />
          Afterturn
        </a>
        <nav aria-label="Views">
          {Object.entries(serverless ? { replay: TABS.replay } : TABS).map(([tab, name]) => (
            <a
              key={tab}
              href={href(tab as View)}
              aria-current={tab === current ? "page" : undefined}
            >
              {name}
              {tab === "overview" && waiting > 0 && <span class="badge warn">{waiting}</span>}
            </a>
          ))}
        </nav>
        <span class={`connection ${tone}`} role="status">
          {label}
        </span>
        {overview && <AlertSwitch isOn={isAlerting} toggle={toggleAlerts} />}
      </header>
      <main>
        <Stale connection={connection} overview={overview} />
        {content()}
      </main>
    </Overlays>
  );
}

const OPEN_THE_ADDRESS = (
  <>
    Open the whole address that <code>afterturn serve</code> printed, with its <code>#token=…</code>
    .
  </>
);

function Unconnected({ connection }: { connection: Connection }) {
  if (connection === "connecting") return <Loading />;
  return connection === "refused" ? (
    <Empty title="This page needs the coordinator's token">{OPEN_THE_ADDRESS}</Empty>
  ) : (
    <Empty title="The coordinator is not answering">
      Check that <code>afterturn serve</code> is running. This page keeps trying.
    </Empty>
  );
}

/** What is on show stays, along with anything half typed, under a warning. */
function Stale({ connection, overview }: { connection: Connection; overview?: Overview }) {
  if (!overview || connection === "live") return null;
  return (
    <p class="notice warn disconnected" role="alert">
      <strong>Disconnected, so this may be out of date.</strong>{" "}
      {connection === "refused" ? (
        <>The token has changed. {OPEN_THE_ADDRESS}</>
      ) : (
        "It will catch up once the coordinator is back."
      )}
    </p>
  );
}
