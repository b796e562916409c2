// The main entry in Node, which cannot fetch a file: URL.
import { readFile } from "node:fs/promises";
import { supplyModule } from "../host/core.ts";
import { supplyNotify } from "../host/notifier.ts";
import { supplyOutline } from "../host/project.ts";
import { packageFile } from "./runtime/package.ts";

// A bundler that copies the module ships it with the server. webpack gives it an address that is no file's.
supplyModule(() =>
  readFile(new URL("../../pkg/afterturn_bg.wasm", import.meta.url)).catch(() =>
    readFile(packageFile("pkg/afterturn_bg.wasm")),
  ),
);
supplyOutline(() => import("../host/outline.ts"));
supplyNotify(async (args) => (await import("./notify.ts")).notify(args));

export * from "../host/index.ts";
