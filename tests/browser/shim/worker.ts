import { indexedDbStore } from "../../../web/host/entry.ts";
import { recordRepair } from "../recording.ts";

indexedDbStore().then(recordRepair).then(postMessage, reportError);
