// An agent on the protocol's own SDK. Each prompt takes the next step of $NOTES/steps.json.
import { readFileSync, writeFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const steps = JSON.parse(readFileSync(`${process.env.NOTES}/steps.json`, "utf8"));
const step = steps[Math.min(Number(process.env.AFTERTURN_TURN), steps.length) - 1];
const say = (text) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

console.log("A banner, which is not the protocol");
acp
  .agent()
  .onRequest("initialize", () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }))
  .onRequest("session/new", () => ({ sessionId: "acp:s/1.0" }))
  .onRequest("session/load", async ({ client }) => {
    await client.notify("session/update", {
      sessionId: "acp:s/1.0",
      update: say("BLOCKED: long ago.\n"),
    });
  })
  .onRequest("session/prompt", async ({ client }) => {
    const update = (update) => client.notify("session/update", { sessionId: "acp:s/1.0", update });
    if (step.exit) process.exit(step.exit);
    if (step.error) throw new acp.RequestError(...step.error);
    if (step.asks) {
      await update({ sessionUpdate: "tool_call", toolCallId: "t", title: "Make", kind: step.asks });
      const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({
        kind,
        optionId: kind,
        name: kind,
      }));
      const request = { sessionId: "acp:s/1.0", toolCall: { toolCallId: "t" }, options };
      const { outcome } = await client.request("session/request_permission", request);
      if (outcome.optionId === "allow_once") writeFileSync("made", "");
    }
    if (step.cost)
      await update({
        sessionUpdate: "usage_update",
        used: 1,
        size: 9,
        cost: { amount: step.cost, currency: "USD" },
      });
    await update(say(step.say ?? "Done."));
    return { stopReason: step.stopReason ?? "end_turn" };
  })
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
