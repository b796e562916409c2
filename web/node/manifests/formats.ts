// The formats of manifests, each loaded only when a file needs it.
export type Table = Record<string, unknown>;

export interface Format {
  parse(text: string): unknown;
  stringify(table: Table): string;
}

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const json = async (): Promise<Format> => ({
  parse: JSON.parse,
  stringify: (table) => `${JSON.stringify(table, null, 2)}\n`,
});

export async function jsonWithComments(): Promise<Format> {
  const { parse } = await import("jsonc-parser");
  return { ...(await json()), parse };
}

export async function yaml(): Promise<Format> {
  const { parse, stringify } = await import("yaml");
  return { parse: (text) => parse(text, { logLevel: "error" }) ?? {}, stringify };
}

export async function toml(): Promise<Format> {
  const { parse, stringify } = await import("smol-toml");
  // These options keep `1` and `1.0` apart.
  return {
    parse: (text) => parse(text, { integersAsBigInt: true }),
    stringify: (table) => `${stringify(table, { numbersAsFloat: true })}\n`,
  };
}

/** The dialect of Python's configparser, whose indented continuation lines npm's parsers misread. */
export const ini = async (): Promise<Format> => ({ parse: parseIni, stringify: stringifyIni });

function parseIni(text: string): Table {
  const sections: Record<string, Record<string, string>> = Object.create(null);
  let section: Record<string, string> | undefined;
  let option: { key: string; indent: number } | undefined;
  for (const line of text.split(/\r?\n/)) {
    const content = line.trim();
    if (/^([#;]|$)/.test(content)) continue;
    const indent = line.search(/\S/);
    const header = /^\[(.+)\]/.exec(content)?.[1];
    const separator = content.search(/[=:]/);
    if (section && option && indent > option.indent) section[option.key] += `\n${content}`;
    else if (header) {
      section = sections[header] ?? (Object.create(null) as Record<string, string>);
      sections[header] = section;
      option = undefined;
    } else if (section && separator > 0) {
      option = { key: content.slice(0, separator).trim(), indent };
      section[option.key] = content.slice(separator + 1).trim();
    } else throw new SyntaxError(`Not a section or an option: ${content}`);
  }
  return sections;
}

function stringifyIni(sections: Table): string {
  const lines = Object.entries(sections).flatMap(([name, options]) => [
    `[${name}]`,
    ...Object.entries(options as Table).map(
      ([key, value]) => `${key} = ${String(value).replaceAll("\n", "\n    ")}`,
    ),
    "",
  ]);
  return lines.join("\n");
}
