import { onDemand } from "./on-demand.tsx";

export const Diff = onDemand("The diff", async () => (await import("../diff/files.tsx")).Files);
