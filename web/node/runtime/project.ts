import type { ProjectCallbacks } from "../../host/project.ts";

export type Project = Required<ProjectCallbacks>;

/** The gate's callbacks for the folder `root`. Their code loads on first use, since most hooks use none. */
export function projectAt(root: string): Project {
  let loading: Promise<Project> | undefined;
  const load = () => {
    loading ??= import("../checks/local-project.ts").then(({ localProject }) => localProject(root));
    return loading;
  };
  return {
    runCheck: async (run) => (await load()).runCheck(run),
    readFile: async (args) => (await load()).readFile(args),
    exists: async (args) => (await load()).exists(args),
    fingerprint: async (args) => (await load()).fingerprint(args),
    changes: async (args) => (await load()).changes(args),
    edits: async (args) => (await load()).edits(args),
    missingTests: async (args) => (await load()).missingTests(args),
    scratchTree: async (args) => (await load()).scratchTree(args),
    discover: async (args) => (await load()).discover(args),
    passes: async (args) => (await load()).passes(args),
    rememberPasses: async (args) => (await load()).rememberPasses(args),
    mergeTrees: async (args) => (await load()).mergeTrees(args),
  };
}
