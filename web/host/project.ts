import type {
  Discovery,
  Edits,
  EditsQuery,
  FileChange,
  Page,
  Pass,
  TestId,
} from "../../pkg/types.js";
import type { RememberPasses, RunCheck, ScratchTree } from "./checks.ts";
import type { Callbacks } from "./decider.ts";
import type { Awaitable } from "./store.ts";

/** What the gate can ask about a project. Paths start at its root. Give what you have. */
export interface ProjectCallbacks {
  runCheck?: RunCheck;
  /** Null when there is no such file. */
  readFile?(args: { id: string; path: string }): Awaitable<string | null | undefined>;
  /** For files and folders. */
  exists?(args: { id: string; path: string }): Awaitable<boolean>;
  /** Any text that is equal exactly when the work tree's content is. */
  fingerprint?(args: { id: string }): Awaitable<string>;
  /** What differs between two fingerprints. With `paths_only`, no file's tests are wanted. */
  changes?(args: {
    id: string;
    from: string;
    to: string;
    paths_only?: boolean;
  }): Awaitable<FileChange[]>;
  /** What was done to tests and settings. With `scratchTree`, it lets the gate try the originals. */
  edits?(args: EditsQuery & { id: string }): Awaitable<Edits>;
  scratchTree?: ScratchTree;
  /** The tests that ran in one report and not in another, by the reports' ids. */
  missingTests?(args: { id: string; before: string; after: string }): Awaitable<TestId[]>;
  /** The project's checks, for a policy that names none. Without it, simpler rules find them. */
  discover?(args: { id: string }): Awaitable<Discovery>;
  /** What `rememberPasses` has kept for a fingerprint. */
  passes?(args: { id: string; tree: string }): Awaitable<Pass[]>;
  rememberPasses?: RememberPasses;
  /** A fingerprint for `base`, with what changed between `from` and `to` added. */
  mergeTrees?(args: { id: string; base: string; from: string; to: string }): Awaitable<string>;
}

let loadOutline: () => Awaitable<{ outline(html: string): Page }>;

/** Each entry point says how the HTML parser is loaded, which in Node is on first use. */
export function supplyOutline(load: typeof loadOutline): void {
  loadOutline = load;
}

export function projectFacts(project: ProjectCallbacks): Callbacks {
  const { runCheck, readFile, exists, fingerprint, changes } = project;
  const { edits, scratchTree, missingTests, discover, passes, mergeTrees } = project;
  const given = {
    ...{ runCheck, exists, fingerprint, changes, edits, scratchTree, missingTests },
    ...{ discover, passes, mergeTrees },
  };
  if (!readFile) return given;
  return {
    ...given,
    // Answers are journalled, so only the wanted lines leave a file that may hold tokens.
    async readFile({ id, path, only }: { id: string; path: string; only?: string[] }) {
      const text = await readFile({ id, path });
      const wanted = (line: string) => only?.some((word) => line.includes(word));
      return text && only ? text.split("\n").filter(wanted).join("\n") : text;
    },
    async pages({ id, paths }: { id: string; paths: string[] }) {
      const { outline } = await loadOutline();
      const pages: (Page | null)[] = [];
      for (const path of paths) {
        const html = await readFile({ id, path });
        pages.push(typeof html === "string" ? outline(html) : null);
      }
      return pages;
    },
  };
}
