// `afterturn/ai-sdk` outside Node.
import "./entry.ts";

export * from "./ai-sdk.ts";
