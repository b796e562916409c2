// `afterturn/ai-sdk` under a bundler's development server.
import "./entry-dev.ts";

export * from "./ai-sdk.ts";
