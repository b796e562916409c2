/** Far more than a model writes in one message. Only a tool's output can be longer. */
const LONGEST_LINE = 8 << 20;

/** Cuts a stream into lines, and skips one that is too long to hold, which `readline` cannot. */
export function lineReader(onLine: (line: string) => void, onSkip = () => {}) {
  let pending: string | undefined = "";
  function end(): void {
    if (pending) onLine(pending);
    pending = "";
  }
  function write(text: string): void {
    for (const [index, part] of text.split("\n").entries()) {
      if (index > 0) end();
      if (pending === undefined) continue;
      pending = pending.length + part.length > LONGEST_LINE ? undefined : pending + part;
      if (pending === undefined) onSkip();
    }
  }
  return { write, end };
}
