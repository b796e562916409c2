import { describe, expect, test } from "vitest";
import { readTasks } from "../../web/node/runtime/agent.ts";
import { readChecklist } from "../../web/node/tasks/checklist.ts";
import { project } from "../e2e/support.ts";

const open = (line, title) => ({ status: "pending", title, line });
const done = (line, title) => ({ status: "done", title, line });
const read = (...lines) => readChecklist(lines.join("\n"));

describe("a box is a task", () => {
  test.each(["-", "*", "+", "1.", "12)"])("after %s", (bullet) => {
    const rows = read(`${bullet} [ ] one`, `${bullet} [x] two`, `${bullet} [X] three`);
    expect(rows).toEqual([open(1, "one"), done(2, "two"), done(3, "three")]);
  });

  test.each(["[]", "[  ]", "[~]", "[-]", "[/]", "[>]", "[_]", "[*]", "[o]", "\\[ \\]"])(
    "and open, when written %s",
    (box) => {
      expect(read(`- ${box} one`)).toEqual([open(1, "one")]);
    },
  );

  test.each(["[ x]", "[x ]", "[✓]", "[✅]", "[✔️]", "\\[x\\]"])(
    "and done, when written %s",
    (box) => {
      expect(read(`- ${box} one`)).toEqual([done(1, "one")]);
    },
  );

  test.each(["    ", "  ", "\t"])("when nested by %j", (indent) => {
    const rows = read(
      "- [x] one",
      `${indent}- [ ] two`,
      `${indent}${indent}- [ ] three`,
      "- [ ] 4",
    );
    expect(rows).toEqual([done(1, "one"), open(2, "two"), open(3, "three"), open(4, "4")]);
  });

  test("under an item that has none", () => {
    expect(read("1. Build", "   - note", "   - [ ] one")).toEqual([open(3, "one")]);
  });

  test("among headings, prose and link definitions", () => {
    const top = ["# Plan", "", "Words,", "and more.", "", "[a]: a.md", "", "- [ ] one"];
    const rows = read(...top, "## Next", "- [x] two", "", "Last", "----", "- [ ] three");
    expect(rows).toEqual([open(8, "one"), done(10, "two"), open(14, "three")]);
  });

  test("in block quotes", () => {
    const rows = read("> Plan", "> - [ ] one", ">", "> > - [x] two", "", "- [ ] three");
    expect(rows).toEqual([open(2, "one"), done(4, "two"), open(6, "three")]);
  });

  test("in a list with blank lines and paragraphs, of which the title is the first line", () => {
    const rows = read("- [ ] a", "  wraps", "", "- [x] b", "", "", "  More.", "", "  - [ ] c", "");
    expect(rows).toEqual([open(1, "a"), done(4, "b"), open(9, "c")]);
  });

  test.each(["[the guide](a.md)", "[P1] urgent", "(later) tidy"])("before %s", (title) => {
    expect(read(`- [ ] ${title}`, `- [ ]${title}`)).toEqual([open(1, title), open(2, title)]);
  });

  test("when copied from a terminal with its colours", () => {
    expect(read("\x1b[31m- [ ] one\x1b[0m")).toEqual([open(1, "one")]);
  });

  test("without a title", () => {
    expect(read("- [ ]", "- [x]")).toEqual([open(1, ""), done(2, "")]);
  });

  test.each(["\r\n", "\r"])("in a file with a BOM, whose lines end in %j", async (ending) => {
    const text = ["\uFEFF- [ ] café", "", "# Next", "- [x] two", "  - [ ] three", ""].join(ending);
    const { root } = project({ "TODO.md": text }, { git: false });
    const rows = await readTasks({ command: [], cwd: root, task_file: "TODO.md" });
    expect(rows).toEqual([open(1, "café"), done(4, "two"), open(5, "three")]);
  });
});

test.each([
  ["a fence", "```md\n- [ ] example\n```"],
  ["a fence of tildes", "~~~\n- [ ] example\n~~~"],
  ["a fence inside an item", "- Write:\n  ```\n  - [ ] example\n  ```"],
  ["a comment", "<!--\n- [ ] example\n-->"],
  ["inline code", "- `[ ]` is an open box"],
  ["a sentence", "Put an x in [ ] when done."],
  ["links", "- [x](x.md) site\n- [X][ref] site\n- [guide](a.md)"],
  ["a citation", "- [1] A paper"],
])("brackets in %s are not a task", (_, text) => {
  expect(read(text, "", "- [ ] real")).toEqual([open(text.split("\n").length + 2, "real")]);
});

test.each([
  ["has no bullet", "\n[ ] two", 3],
  ["has no space after its bullet", "-[ ] two", 2],
  ["has a bullet that Markdown does not know", "• [ ] two", 2],
  ["is drawn", "- ☐ two", 2],
  ["is lettered", "\na. [ ] two", 3],
  ["is indented too far", "        - [ ] two", 2],
  ["is indented like code", "\nWords.\n\n    - [ ] two", 5],
  ["is in bold", "- **[ ] two**", 2],
  ["is in a heading", "## [ ] two", 2],
  ["is in a table", "\n| Task |\n|---|\n| [ ] two |", 5],
  ["is swallowed by HTML", "\n<details>\n- [ ] two\n</details>", 4],
])("a box that %s is refused by its line", (_, text, line) => {
  expect(() => read("- [x] one", text)).toThrow(
    `line ${line} has a box that is not a list item; write it as "- [ ] task"`,
  );
});

test.each(["```sh", "<!-- later"])("%s, never closed, cannot hide the boxes below it", (opener) => {
  expect(() => read("- [x] one", "", opener, "", "- [ ] two")).toThrow("line 3 opens a fence");
  expect(read("- [x] one", "", opener, "words")).toEqual([done(1, "one")]);
});

describe("lists as people keep them", () => {
  const statuses = (...lines) => read(...lines).map(({ status }) => status);

  test("an optional task takes its open parts with it", () => {
    const rows = statuses("- [ ]* 1 Extras", "  - [ ] a", "  - [x] b", "- [ ] 2 Core");
    expect(rows).toEqual(["optional", "optional", "done", "pending"]);
  });

  test("a box may hold a word, and one that is not known is named", () => {
    const rows = statuses("- [DONE] a", "- [in progress] b", "- [Todo] c", "- [blocked] d");
    expect(rows).toEqual(["done", "in_progress", "pending", "blocked"]);
    expect(() => read("- [ ] a", "- [later] b")).toThrow('line 2 has "[later]"');
    expect(() => read("- [x] a", "  - [50%] b")).toThrow('line 2 has "[50%]"');
    expect(read("- [New] dark mode")).toEqual([]);
  });

  test("a task that is struck out, or says that it is optional, is not waited for", () => {
    const rows = statuses("- [ ] ~~a~~", "- [ ] b (optional)", "- [ ] ~~c~~ d");
    expect(rows).toEqual(["optional", "optional", "pending"]);
  });

  test("a no-break space is a space", () => {
    expect(read("-\u00a0[\u00a0]\u00a0one")).toEqual([open(1, "one")]);
  });

  test("prd.json has stories, also after a BOM", async () => {
    const userStories = [
      { id: "US-1", title: "Add", passes: true },
      { id: "US-2", title: "Test", passes: false },
    ];
    const { root, write } = project({ "prd.json": `\ufeff${JSON.stringify({ userStories })}` });
    const tasks = () => readTasks({ cwd: root, task_file: "prd.json" });
    expect(await tasks()).toEqual([
      { id: "US-1", title: "Add", status: "done" },
      { id: "US-2", title: "Test", status: "pending" },
    ]);
    write({ "prd.json": '{"userStories": [{"passes": "yes"}]}' });
    await expect(tasks()).rejects.toThrow('item 1 needs "passes"');
  });
});
