import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { checkPolicy } from "../web/host/decider.ts";
import { parseYaml } from "../web/host/policy-yaml.ts";

const inCheckout = (path) => new URL(`../${path}`, import.meta.url);
const read = (path) => readFileSync(inCheckout(path), "utf8");
const manual = readdirSync(inCheckout("docs")).filter((name) => name.endsWith(".md"));
const pages = ["README.md", ...manual.map((name) => `docs/${name}`)];
const types = read("pkg/types.d.ts").replace(/\/\*\*.*?\*\//gs, "");
const declared = (name) => types.match(new RegExp(`export type ${name} = ([^;]*);`))[1];

test.each([
  ["ReasonCode", "docs/reason-codes.md"],
  ["Cause", "docs/gate.md"],
  ["CheckOutcome", "docs/checks.md"],
  ["NoteCode", "docs/audit.md"],
  ["ErrorCode", "docs/library.md"],
])("every %s is in %s", (name, page) => {
  const codes = [...declared(name).matchAll(/"(\w+)"/g)].map(([, code]) => code);
  expect(codes.length).toBeGreaterThan(3);
  expect(codes.filter((code) => !read(page).includes(`\`${code}\``))).toEqual([]);
});

/** The keys of a type that hold values, through the sections that it is made of. */
function keysOf(name) {
  return [...declared(name).matchAll(/(\w+)\??: (\w+)/g)].flatMap(([, key, type]) =>
    /Policy$|^ToolNames$/.test(type) ? keysOf(type) : [key],
  );
}

test("every policy key is documented", () => {
  const keys = [...keysOf("Policy"), ...keysOf("CheckSettings")];
  expect(keys).toContain("max_wakes");
  const page = read("docs/policy.md");
  expect(keys.filter((key) => !new RegExp(`[\`.]${key}\``).test(page))).toEqual([]);
});

test.each([
  ["afterturn", "../web/node/entry.ts"],
  ["afterturn/node", "../web/node/index.ts"],
  ["afterturn/ai-sdk", "../web/node/ai-sdk.ts"],
  ["afterturn/store-contract", "../web/host/stores/contract.ts"],
])("%s exports what the library page says, and no more", async (name, file) => {
  const [, row] = read("docs/library.md").match(`\\| \`${name}\` \\|(.*)`);
  const documented = [...row.matchAll(/`(\w+)/g)].map(([, value]) => value);
  expect(Object.keys(await import(file)).sort()).toEqual(documented.sort());
});

test("every example of a policy is accepted", async () => {
  await import("../web/node/entry.ts");
  const examples = pages.flatMap((page) => [...read(page).matchAll(/```yaml\n(.*?)```/gs)]);
  expect(examples.length).toBeGreaterThan(3);
  for (const [, yaml] of examples) await checkPolicy(parseYaml(yaml));
});

test("every link leads to a file and a heading, and the README has one to every page", () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const anchorsIn = (page) => [...read(page).matchAll(/^#+ (.*)/gm)].map(([, it]) => anchorOf(it));
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].flatMap(
      ([link, path, anchor]) => {
        const target = path ? posix.join(posix.dirname(page), path) : page;
        const isWhole =
          existsSync(inCheckout(target)) && (!anchor || anchorsIn(target).includes(anchor));
        return isWhole ? [] : [`${page}: ${link}`];
      },
    ),
  );
  expect(broken).toEqual([]);
  expect(manual.filter((name) => !read("README.md").includes(`(docs/${name})`))).toEqual([]);
});
