// The schema that editors use must agree with what the core accepts.
import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import "../web/node/entry.ts";
import { checkPolicy } from "../web/host/decider.ts";
import { parseYaml } from "../web/host/policy-yaml.ts";

const schema = JSON.parse(
  readFileSync(new URL("../pkg/afterturn.schema.json", import.meta.url), "utf8"),
);
const isValid = new Ajv({ validateFormats: false, allowUnionTypes: true }).compile(schema);

test.each([
  ["# Nothing yet.", true],
  ["checks:\ngate:\nagents:\nnotify:\nnudge: {tools: }", true],
  ["checks: [make, {command: make test, kind: test, paths: [src]}]", true],
  ["notify: [{command: cat, on: done}, {url: 'https://a.example', on: [failed]}]", true],
  ["agents: {a: codex, b: [x, y], c: {preset: claude}, d: {acp: x --acp, allow: [edit]}}", true],
  ["post_task: {model: m, request: {reasoning_effort: none}}", true],
  ["kanban: {of_hermes_alone: 1}", true],
  ["cheks: []", false],
  ["checks: [{dir: a}]", false],
  ["gate: {when: never}", false],
  ["gate: {timeout_seconds: 0}", false],
  ["notify: [{command: cat, on: ever}]", false],
  ["agents: {a: {acp: x, allow: [anything]}}", false],
  ["agents: {a: {acp: x, preset: codex}}", false],
])("%j is valid: %s", async (yaml, expected) => {
  const policy = parseYaml(yaml) ?? null;
  const isAccepted = await checkPolicy(policy ?? {}).then(
    () => true,
    () => false,
  );
  expect([isValid(policy), isAccepted]).toEqual([expected, expected]);
});
