// The main entry outside Node. It imports nothing later, since bundlers cannot split a Web Worker's
// code unless they are told to.
import { outline } from "./outline.ts";
import { supplyOutline } from "./project.ts";

supplyOutline(() => ({ outline }));

export * from "./index.ts";
