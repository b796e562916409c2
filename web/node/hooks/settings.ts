// A client's settings file. Everything in it but our own hooks is the user's.
import * as fs from "node:fs";
import { dirname } from "node:path";
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { messageOf } from "../../host/errors.ts";
import { BadInput } from "../errors.ts";
import { append, hasComments, member, remove } from "./json-edit.ts";

const BOM = "\uFEFF";
const FILE_BYTES = 4 << 20;

export interface Hook {
  event: string;
  matcher?: string;
  command: string;
  timeout?: number;
}

/** A file of `{version: 1, hooks: {EVENT: [HOOK]}}`, where Claude Code's has a group around each hook. */
export interface FlatLayout {
  timeoutKey: string;
  /** More keys for an event's hook. */
  extra?: Record<string, object>;
}

const sameHook = (a: Hook, b: Hook): boolean =>
  (["event", "matcher", "command", "timeout"] as const).every((key) => a[key] === b[key]);

export class Settings {
  readonly #stored: string;
  readonly #bom: string;
  #text: string;

  /** A missing file has no settings. One that cannot be understood is refused. */
  constructor(
    readonly path: string,
    private readonly isOurs: (command: string) => boolean,
    private readonly flat?: FlatLayout,
  ) {
    try {
      this.#stored = read(path);
      this.#bom = this.#stored.startsWith(BOM) ? BOM : "";
      this.#text = this.#stored.slice(this.#bom.length).trim()
        ? this.#stored.slice(this.#bom.length)
        : "{}\n";
      this.#tree();
    } catch (error) {
      throw new BadInput(`${path} was left alone: ${messageOf(error)}`);
    }
  }

  get text(): string {
    return this.#bom + this.#text;
  }

  value(...keys: string[]): unknown {
    return keys.reduce<Node | undefined>(member, this.#tree())?.value;
  }

  /** The hooks that run Afterturn. The user's own are left out. */
  hooks(): Hook[] {
    return this.#ours().map(({ hook }) => hook);
  }

  /** Makes these our only hooks, in memory, and says whether that changed anything. */
  set(wanted: Hook[]): boolean {
    const before = this.#text;
    // Adding before removing keeps each event's position, and appending keeps the user's hooks' order.
    for (const hook of wanted) {
      if (!this.hooks().some((other) => sameHook(hook, other))) this.#add(hook);
    }
    for (;;) {
      const ours = this.#ours();
      const kept = wanted.map((hook) => ours.find((other) => sameHook(hook, other.hook)));
      const unwanted = ours.find((found) => !kept.includes(found));
      if (!unwanted) return this.#text !== before;
      this.#text = remove(this.#text, this.#withEmptied(unwanted.node));
    }
  }

  /** Writes the whole file or none of it. A file with nothing left in it is deleted. */
  save(): void {
    try {
      const old = fs.statSync(this.path, { throwIfNoEntry: false });
      if (read(this.path) !== this.#stored) throw new Error("it has just changed; try again");
      if (old) fs.accessSync(this.path, fs.constants.W_OK);
      const nothing = this.flat ? /^\s*\{\s*("version": 1\s*)?\}\s*$/ : /^\s*\{\s*\}\s*$/;
      if (nothing.test(this.#text) && fs.lstatSync(this.path).isFile()) {
        fs.rmSync(this.path);
        return;
      }
      const target = old ? fs.realpathSync(this.path) : this.path;
      const draft = `${target}.${process.pid}`;
      fs.mkdirSync(dirname(target), { recursive: true });
      fs.writeFileSync(draft, this.text, { mode: old?.mode });
      if (old) fs.chmodSync(draft, old.mode);
      fs.renameSync(draft, target);
    } catch (error) {
      throw new BadInput(`${this.path} was left alone: ${messageOf(error)}`);
    }
  }

  #tree(): Node {
    const errors: ParseError[] = [];
    const root = parseTree(this.#text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (first) {
      const line = this.#text.slice(0, first.offset).split(/\r\n|\n|\r/).length;
      const words = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
      throw new Error(`it is not valid JSON at line ${line} (${words.toLowerCase()})`);
    }
    if (root?.type !== "object") throw new Error("it must hold an object, in { }");
    return root;
  }

  #ours(): { hook: Hook; node: Node }[] {
    const elements = (node?: Node) => (node?.type === "array" && node.children) || [];
    const events = member(this.#tree(), "hooks");
    const names = new Set<string>(events?.children?.map(({ children }) => children?.[0]?.value));
    return [...names].flatMap((event) =>
      elements(member(events, event)).flatMap((group) =>
        (this.flat ? [group] : elements(member(group, "hooks"))).flatMap((node) => {
          const [command, timeout] = ["command", this.flat?.timeoutKey ?? "timeout"].map(
            (key) => member(node, key)?.value,
          );
          if (typeof command !== "string" || !this.isOurs(command)) return [];
          const matcher = member(group, "matcher")?.value;
          return [{ hook: { event, matcher, command, timeout }, node }];
        }),
      ),
    );
  }

  #add({ event, matcher, command, timeout }: Hook): void {
    const { flat } = this;
    const group = flat
      ? { type: "command", command, [flat.timeoutKey]: timeout, ...flat.extra?.[event] }
      : { matcher, hooks: [{ type: "command", command, timeout }] };
    if (flat && this.value("version") === undefined)
      this.#text = append(this.#text, this.#tree(), 1, "version");
    const root = this.#tree();
    const events = member(root, "hooks");
    const groups = member(events, event);
    const refuse = (cause: string) => new BadInput(`${this.path} was left alone: ${cause}`);
    if (events && events.type !== "object") throw refuse('"hooks" must be an object, in { }');
    if (groups && groups.type !== "array") throw refuse(`"hooks.${event}" must be a list, in [ ]`);
    if (groups) this.#text = append(this.#text, groups, group);
    else if (events) this.#text = append(this.#text, events, [group], event);
    else this.#text = append(this.#text, root, { [event]: [group] }, "hooks");
  }

  /** The hook, or else its group, its event or all of `hooks`, if nothing else would be left there. */
  #withEmptied(hook: Node): Node {
    const group = this.flat ? hook : hook.parent?.parent?.parent;
    const event = group?.parent?.parent;
    let doomed = hook;
    for (const holder of [group, event, event?.parent?.parent].filter((it) => it !== hook)) {
      if (!holder || doomed.parent?.children?.length !== 1 || hasComments(this.#text, holder))
        break;
      doomed = holder;
    }
    return doomed;
  }
}

function read(path: string): string {
  const file = fs.statSync(path, { throwIfNoEntry: false });
  if (!file) return "";
  if (!file.isFile()) throw new Error("it is not a file");
  if (file.size > FILE_BYTES) throw new Error(`it is over ${FILE_BYTES >> 20} MiB`);
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(path));
}
