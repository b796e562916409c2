import { expect, test } from "vitest";
import { redact, redactStream, registerSecret } from "../../web/node/processes/secrets.ts";
import { chooseStore } from "../../web/node/runtime/store-choice.ts";

test("a secret is hidden however the stream is cut, and every other byte comes through", () => {
  registerSecret("sk-sk-012345");
  registerSecret("Caf");
  const bytes = Buffer.from("Café sk-sk-sk-012345sk-sk-012345 € sk-sk-01");
  for (let size = 1; size <= bytes.length; size++) {
    const passed = [];
    const { write, end } = redactStream((part) => passed.push(part));
    for (let at = 0; at < bytes.length; at += size) write(bytes.subarray(at, at + size));
    end();
    expect(Buffer.concat(passed).toString()).toBe("Café sk-[key][key] € sk-sk-01");
  }
});

test("a store's password is hidden, but one that is a plain word only in its address", () => {
  for (const password of ["password", "made-up-1"]) chooseStore(`postgres://a:${password}@db/a`);
  expect(redact("test_password made-up-1 postgres://a:password@db/a")).toBe(
    "test_password [key] postgres://a[key]db/a",
  );
});
