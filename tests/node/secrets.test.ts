import { afterEach, expect, test, vi } from "vitest";
import {
  redact,
  redactBytes,
  redactStream,
  registerSecret,
} from "../../web/node/processes/secrets.ts";
import { chooseStore } from "../../web/node/runtime/store-choice.ts";

afterEach(() => vi.unstubAllEnvs());

test("a secret is hidden however the stream is cut, and every other byte comes through", () => {
  registerSecret("sk-sk-012345");
  registerSecret("Caf");
  const text = "Café sk-sk-sk-012345sk-sk-012345 € sk-sk-01";
  for (let size = 1; size <= Buffer.byteLength(text); size++) {
    expect(streamed(text, size)).toBe("Café sk-[key][key] € sk-sk-01");
  }
});

test("a secret outside ASCII is hidden in bytes that are held as Latin-1", () => {
  registerSecret("pässwörd-99");
  expect(redactBytes(Buffer.from("+KEY=pässwörd-99").toString("latin1"))).toBe("+KEY=[key]");
});

test("a store's password is hidden, but one that is a plain word only in its address", () => {
  for (const password of ["password", "made-up-1"]) chooseStore(`postgres://a:${password}@db/a`);
  expect(redact("test_password made-up-1 postgres://a:password@db/a")).toBe(
    "test_password [key] postgres://a[key]db/a",
  );
});

test.each([
  ["GITHUB_TOKEN", "ghp_madeUp0123"],
  ["AWS_SECRET_ACCESS_KEY", "/made+up/0123"],
  ["DB_PASSWORD", "correcthorse"],
  ["API_TOKEN", "Zqxwvutsrmnbvc"],
  ["MY_SECRET", "8812345678"],
  ["PGPASSWORD", "made.up(9)"],
  ["MYSQL_PWD", "correcthorsebatterystaple"],
  ["npm_config__authToken", "made-up-npm"],
  ["API_KEY_2", "clé-inventée"],
  ["SLACK_WEBHOOK_URL", "https://hooks.example.invalid/T0/B0"],
])("the value of %s is hidden", (name, value) => {
  vi.stubEnv(name, value);
  expect(redact(`<${value}>`)).toBe("<[key]>");
  expect(streamed(`<${value}>`, 1)).toBe("<[key]>");
});

test.each([
  ["API_KEY", "x-1"],
  ["CACHE_KEY", "postgres"],
  ["MAX_TOKENS", "10000000"],
  ["USE_TOKEN", "false"],
  ["REQUIRE_PASSWORD", "disabled"],
  ["TOKEN_TTL", "86400000"],
  ["AUTH_URL", "http://localhost:3000"],
  ["TOKEN_FILE", "config/token.txt"],
  ["GOOGLE_APPLICATION_CREDENTIALS", process.execPath],
  ["GIT_AUTHOR_EMAIL", "me@example.invalid"],
  ["KEYBOARD_LAYOUT", "us-international"],
  ["OLDPWD", "/some/where"],
])("the value of %s is left alone", (name, value) => {
  vi.stubEnv(name, value);
  expect(redact(`<${value}>`)).toBe(`<${value}>`);
});

test("a secret is hidden in an address, in JSON, line by line, and where it holds another", () => {
  vi.stubEnv("DATABASE_URL", "mysql://app:made-up-2@db/app");
  vi.stubEnv("A_SECRET", 'made"up\\3');
  vi.stubEnv("PRIVATE_KEY", "MadeUpLine1\nMadeUpLine2");
  vi.stubEnv("SHORT_TOKEN", "made-up-4");
  vi.stubEnv("LONG_TOKEN", "made-up-4-and-more");
  const text = `app:made-up-2@db ${JSON.stringify('made"up\\3')} > MadeUpLine2 made-up-4-and-more made-up-4`;
  for (let size = 1; size <= text.length; size++) {
    expect(streamed(text, size)).toBe('app:[key]@db "[key]" > [key] [key] [key]');
  }
});

function streamed(text, size) {
  const [bytes, passed] = [Buffer.from(text), []];
  const { write, end } = redactStream((part) => passed.push(part));
  for (let at = 0; at < bytes.length; at += size) write(bytes.subarray(at, at + size));
  end();
  return Buffer.concat(passed).toString();
}
