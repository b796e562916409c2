// The main entry under a bundler's development server, which moves a dependency's code. Vite 6 and 7
// then find its other files only by the package's name, and Vite 8 only by their relative paths.
import { supplyModule } from "./core.ts";

supplyModule(async () => {
  const byName = await fetch(new URL("afterturn/afterturn.wasm", import.meta.url));
  const isFound = byName.headers.get("content-type") === "application/wasm";
  return isFound ? byName : new URL("../../pkg/afterturn_bg.wasm", import.meta.url);
});

export * from "./entry.ts";
