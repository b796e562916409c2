// A type that the API mentions must have a name that users can import. It reads the built declarations.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (path) =>
  readFileSync(new URL(`../${path}`, import.meta.url), "utf8").replace(/\/\*\*.*?\*\//gs, "");
const ownFiles = readdirSync(new URL("../dist/host", import.meta.url), { recursive: true })
  .filter((name) => name.endsWith(".d.ts"))
  .map((name) => `dist/host/${name}`);

/** Each statement that declares something, by its name. The shim's own names hide the core's. */
function declarationsIn(files) {
  const statements = files.flatMap((file) =>
    read(file).split(/^(?=export |type |interface |declare )/m),
  );
  const named = statements.map((text) => [
    /^(?:export |declare |abstract )*(?:type|interface|class|function|const) (\w+)/.exec(text)?.[1],
    text,
  ]);
  return new Map(named.filter(([name]) => name));
}

test("afterturn exports every type that its API mentions", () => {
  const declared = declarationsIn(["pkg/types.d.ts", ...ownFiles]);
  const lists = [
    ...(read("dist/host/index.d.ts") + read("dist/host/core-types.d.ts")).matchAll(/\{(.*?)\}/gs),
  ].map(([, names]) => names);
  const exported = [
    ...lists.join().match(/\w+/g),
    ...declarationsIn(["dist/host/store.d.ts"]).keys(),
  ];
  const mentioned = new Set(exported);
  for (const name of mentioned) {
    const text = declared.get(name)?.replace(/"[^"]*"/g, "") ?? "";
    for (const word of text.match(/\b[A-Z]\w+/g) ?? []) if (declared.has(word)) mentioned.add(word);
  }
  expect([...mentioned].filter((name) => !exported.includes(name)).sort()).toEqual([]);
  expect(mentioned.size).toBeGreaterThan(100);
});

test("every create function has an example", () => {
  const sources = ownFiles.map((file) =>
    readFileSync(new URL(`../${file}`, import.meta.url), "utf8"),
  );
  const creators = [
    ...sources.join("").matchAll(/(.{0,200}?)export declare function (create\w+)/gs),
  ];
  expect(creators).toHaveLength(5);
  for (const [, , name] of creators) {
    expect(sources.join("")).toMatch(
      new RegExp(`@example(?:(?!\\*/).)*\\*/\\s*export declare function ${name}`, "s"),
    );
  }
});
