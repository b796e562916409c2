// `afterturn hook FLAG SUBJECT` starts our own processes in the background. No client calls these.

/** Runs the background checks of the workstream that follows. */
export const BACKGROUND_FLAG = "--background";

/** Sends the notifications of the folder that follows. */
export const NOTIFY_FLAG = "--notify";
