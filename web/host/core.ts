// The bindings' types name Symbol.dispose, which a user's own `lib` may lack.
/// <reference lib="esnext.disposable" preserve="true" />
import * as bindings from "../../pkg/afterturn.js";
import type { ErrorData } from "../../pkg/types.js";
import { AfterturnError, wrap } from "./errors.ts";
import type { Awaitable } from "./store.ts";

/** The module's bytes, its compiled form, or where to fetch it. */
export type ModuleSource = BufferSource | WebAssembly.Module | URL | string | Response;

const ADVICE = `If a bundler has moved it, name "afterturn" in Vite's optimizeDeps.exclude or in Next.js's serverExternalPackages, or call supplyModule`;

let source: (() => Awaitable<ModuleSource>) | undefined;
let loading: Promise<unknown> | undefined;
let traps = 0;

/** Says where the WebAssembly module comes from, if it cannot be found beside this file. */
export function supplyModule(from: () => Awaitable<ModuleSource>): void {
  source = from;
}

export async function loadCore(): Promise<void> {
  loading ??= (async () => bindings.default({ module_or_path: await source?.() }))();
  try {
    await loading;
  } catch (error) {
    loading = undefined;
    const hint = `the WebAssembly module did not load (${wrap("internal", error).hint}). ${ADVICE}`;
    throw new AfterturnError({ code: "internal", path: "", hint }, { cause: error });
  }
}

const isRefusal = (thrown: unknown): thrown is ErrorData => "hint" in Object(thrown);

/** Calls into the module. What it refuses becomes a typed error, and a trap costs one call. */
export function core<T>(call: (module: typeof bindings) => T): T {
  try {
    return call(bindings);
  } catch (error) {
    if (error instanceof AfterturnError) throw error;
    if (isRefusal(error)) throw new AfterturnError(error);
    if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) {
      traps++;
      bindings.discard_instance();
      // The swap waits for a call, and a call with arguments would copy them to the old instance.
      bindings.start();
    }
    throw wrap("internal", error);
  }
}

/** An object in the module's memory. A trap in any call takes it away, with its instance. */
export class Handle<T extends { free(): void }> {
  readonly #traps = traps;
  #value: T | undefined;

  constructor(create: (module: typeof bindings) => T) {
    this.#value = core(create);
  }

  get lost(): boolean {
    return this.#traps !== traps;
  }

  use<R>(call: (value: T) => R): R {
    const value = this.#value;
    if (!value || this.lost) throw wrap("internal", "the module no longer holds this work");
    return core(() => call(value));
  }

  /** For the last call, which must free the object. */
  take<R>(call: (value: T) => R): R {
    try {
      return this.use(call);
    } finally {
      this.#value = undefined;
    }
  }

  release(): void {
    // Freeing a lost object would free whatever has its address in the new instance.
    if (this.#value && !this.lost) this.take((value) => value.free());
  }
}
