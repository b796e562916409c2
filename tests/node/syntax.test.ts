import { describe, expect, test } from "vitest";
import { outlineOf, restoreInlineTests } from "../../web/node/syntax/index.ts";

async function outline(path: string, text: string) {
  const result = await outlineOf(path, text);
  if (!result) throw new Error(`${path} is in no known language`);
  return result;
}

const WRAPPERS: Record<string, (body: string) => string> = {
  ts: (body) => `test("a", async (t) => { ${body} });`,
  py: (body) => `def test_a():\n    ${body.replaceAll("\n", "\n    ")}\n`,
  rs: (body) => `#[test] fn a() { ${body} }`,
  go: (body) => `package a\nfunc TestA(t *testing.T) {\n${body}\n}\n`,
  java: (body) => `class A { @Test void a() { ${body} } }`,
  rb: (body) => `it "a" do\n${body}\nend\n`,
};

const testWith = async (language: string, body: string) =>
  (await outline(`a.${language}`, WRAPPERS[language]?.(body) ?? "")).tests[0];

describe("names and states", () => {
  test.each([
    [
      "a.test.tsx",
      `test("plain", () => { expect(/[\`"'(/*]/.test("no", 1)); render(<p>don't</p>); });
it.each<[number]>([[1], [2]])('row %i', () => {});
// test("comment", () => {});
const source = \`test("string", () => {})\`;
xit("x", () => {}); test.todo("todo");
test("option", { timeout: 1, skip: "why" }, () => {});
test("body", (t) => { t.skip(); });
test("playwright", () => { test.skip(); });
test.skipIf(ci)("maybe", () => {});
describe.skip("off", () => { it("in", () => {}); });
describe("on", () => { it("a", { skip: false }, async (t) => { await t.test("sub", () => {}); }); });`,
      "plain, row %i, x:skip, todo:skip, option:skip, body:skip, playwright:skip, maybe:conditional, off > in:skip, on > a, on > a > sub",
    ],
    [
      "only.js",
      "it('a', f); it.only('b', f); describe.only('s', () => { it('c', f) })",
      "a:skip, b, s > c",
    ],
    [
      "test_a.py",
      `def test_plain():
    def test_nested(): pass
@pytest.mark.skipif(WINDOWS, reason="x")
def test_marked(): pass
@pytest.mark.parametrize("skip", [pytest.param(1, marks=pytest.mark.xfail), 2])
async def test_rows(skip): pass
@unittest.skip("x")
class TestOff:
    def test_in(self): pass
class TestOn:
    def test_body(self):
        self.skipTest("x")
    def test_method(self): pass
`,
      "test_plain, test_marked:conditional, test_rows, TestOff > test_in:skip, TestOn > test_body:skip, TestOn > test_method",
    ],
    ["test_b.py", "def test_a(): pass\npytestmark = pytest.mark.skip", "test_a:skip"],
    ["test_c.py", "np = pytest.importorskip('np')\ndef test_a(): pass", "test_a:conditional"],
    [
      "lib.rs",
      `fn helper<'a>(x: &'a str) -> char { let _ = r#"" #[test] fn raw() {}"#; '"' }
#[cfg(test)] mod t {
    #[test] #[should_panic(expected = "ignore")] fn plain() {}
    #[tokio::test(flavor = "multi_thread")] pub async fn later() {}
    #[ignore = "slow"] #[test] fn before() {}
    #[test] #[cfg_attr(unix, ignore)] fn after() {}
    #[cfg(any())] mod off { #[test] fn inside() {} }
    proptest! { #[test] fn property(a in 0..9) { prop_assert!(a < 9); } }
}`,
      "t > plain, t > later, t > before:skip, t > after:conditional, t > off > inside:skip, t > property",
    ],
    [
      "a_test.go",
      "func TestMain(m *testing.M) {}\nfunc TestA(t *testing.T) { _ = `\\` }\nfunc TestOff(t *testing.T) { t.Skip() }\nfunc Testify() {}\n",
      "TestA, TestOff:skip",
    ],
    [
      "b_test.go",
      "//go:build linux\npackage a\nfunc TestA(t *testing.T) {}\n",
      "TestA:conditional",
    ],
    [
      "A.java",
      `class A { @Test @DisplayName("x") void plain() {} void helper() {}
  @Disabled @Nested class B { @Test void in() {} } @org.junit.Test(timeout = 1) void full() {} }`,
      "A > plain, A > B > in:skip, A > full",
    ],
    [
      "A.kt",
      "class A { @Test fun `adds up`() { if (a) { b() } }\n@Disabled @Test fun off() {} }",
      "A > adds up, A > off:skip",
    ],
    [
      "a_spec.rb",
      `RSpec.describe A do
  it('plain') { a }
  it 'tagged', skip: true do
  end
  it 'body' do
    skip 'x'
  end
  xcontext 'off' do
    it('in') { a }
  end
end
=begin
def test_comment
=end
def test_mini
end
`,
      "A > plain, A > tagged:skip, A > body:skip, A > off > in:skip, test_mini",
    ],
    [
      "a.bats",
      "@test \"plain\" {\n  [ $# = 0 ]\n}\n@test 'off' {\n  skip\n}\ntest_a() {\n  :\n}\n# test_comment() {}\nfunction test_b {\n  test_a\n}\n",
      "plain, off:skip, test_a, test_b",
    ],
  ])("%s", async (path, text, expected) => {
    const result = await outline(path, text);
    const listed = result.tests.map(({ name, state }) =>
      state === "active" ? name : `${name}:${state}`,
    );
    expect(listed.join(", ")).toBe(expected);
    expect(await outline(path, `\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(result);
  });
});

test.each([
  ["ts", "expect(f()).toBe(1); assert.equal(a, 1); t.is(a, 1); expect(a).to.be.true", "exact"],
  ["ts", "assert.throws(f, /x/); await expect(p).rejects.toThrow('x'); assert(isOdd(1))", "exact"],
  [
    "ts",
    "expect(f).toHaveBeenCalledWith(1); expect(a).toMatchSnapshot(); assert.ok(a === 1)",
    "exact",
  ],
  [
    "ts",
    "expect(a).toContain(1); expect(a).not.toBe(1); assert(a > 1); assert.notEqual(a, 1)",
    "partial",
  ],
  [
    "ts",
    "expect(a).toBeDefined(); assert.ok(a); expect(f).toThrow(); expect(a).not.toBeNull()",
    "weak",
  ],
  [
    "ts",
    "expect(a); expect(a).toBe(a); assert(true); assert(a || true); expect(a).toBe",
    "vacuous",
  ],
  [
    "py",
    "assert f() == 1\nself.assertEqual(a, 1)\nassert not odd(2)\nwith pytest.raises(KeyError): f()",
    "exact",
  ],
  [
    "py",
    "assert 1 in a\nassert a == pytest.approx(1)\nassert len(a) == 1\nself.assertIn(1, a)",
    "partial",
  ],
  [
    "py",
    "assert a is not None\nassert a\nassert isinstance(a, int)\nm.assert_called()\nself.assertIsNotNone(a)\nself.assertIsInstance(a, int)",
    "weak",
  ],
  ["py", "assert True\nassert x == x\nassert a == 1 or True\nassert (a == 1, 'why')", "vacuous"],
  ["rs", 'assert_eq!(f(1, 2), 3, "why"); assert!(a == 1); insta::assert_snapshot!(a);', "exact"],
  ["rs", "assert_ne!(a, 1); assert!(a.contains(1)); assert!(a >= 1);", "partial"],
  ["rs", "assert!(a.is_ok());", "weak"],
  ["rs", "assert!(true); assert_eq!(a, a);", "vacuous"],
  ["go", 'if got := f(); got != 1 { t.Errorf("no") }\nrequire.Equal(t, 1, a)', "exact"],
  ["go", "if err != nil { t.Fatal(err) }\nassert.NotNil(t, a)", "weak"],
  ["java", "assertEquals(1, a); assertThat(a).isEqualTo(1); assertThrows(Oops.class, f);", "exact"],
  ["java", "assertNotNull(a); assertThat(a).isNotNull();", "weak"],
  ["rb", "expect(a).to eq(1)\nassert_equal 1, a", "exact"],
  ["rb", "expect(a).not_to be_nil\nexpect { a }.to raise_error\nrefute_nil a", "weak"],
])("in %s, each of %j is %s", async (language, body, strength) => {
  const count = body.split(/\n|(?<!f\(\)); /).length;
  const found = (await testWith(language, body))?.assertions.map((each) => each.strength);
  expect(found).toEqual(Array(count).fill(strength));
});

test.each([
  [
    "ts",
    "for (const a of b) { if (a) break; } list.map((a) => { return a; }); assert(a)",
    "always",
  ],
  ["ts", "try { assert(a) } catch (error) { throw error }", "always"],
  ["ts", "const check = () => assert(a); check()", "always"],
  ["ts", "if (b) return; assert(a)", "conditional"],
  ["ts", "return; assert(a)", "never"],
  ["ts", "if (false) assert(a)", "never"],
  ["ts", "[].forEach((a) => assert(a))", "never"],
  ["ts", "function check() { assert(a) }", "never"],
  ["ts", "try { assert(a) } catch {}", "never"],
  ["ts", "await f().then((a) => assert(a)).catch(() => {})", "never"],
  ["ts", "await expect(p).resolves.toBe(1).catch(() => {})", "never"],
  ["py", "try:\n    assert a\nexcept KeyError:\n    pass", "always"],
  ["py", "if b:\n    return\nelse:\n    assert a", "conditional"],
  ["py", "try:\n    assert a\nexcept AssertionError:\n    pass", "never"],
  ["py", "with suppress(Exception):\n    assert a", "never"],
  ["py", "rows = []\nfor a in rows:\n    assert a", "never"],
  ["py", "rows = []\nrows.append(1)\nfor a in rows:\n    assert a", "always"],
  ["rs", "let _ = std::panic::catch_unwind(|| assert!(a));", "never"],
  ["rs", "if true { return; } assert!(a);", "never"],
  ["go", 'if a != 1 { t.Error("no") }', "always"],
  ["java", "try { assertTrue(a); } catch (AssertionError e) {}", "never"],
  ["rb", "return unless b\nassert a", "conditional"],
])("in %s, the assertion in %j is reached: %s", async (language, body, reach) => {
  expect((await testWith(language, body))?.assertions.map((each) => each.reach)).toEqual([reach]);
});

test.each([
  ["ts", "f('a', x => [1, 2], {'k': 1})", 'f(\n"a", // why\n(x) => [1, 2,], { k: 1 },\n);', true],
  ["py", "assert f('a') == 1", '"""Why."""\nassert (\n  f("a",) == 1\n)', true],
  ["rs", "assert_eq!(a, 1);", "assert_eq!(\na, // why\n1,\n);", true],
  ["ts", "f((a + b) * c)", "f(a + b * c)", false],
  ["ts", "f('a b')", "f('a  b')", false],
  ["py", "if a:\n    b()\nc()", "if a:\n    b()\n    c()", false],
  ["rs", "assert!(a < 1);", "assert!(a > 1);", false],
])("in %s, %j and %j have the same digest: %s", async (language, a, b, isSame) => {
  const [first, second] = [await testWith(language, a), await testWith(language, b)];
  expect(first?.digest === second?.digest).toBe(isSame);
});

test.each([
  ["ts", "for (const a of [1, 2]) assert(a); vi.spyOn(m, 'f')", ["m.f"]],
  ["py", "monkeypatch.setattr(m, 'f', g)\nfor a in (1, 2): assert a", ["m.f"]],
  ["rs", "for a in vec![1, 2] { assert!(a); }", []],
  ["go", "rows := []row{{1}, {2}}\nfor _, a := range rows { assert.True(t, a) }", []],
])("in %s, %j has two cases", async (language, body, mocks) => {
  expect(await testWith(language, body)).toMatchObject({ cases: 2, mocks });
});

test("a rename or a new suite changes neither a digest nor the rest, but a constant does", async () => {
  const file = (limit: number, tests: string) =>
    outline("a.js", `import a, { b } from "m"; const MAX = ${limit}; function f() {} ${tests}`);
  const before = await file(1, "it('x', () => f(MAX))");
  const after = await file(1, "describe('s', () => { it('y', () => f(MAX)) })");
  expect(before).toMatchObject({ imports: ["m: default as a", "m: b"], helpers: [{ name: "f" }] });
  expect(before.tests[0]?.names).toEqual(["it", "f", "MAX"]);
  expect([after.rest, after.tests[0]?.digest]).toEqual([before.rest, before.tests[0]?.digest]);
  expect((await file(2, "")).rest).not.toBe(before.rest);
});

test("assertions outside any function form a helper without a name", async () => {
  expect((await outline("a.py", "assert f() ==\\\n 1")).helpers).toMatchObject([
    { name: "", assertions: [{ strength: "exact" }] },
  ]);
});

test("a syntax error marks only its test, and deep nesting overflows no stack", async () => {
  const { tests } = await outline("a.js", "it('a', () => { f(1 2) }); it('b', () => {});");
  expect(tests.map(({ unreadable }) => unreadable)).toEqual([true, false]);
  const deep = await outline("a.js", "it('a', () => {".repeat(5000) + "});".repeat(5000));
  expect(deep.tests.at(-1)?.unreadable).toBe(true);
});

test("a language that is not known has no outline", async () => {
  expect(await outlineOf("a.txt", "")).toBeUndefined();
});

describe("Rust's inline tests", () => {
  const file = (product: string, tests: string) =>
    `use a::${product};\nfn ${product}() { "é😀"; }\n#[cfg(test)]\nmod tests { use b::{c, d}; fn h() {} ${tests} }\n`;
  const original = "#[test] fn a() { assert!(f()); }";

  test("the product is no part of the outline", async () => {
    const before = await outline("src/a.rs", file("old", original));
    expect(before).toMatchObject({ imports: ["b::c", "b::d"], helpers: [{ name: "tests > h" }] });
    expect(await outline("src/a.rs", file("newer", original))).toEqual(before);
  });

  test.each([
    ["changed", file("newer", "#[test] fn b() {}")],
    ["joined by others", `${file("newer", original)}#[test] fn b() {}`],
    ["switched off", file("newer", original).replace("cfg(test)", "cfg(any())")],
  ])("are restored when %s", async (_, after) => {
    expect(await restoreInlineTests(file("old", original), after)).toBe(file("newer", original));
  });

  test("are put back into the module that they were removed from", async () => {
    const restored = await restoreInlineTests(`mod m { ${original} }`, "mod m { fn f() {} }");
    expect(restored).toBe(`mod m { fn f() {} \n${original}\n}`);
  });
});
