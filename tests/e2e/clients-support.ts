// The real Codex, Gemini CLI, Copilot CLI and OpenCode. They only ever run beside a scripted model, with loopback as the
// only network, a temporary home, and nothing of this process's environment.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { afterAll, vi } from "vitest";
import { clientBin, offlinePrefix } from "../../scripts/toolchain.mjs";
import { project, resultOf } from "./support.ts";

const MAIN = fileURLToPath(new URL("../../dist/node/cli/main.js", import.meta.url));
const MODEL = fileURLToPath(new URL("clients-model.mjs", import.meta.url));
/** Each command has a network of its own, so the port is always free. */
const PORT = "8123";

// They share the cores, so each lasts about as long as all of them.
vi.setConfig({ testTimeout: 300_000 });

const offline = offlinePrefix();
if (!offline) throw new Error("These tests need a network namespace: unshare --net");

const CODEX_CONFIG = `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
tools.update_plan.enabled = true

[features]
plugins = false
apps = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
api_key_model_discovery = false

[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:${PORT}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
request_max_retries = 0
stream_max_retries = 0
`;

const GEMINI_SETTINGS = JSON.stringify({
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
  model: { name: "gemini-2.5-pro" },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  tools: { useRipgrep: false },
  security: { auth: { selectedType: "gemini-api-key" } },
});

const OPENCODE_SETTINGS = JSON.stringify({
  model: "mock/mock",
  permission: { bash: "ask" },
  provider: {
    mock: {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `http://127.0.0.1:${PORT}/v1`, apiKey: "dummy" },
      models: { mock: {} },
    },
  },
});

/** OpenCode installs a package into each settings folder, unless that seems to be there. */
export function asIfInstalled(folder) {
  const dependencies = { "@opencode-ai/plugin": "*" };
  return {
    [`${folder}/node_modules/.keep`]: "",
    [`${folder}/package.json`]: JSON.stringify({ dependencies }),
    [`${folder}/package-lock.json`]: JSON.stringify({ packages: { "": { dependencies } } }),
  };
}

const CLIENTS = {
  codex: {
    settings: { ".codex/config.toml": CODEX_CONFIG },
    env: { MOCK_KEY: "dummy" },
    // Its own sandbox needs kernel features that a container may not have.
    mayEdit: ["--sandbox", "danger-full-access"],
    messages: ({ input }) => input,
  },
  gemini: {
    settings: { ".gemini/settings.json": GEMINI_SETTINGS },
    env: {
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: `http://127.0.0.1:${PORT}`,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    },
    mayEdit: ["--approval-mode", "yolo"],
    messages: ({ contents }) => contents,
  },
  copilot: {
    settings: {},
    env: {
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_PROVIDER_TYPE: "openai",
      COPILOT_PROVIDER_BASE_URL: `http://127.0.0.1:${PORT}/v1`,
      COPILOT_MODEL: "mock",
    },
    // It unpacks itself at its first start.
    cache: "copilot",
    mayEdit: ["--allow-all-tools"],
    messages: ({ messages }) => messages,
  },
  opencode: {
    settings: {
      ".config/opencode/opencode.json": OPENCODE_SETTINGS,
      ...asIfInstalled(".config/opencode"),
    },
    env: Object.fromEntries(
      ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map((name) => [
        `OPENCODE_DISABLE_${name}`,
        "true",
      ]),
    ),
    // The command in `bin` is only a stub until an install script has run.
    program: `../lib/node_modules/opencode-ai/node_modules/opencode-linux-${process.arch}/bin`,
    messages: ({ messages }) => messages,
  },
};

// These tests run concurrently, so `onTestFinished` could not tell whose project is whose.
const cleanups = [];
const atEnd = (cleanup) => void cleanups.unshift(cleanup);
afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
});

const textOf = ({ content, parts }) =>
  typeof content === "string" ? content : (content ?? parts ?? []).map(({ text }) => text).join("");

/** A project whose check passes once there is a file named `made`. */
export function withClient(name, policy = {}) {
  const { settings, mayEdit, messages, program = "", cache, ...client } = CLIENTS[name];
  const yaml = JSON.stringify({ checks: ["test -f made"], ...policy });
  const {
    root,
    notes,
    home: state,
    stored,
    write,
  } = project({ "afterturn.yaml": yaml }, { atEnd });
  const [home, temporary] = [join(notes, "home"), join(notes, "tmp")];
  fs.mkdirSync(temporary);
  fs.mkdirSync(home);
  for (const [path, content] of Object.entries(settings)) {
    fs.mkdirSync(dirname(join(home, path)), { recursive: true });
    fs.writeFileSync(join(home, path), content);
  }
  const bin = clientBin(name);
  if (!bin) throw new Error(`${name} could not be installed`);
  if (cache) {
    fs.mkdirSync(join(bin, "../unpacked"), { recursive: true });
    fs.mkdirSync(join(home, ".cache"));
    fs.symlinkSync(join(bin, "../unpacked"), join(home, ".cache", cache));
  }
  const PATH = [join(bin, program), dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter);
  const env = { ...client.env, PATH, HOME: home, TMPDIR: temporary, AFTERTURN_HOME: state };

  /** Runs a command while the model answers with `steps`. `asked` has each request's messages. */
  async function run(steps, ...command: string[]) {
    const log = join(notes, "requests.jsonl");
    fs.writeFileSync(log, "");
    fs.writeFileSync(join(notes, "steps.json"), JSON.stringify(steps));
    const [program, ...args] = [...offline, process.execPath, MODEL, PORT, notes, ...command];
    const child = spawn(program, args, { cwd: root, env, stdio: ["ignore", "pipe", "pipe"] });
    const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    atEnd(() => child.kill() && ended);
    const [[code], stdout, stderr] = await ended;
    const requests = fs.readFileSync(log, "utf8").split("\n").slice(0, -1);
    const asked = requests.map((line) => messages(JSON.parse(line)).map(textOf));
    return { ...resultOf(code, { stdout, stderr }), asked };
  }

  const afterturn = (steps, ...args: string[]) => run(steps, process.execPath, MAIN, ...args);
  return { root, home, notes, stored, write, mayEdit, run, afterturn };
}
