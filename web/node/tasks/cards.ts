// Reads a task list as cards for the board: a Markdown checklist, or stories in JSON.
import { isTable } from "../manifests/formats.ts";
import { readChecklist } from "./checklist.ts";
import { readStories, storiesIn } from "./stories.ts";

export interface ListedCard {
  /** The list's own name for it, or else its place in the list. */
  name: string;
  title: string;
  body: string;
  isOpen: boolean;
  /** Names in the same list. */
  after: string[];
}

const isOpen = (status: string): boolean => status !== "done" && status !== "optional";
const indentOf = (line: string): number => line.search(/\S/);

/** Whatever is indented below a box, other boxes too, is the body of its card. */
export function cardsInChecklist(markdown: string): ListedCard[] {
  const lines = markdown.replaceAll("\t", "    ").split(/\r\n?|\n/);
  const cards: ListedCard[] = [];
  let end = 0;
  for (const { line = 0, title = "", status } of readChecklist(markdown)) {
    const indent = indentOf(lines[line - 1] ?? "");
    if (line <= end) continue;
    const isBelow = (text?: string) =>
      text !== undefined && (!text.trim() || indentOf(text) > indent);
    for (end = line; isBelow(lines[end]); ) end++;
    const body = lines.slice(line, end).join("\n");
    const margin = Math.min(
      ...body
        .split("\n")
        .map(indentOf)
        .filter((at) => at >= 0),
      body.length,
    );
    const dedented = body.replace(new RegExp(`^ {${margin}}`, "gm"), "").trim();
    const hasOpenPart =
      status === "done" && readChecklist(dedented).some((part) => isOpen(part.status));
    cards.push({
      name: `line ${line}`,
      title,
      body: dedented,
      isOpen: isOpen(status) || hasOpenPart,
      after: [],
    });
  }
  return cards;
}

export function cardsInStories(json: string): ListedCard[] {
  const stories = storiesIn(json);
  return readStories(json).map(({ id, title = "", status }, index) => {
    const story = stories[index];
    const { description, acceptanceCriteria, dependsOn } = isTable(story)
      ? story
      : ({} as Record<string, unknown>);
    const criteria = [acceptanceCriteria ?? []].flat().map((one) => `- ${one}`);
    const body = [description !== title && description, criteria.join("\n")]
      .filter(Boolean)
      .join("\n\n");
    const after = [dependsOn ?? []].flat().map(String);
    return { name: String(id ?? `item ${index + 1}`), title, body, isOpen: isOpen(status), after };
  });
}
