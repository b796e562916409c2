// Reads a task list in JSON, such as Ralph's prd.json: items that each say whether they pass.
import type { TaskRow } from "../../host/outstanding.ts";
import { isTable } from "../manifests/formats.ts";

export function storiesIn(json: string): unknown[] {
  const file: unknown = JSON.parse(json);
  const stories = isTable(file) ? file.userStories : file;
  if (!Array.isArray(stories)) throw new Error('expected a list under "userStories"');
  return stories;
}

export function readStories(json: string): TaskRow[] {
  return storiesIn(json).map((story, index) => {
    const { id, title, description, passes = false } = isTable(story) ? story : { passes: null };
    if (typeof passes !== "boolean") {
      throw new Error(`item ${index + 1} needs "passes" to be true or false`);
    }
    return {
      ...(id !== undefined && { id: String(id) }),
      status: passes ? "done" : "pending",
      title: String(title ?? description ?? ""),
    };
  });
}
