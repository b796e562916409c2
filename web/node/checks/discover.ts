// Answers the questions that the core asks while it looks for a project's checks.
import { extname } from "node:path";
import type { Discovery, FileChange, Need, Reply } from "../../../pkg/types.js";
import { plain } from "../../host/bounds.ts";
import { Handle, loadCore } from "../../host/core.ts";
import { messageOf } from "../../host/errors.ts";
import { type Format, ini, json, jsonWithComments, toml, yaml } from "../manifests/formats.ts";
import { findCommand } from "../processes/find-command.ts";
import { listFiles } from "../tree/list.ts";
import type { Files } from "./local-project.ts";

const FORMATS: Record<string, () => Promise<Format>> = {
  ".json": json,
  ".toml": toml,
  ".yaml": yaml,
  ".yml": yaml,
};

const withoutBigInts = (_: string, value: unknown): unknown =>
  typeof value === "bigint" ? Number(value) : value;

/** `since` holds what has changed since `files`, if they are not those on disk. */
export async function discoverIn(
  root: string,
  files: Files,
  since: FileChange[] = [],
): Promise<Discovery> {
  const facts = {
    ...files,
    async readData({ path }: { path: string }) {
      const text = await files.readFile({ path });
      const format = /tsconfig[^/]*$/.test(path) ? jsonWithComments : FORMATS[extname(path)];
      return text === null ? null : (await (format ?? ini)()).parse(text);
    },
    async listFiles({ globs, containing }: { globs: string[]; containing: string | null }) {
      const paths = await listFiles(root, globs, since);
      if (containing === null) return paths;
      const found: string[] = [];
      for (const path of paths) {
        if ((await files.readFile({ path }))?.includes(containing)) found.push(path);
      }
      return found;
    },
    hasProgram: ({ name }: { name: string }) => findCommand(name, root) !== undefined,
  };

  async function reply({ fact, args }: Need): Promise<Reply> {
    try {
      const value = await facts[fact as keyof typeof facts](JSON.parse(args));
      return { value: plain(value, "read_failed", withoutBigInts) };
    } catch (error) {
      return { failure: messageOf(error) };
    }
  }

  await loadCore();
  const survey = new Handle(({ Survey }) => new Survey());
  try {
    for (let replies: Reply[] = []; ; ) {
      const step = survey.use((open) => open.run(replies));
      if (step.type === "decided") return step.outcome;
      replies = await Promise.all(step.needs.map(reply));
    }
  } finally {
    survey.release();
  }
}
