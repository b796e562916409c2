// The package's own files, found at run time. A server's bundler, such as that of Next.js, follows
// `require` and `new URL(…, import.meta.url)` and fails on grammars and native code, but it does
// keep `import.meta.url` pointing at the installed file.
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** It is as deep in the source, in its compiled form and in the hook's bundle. */
const HERE = fileURLToPath(import.meta.url);

export const packageFile = (path: string): string => join(HERE, "../../../..", path);

/** Called indirectly, so that no bundler takes it for its own. */
export const packageRequire: NodeJS.Require = Reflect.apply(createRequire, undefined, [HERE]);
