// Reads JUnit XML as a stream.
import { createReadStream } from "node:fs";
import { checkReportSize } from "./files.ts";
import { RAW_ERROR_CHARACTERS, type RawResult } from "./result.ts";

export interface JunitCase extends Pick<RawResult, "outcome" | "error"> {
  /** As the report spells it. */
  file?: string;
  /** The enclosing suites, outermost first. */
  suites: string[];
  classname: string;
  name: string;
}

/** Throws an error that says why, if the file is not a whole report. */
export async function readJunit(path: string): Promise<JunitCase[]> {
  checkReportSize(path);
  const parser = (await import("sax")).default.parser(true);
  const cases: JunitCase[] = [];
  const suites: Record<string, string | undefined>[] = [];
  let isReport = false;
  let current: JunitCase | undefined;
  let failure: { message: string; text: string } | undefined;

  parser.onerror = ({ message }) => {
    throw new Error(`it is not valid XML (${message.split("\n")[0]}, line ${parser.line + 1})`);
  };
  parser.onopentag = (tag) => {
    const attributes = tag.attributes as Record<string, string | undefined>;
    isReport ||= tag.name === "testsuite" || tag.name === "testsuites";
    if (tag.name === "testsuite") suites.push(attributes);
    else if (tag.name === "testcase") {
      const {
        classname = "",
        name = "",
        file = suites.findLast(({ file }) => file)?.file,
      } = attributes;
      const names = suites.map((suite) => suite.name ?? "");
      current = { file, suites: names, classname, name, outcome: "passed" };
      cases.push(current);
    } else if (current && (tag.name === "failure" || tag.name === "error")) {
      current.outcome = "failed";
      failure = { message: attributes.message ?? attributes.type ?? "", text: "" };
    } else if (current?.outcome === "passed" && tag.name === "skipped") current.outcome = "skipped";
  };
  parser.ontext = parser.oncdata = (text) => {
    if (failure && failure.text.length < RAW_ERROR_CHARACTERS) failure.text += text;
  };
  parser.onclosetag = (name) => {
    if (name === "testsuite") suites.pop();
    else if (name === "testcase") current = undefined;
    else if (current && failure) {
      const { message, text } = failure;
      const isRepeated = text.includes(message.split("\n")[0] ?? "");
      current.error ??= (isRepeated ? text : `${message}\n${text}`).slice(0, RAW_ERROR_CHARACTERS);
      failure = undefined;
    }
  };

  for await (const chunk of createReadStream(path, "utf8")) parser.write(chunk);
  parser.close();
  if (!isReport) throw new Error("it is not JUnit XML");
  return cases;
}
