// The main entry in Node, which cannot fetch a file: URL.
import { readFile } from "node:fs/promises";
import { supplyModule } from "../host/core.ts";
import { supplyNotify } from "../host/notifier.ts";

supplyModule(() => readFile(new URL("../../pkg/afterturn_bg.wasm", import.meta.url)));
supplyNotify(async (args) => (await import("./notify.ts")).notify(args));

export * from "../host/index.ts";
