// pytest finds our plugin as it finds an installed one. If a command replaces PYTHONPATH, the
// plugin is merely absent, whereas `-p` would stop the run.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findUp, type Place, type Run, settingsText } from "./files.ts";
import { readJunit } from "./junit.ts";
import type { RawResult } from "./result.ts";

const SETTINGS = [
  "pyproject.toml",
  "pytest.ini",
  ".pytest.ini",
  "pytest.toml",
  "setup.cfg",
  "tox.ini",
];
const NO_AUTOLOAD = /disable.plugin.autoload/i;

export const PYTEST_XML = "pytest.xml";

async function installPlugin(folder: string): Promise<void> {
  const metadata = join(folder, "afterturn_report-1.dist-info");
  await mkdir(metadata);
  await writeFile(
    join(metadata, "METADATA"),
    "Metadata-Version: 2.1\nName: afterturn-report\nVersion: 1\n",
  );
  await writeFile(
    join(metadata, "entry_points.txt"),
    "[pytest11]\nafterturn_report = afterturn_report\n",
  );
}

/** What to add to the environment: our plugin, or else a request for JUnit XML. */
export async function preparePytest(run: Run, folder: string): Promise<Record<string, string>> {
  const settings = `${settingsText(run, SETTINGS)}\n${run.env.PYTEST_ADDOPTS}`;
  // A command that sets PYTHONPATH may drop our value, or act differently because there is one.
  const setsPath = settingsText(run).includes("PYTHONPATH");
  if (!setsPath && !NO_AUTOLOAD.test(settings) && !run.env.PYTEST_DISABLE_PLUGIN_AUTOLOAD) {
    await installPlugin(folder);
    return { PYTHONPATH: folder };
  }
  // There is only one such report, and the project may use it or have turned it off.
  if (/junit/i.test(settings) || /['$]/.test(folder)) return {};
  // Only this older family names each test's file.
  return { PYTEST_ADDOPTS: `'--junitxml=${join(folder, PYTEST_XML)}' -o junit_family=xunit1` };
}

/** Gives each test the identity that the plugin would. */
export async function readPytestXml(path: string, place: Place): Promise<RawResult[]> {
  return (await readJunit(path)).map(({ file = "", classname, name, outcome, error: text }) => {
    // The source that leads up to the failing line is left out.
    const error = text?.match(/^(E |> |\S+:\d+: ).*/gm)?.join("\n") ?? text;
    const parts = classname.split(".");
    // `file` is where a test is defined, which for an inherited one is not where it was collected.
    for (let length = parts.length; classname && length > 0; length--) {
      const module = findUp(`${parts.slice(0, length).join("/")}.py`, place);
      if (module) return { file: module, names: [...parts.slice(length), name], outcome, error };
    }
    const names = classname ? [classname, name] : [];
    return { file: file && findUp(file, place), names, outcome, error };
  });
}
