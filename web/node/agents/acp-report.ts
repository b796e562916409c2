// What an ACP agent says during one prompt, and our answers when it asks for permission.
import type * as acp from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { AcpPermission, TurnEnd } from "../../../pkg/types.js";
import { toolLine, type Usage } from "./preset.ts";
import { appended, type Show } from "./process.ts";

const count = z.number().nonnegative().nullish();
/** A draft part of the protocol, which agents send already. */
const Tokens = z.object({
  usage: z.object({ inputTokens: count, outputTokens: count, totalTokens: count }),
});

export class AcpReport {
  /** Of the whole session, if the agent reports it. */
  cost: number | undefined;
  /** Copilot CLI reports its model's failure as a last piece of text, and ends the turn as usual. */
  error: string | undefined;
  #session: string | undefined;
  #text = "";
  #messageId: string | null | undefined;
  readonly #kinds = new Map<string, acp.ToolKind>();
  readonly #denied = new Set<string>();

  constructor(
    private readonly allowed: AcpPermission[],
    private readonly show: Show,
  ) {}

  /** Until now, the agent has only been replaying the session's history. */
  listenTo(session: string): void {
    this.#session = session;
  }

  update({ sessionId, update }: acp.SessionNotification): void {
    if (sessionId !== this.#session) return;
    switch (update.sessionUpdate) {
      case "agent_message_chunk": {
        if (update.content.type !== "text") break;
        const startsMessage = this.#text && update.messageId !== this.#messageId;
        const text = `${startsMessage ? "\n\n" : ""}${update.content.text}`;
        this.#messageId = update.messageId;
        this.error = update.content.text.startsWith("Error: ") ? update.content.text : undefined;
        this.#text = appended(this.#text, text);
        this.show(text);
        break;
      }
      case "tool_call":
        if (update.kind) this.#kinds.set(update.toolCallId, update.kind);
        this.show(`${this.#text && "\n"}${toolLine(update.title)}`);
        // The answer is what follows the last tool.
        [this.#text, this.error] = ["", undefined];
        break;
      case "usage_update":
        this.cost = update.cost?.amount ?? this.cost;
    }
  }

  /** Never "always", which the agent could keep in its settings. */
  answer({ toolCall, options }: acp.RequestPermissionRequest): acp.RequestPermissionResponse {
    const kind = toolCall.kind ?? this.#kinds.get(toolCall.toolCallId) ?? "other";
    const isAllowed = this.allowed.some((one) => one === "all" || one === kind);
    const option = (wanted: acp.PermissionOptionKind) => options.find((it) => it.kind === wanted);
    const chosen = (isAllowed && option("allow_once")) || option("reject_once");
    if (chosen?.kind !== "allow_once") {
      this.#denied.add(kind);
      this.show(`It was not permitted to use a tool of the kind "${kind}".\n`);
    }
    return {
      outcome: chosen
        ? { outcome: "selected", optionId: chosen.optionId }
        : { outcome: "cancelled" },
    };
  }

  endOf(response: acp.PromptResponse, cost: Usage): TurnEnd {
    const usage = { ...tokensOf(response), ...cost };
    const { stopReason } = response;
    // Some agents give the turn up when they are refused a tool.
    if (stopReason === "end_turn" || (stopReason === "cancelled" && this.#denied.size > 0)) {
      const denied_tools = this.#denied.size > 0 ? [...this.#denied] : undefined;
      return { text: this.#text, usage, denied_tools };
    }
    // A retry would be refused again, or would get the user's cap afresh.
    const isFinal = stopReason === "refusal" || stopReason === "max_turn_requests";
    return { stop: isFinal ? "refused" : "crashed", error: `it stopped with ${stopReason}`, usage };
  }
}

function tokensOf(response: unknown): Usage {
  const usage = Tokens.safeParse(response).data?.usage;
  if (!usage) return {};
  const output_tokens = usage.outputTokens ?? 0;
  // The total includes cached input, which only some agents count as input.
  const input_tokens = Math.max(usage.inputTokens ?? 0, (usage.totalTokens ?? 0) - output_tokens);
  return { input_tokens, output_tokens };
}
