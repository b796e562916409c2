import * as afterturn from "../../../web/host/entry.ts";
import { storeContract } from "../../../web/host/stores/contract.ts";

const startWorker = () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });

Object.assign(globalThis, { afterturn, storeContract, startWorker });
