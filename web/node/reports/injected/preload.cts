// Loaded by every Node process of a check, through NODE_OPTIONS.
//
// It listens to a test runner from inside. A reporter flag would replace the reporters that the
// project configures, or clash with its own flags. A runner that has changed gives no report.
import fs = require("node:fs");
import threads = require("node:worker_threads");

const RUNNERS: [script: RegExp, adapter: string][] = [
  [/^(.*\/vitest)\/vitest\.mjs$/, "./vitest.cjs"],
  [/^(.*\/jest(?:-cli)?)\/bin\/jest\.js$/, "./jest.cjs"],
  [/^(.*\/mocha)\/(?:bin\/_?mocha(?:\.js)?|lib\/cli\/cli\.js)$/, "./mocha.cjs"],
];

function attach(): void {
  require("./node-test.cjs")();
  const script = fs.realpathSync(process.argv[1] ?? ".").replaceAll("\\", "/");
  for (const [pattern, adapter] of RUNNERS) {
    const folder = pattern.exec(script)?.[1];
    if (folder) require(adapter)(folder);
  }
}

try {
  // Cargo cannot be made to take us out of its tests' environment, but it leaves this mark there.
  if (threads.isMainThread && !process.env.CARGO_MANIFEST_DIR) attach();
} catch {
  // The check must run as it would without us.
}
