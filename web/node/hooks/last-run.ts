// A project's last recorded run, which tells a conversation what failed before it began.

import { realpathSync } from "node:fs";
import type { LastRun } from "../../../pkg/types.js";
import { stateFile } from "../state-file.ts";
import { sha256 } from "../text.ts";

export const lastRunOf = (dir: string) =>
  stateFile<LastRun>(`hooks/last-run-${sha256(realpathSync(dir)).slice(0, 16)}`);
