import { onDemand } from "../parts/on-demand.tsx";

/** It brings the module with it. */
export const Replay = onDemand(
  "Replay",
  async () => (await import("../replay/replay-view.tsx")).ReplayView,
);
