// The JUnit XML files that a check names.
import { statSync } from "node:fs";
import { relative } from "node:path";
import { messageOf } from "../../host/errors.ts";
import { findUp, type Place } from "./files.ts";
import { type JunitCase, readJunit } from "./junit.ts";
import type { RawResult, Reading } from "./result.ts";

/** Each match with a stamp that changes when it is written. Comparing these needs no clock. */
async function stamps(patterns: string[], cwd: string): Promise<Map<string, string>> {
  const { glob } = await import("tinyglobby");
  const ignore = ["**/node_modules/**", "**/.git/**"];
  const options = { cwd, ignore, absolute: true, dot: true, expandDirectories: false };
  const paths = (await glob(patterns, options)).sort();
  return new Map(
    paths.map((path) => {
      const stat = statSync(path, { bigint: true, throwIfNoEntry: false });
      return [path, `${stat?.ino} ${stat?.size} ${stat?.mtimeNs} ${stat?.ctimeNs}`];
    }),
  );
}

function toResult({ file, suites, classname, name, ...rest }: JunitCase, place: Place): RawResult {
  // A class is often its suite's name again, and the outermost suite that of the whole run.
  const nested = suites.length > 1 && !suites.includes(classname) ? suites.slice(1) : [];
  const owners = classname ? [classname, ...nested] : suites;
  const names = [...owners.filter((owner) => owner && owner !== file && owner !== name), name];
  return { ...rest, names, file: file && (findUp(file, place) ?? file) };
}

/** Call before the run. The function it returns reads the files that were written since. */
export async function watchNamedReports(patterns: string[], place: Place) {
  const before = await stamps(patterns, place.cwd);
  return async (): Promise<Reading[]> => {
    const after = await stamps(patterns, place.cwd);
    const readings: Reading[] = [];
    for (const [path, stamp] of after) {
      if (before.get(path) === stamp) continue;
      try {
        readings.push({ results: (await readJunit(path)).map((test) => toResult(test, place)) });
      } catch (error) {
        const name = relative(place.root, path);
        readings.push({ problem: `The report ${name} cannot be read: ${messageOf(error)}.` });
      }
    }
    if (readings.length > 0) return readings;
    return [{ problem: `The check wrote no report that matches ${patterns.join(" or ")}.` }];
  };
}

/** Leaves out each named report that mostly lists tests which their runner has reported itself. */
export function withoutRepeats(named: Reading[], own: Reading[]): Reading[] {
  if (named.length === 0) return named;
  const spellings = ({ names }: RawResult) => [names.at(-1), names.join(" "), names.join(" > ")];
  const known = new Set(own.flatMap(({ results = [] }) => results.flatMap(spellings)));
  return named.filter(({ results = [] }) => {
    const repeats = results.filter(({ names }) => known.has(names.at(-1)));
    return repeats.length * 2 <= results.length;
  });
}
