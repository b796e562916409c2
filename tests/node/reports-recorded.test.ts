// Reports that are read from recorded files and text.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { collectReports } from "../../web/node/reports/index.ts";
import { project } from "../e2e/support.ts";

async function start(command: string, files: Record<string, string> = {}, report?: string[]) {
  const { root, write } = project({ "README.md": "", ...files }, { git: false });
  const reports = await collectReports({ command, cwd: root, root, env: {}, report });
  onTestFinished(async () => void (await reports.finish()));
  /** A byte at a time, since a pipe may cut anywhere. */
  function print(stream: "stdout" | "stderr", text: string) {
    for (const byte of Buffer.from(text)) reports.onOutput(stream, Uint8Array.of(byte));
  }
  return { ...reports, root, write, print };
}

describe("JUnit XML", () => {
  const suite = (cases: string) => `<testsuite name="shop.CartTest">${cases}</testsuite>`;

  test("only files that the run wrote are read", async () => {
    const old = suite('<testcase name="old"/>');
    const run = await start("mvn test", { "out/a.xml": old, "out/b.xml": old }, ["**/*.xml"]);
    run.write({
      "out/b.xml": suite(`<testcase classname="shop.CartTest" name="adds &amp; totals">
        <failure message="expected 42"><![CDATA[expected 42
        at org.junit.Assert.fail(Assert.java:89)
at ${run.root}/Cart.java:7]]></failure></testcase>
        <testcase classname="shop.CartTest" name="ships" file="${run.root}/Cart.java"><skipped/></testcase>`),
    });
    expect(await run.finish()).toEqual({
      tests: [
        {
          name: "shop.CartTest > adds & totals",
          outcome: "failed",
          error: "expected 42\nat Cart.java:7",
        },
        { file: "Cart.java", name: "shop.CartTest > ships", outcome: "skipped" },
      ],
    });
  });

  test.each([
    [{}, "The check wrote no report that matches *.xml."],
    [{ "r.xml": "<testsuite><testcase" }, "The report r.xml cannot be read: it is not valid XML"],
    [{ "r.xml": "<coverage/>" }, "The report r.xml cannot be read: it is not JUnit XML."],
    [{ "r.xml": "" }, "The report r.xml cannot be read: it is not JUnit XML."],
  ])("%j is a problem", async (files, problem) => {
    const run = await start("true", {}, ["*.xml"]);
    run.write(files);
    expect(await run.finish()).toEqual({ problem: expect.stringContaining(problem) });
  });

  test("an error is short, plain and without secrets", async () => {
    vi.stubEnv("SHOP_TOKEN", "s3cr3t-value-123");
    onTestFinished(() => void vi.unstubAllEnvs());
    const run = await start("true", {}, ["r.xml"]);
    const text = `\x1b[31mfirst\x1b[0m s3cr3t-value-123\n${"diff\n".repeat(900)}at cart.js:7`;
    run.write({ "r.xml": suite(`<testcase name="a"><error>${text}</error></testcase>`) });
    const error = (await run.finish()).tests?.[0]?.error;
    expect(error).toMatch(/^first .*at cart.js:7$/s);
    expect(error).not.toContain("s3cr3t");
    expect(error).toHaveLength(1200);
  });

  test("80,000 failures are all read", async () => {
    const run = await start("true", {}, ["r.xml"]);
    const failure = (_, n) => `<testcase name="t${n}"><failure message="no"/></testcase>`;
    run.write({ "r.xml": suite(Array.from({ length: 80_000 }, failure).join("")) });
    expect((await run.finish()).tests?.length).toBe(80_000);
  });
});

describe("Go", () => {
  test.each([
    ["go test ./...", "go test -v ./..."],
    ["CGO_ENABLED=0 go test", "CGO_ENABLED=0 go test -v"],
    ["go test -v .", "go test -v ."],
    ["go test -json .", "go test -json ."],
    ["go test . | tail", "go test . | tail"],
  ])("%s runs as %s", async (command, expected) => {
    expect((await start(command)).command).toBe(expected);
  });

  test("subtests and packages that do not build get their files", async () => {
    const run = await start("go test ./...", {
      "go.mod": "module example.com/shop\n",
      "cart/cart_test.go": "func TestTotal(t *testing.T) {}\n",
      "tax/tax_test.go": "func TestRate(t *testing.T) {}\n",
    });
    const error = "tax/tax_test.go:3:27: undefined: rate";
    run.print("stderr", `# example.com/shop/tax [example.com/shop/tax.test]\n${error}\n`);
    run.print(
      "stdout",
      `=== RUN   TestTotal
=== RUN   TestTotal/in_€
=== PAUSE TestTotal/in_€
=== RUN   TestTotal/empty
=== CONT  TestTotal/in_€
    cart_test.go:4: got 41, want 42
--- FAIL: TestTotal (0.00s)
    --- SKIP: TestTotal/empty (0.00s)
    --- FAIL: TestTotal/in_€ (0.00s)
FAIL
FAIL\texample.com/shop/cart\t0.003s
FAIL\texample.com/shop/tax [build failed]
FAIL
`,
    );
    const file = "cart/cart_test.go";
    expect((await run.finish()).tests).toEqual([
      { file, name: "TestTotal", outcome: "failed" },
      {
        file,
        name: "TestTotal > in_€",
        outcome: "failed",
        error: "cart_test.go:4: got 41, want 42",
      },
      { file, name: "TestTotal > empty", outcome: "skipped" },
      { file: "tax/tax_test.go", name: "", outcome: "failed", error },
    ]);
  });
});

test("a Cargo test binary that aborts leaves a problem", async () => {
  const run = await start("cargo test");
  run.print(
    "stderr",
    "     Running unittests src/lib.rs (target/debug/deps/shop-0123456789abcdef)\n",
  );
  run.print("stdout", "running 2 tests\ntest adds ... ok\n");
  expect(await run.finish()).toEqual({ problem: expect.stringContaining("ended early") });
});

describe("Bun", () => {
  test("a reporter of the project's own is left alone", async () => {
    expect((await start("bun test --reporter=dots")).env.BUN_OPTIONS).toBeUndefined();
  });

  test("its report gives suites and files that fail to load", async () => {
    const run = await start("bun test");
    const folder = dirname(/--reporter-outfile=(\S+)/.exec(run.env.BUN_OPTIONS)[1]);
    writeFileSync(join(folder, "latest.bun.json"), JSON.stringify({ cwd: run.root }));
    writeFileSync(
      join(folder, "latest.bun.xml"),
      `<testsuites><testsuite name="a.test.ts"><testsuite name="cart">
        <testcase name="adds" classname="cart" file="a.test.ts" /></testsuite></testsuite>
        <testsuite name="b.test.ts"><testcase name="(unhandled error)" file="b.test.ts">
        <failure>Cannot find module</failure></testcase></testsuite></testsuites>`,
    );
    expect((await run.finish()).tests).toEqual([
      { file: "a.test.ts", name: "cart > adds", outcome: "passed" },
      { file: "b.test.ts", name: "", outcome: "failed", error: "Cannot find module" },
    ]);
  });
});
