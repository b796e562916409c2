// The command line: it parses arguments, and loads only the command that was named. As an entry
// point it is one of the few modules that may import `hooks`, `server` and `boards`.
//
// A command takes its options and returns an exit code. It throws `BadInput` for what the user can
// fix, which becomes one line and exit code 2. With `--json`, standard output holds only JSON.
import { createRequire } from "node:module";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { AfterturnError } from "../entry.ts";
import { BadInput } from "../errors.ts";
import { chooseStore } from "../runtime/store-choice.ts";
import { EXIT, failOnLostOutput, ignoreHangupWithoutTerminal } from "../terminal/exit.ts";

const { version, description } = createRequire(import.meta.url)("../../../package.json");

const ID = "a workstream, as status lists it";
const CLIENT = "claude, codex, gemini, copilot, cursor or opencode";
const STORE = "postgres://… or sqlite:PATH (default: AFTERTURN_STORE, or the state folder's)";

const another = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** A misplaced argument is quoted back, and may be a store's address. */
const withoutPassword = (text: string): string =>
  text.replace(/(postgres(?:ql)?:\/\/)[^']*[@=][^']*/gi, "$1…");

const complain = (text: string): void =>
  console.error(`afterturn: ${text.trim().replace(/\s*\n/g, " ")}`);

const ALLOWED = "tests or settings that the work may rewrite or remove; repeatable";

const markdown = () =>
  new Option("--markdown", "print the receipt for a pull request").conflicts("json");

const earlierTask = () =>
  new Option("--task <n>", "one of its earlier tasks, by its number").argParser((text) => {
    if (/^[1-9]\d*$/.test(text)) return Number(text);
    throw new InvalidArgumentError("It needs a whole number.");
  });

// For `run`, all after "--" is the agent's, so none of it can be mistaken for the task.
const split = ["run", "check"].includes(process.argv[2] ?? "") ? process.argv.indexOf("--") : -1;
const ours = split === -1 ? process.argv : process.argv.slice(0, split);
const agentCommand = split === -1 ? [] : process.argv.slice(split + 1);

const program = new Command("afterturn")
  .description(description)
  .version(version)
  .addHelpText("after", "\nExit codes: 0 done, 1 failed, 2 bad input, 3 needs a person.")
  .configureOutput({
    outputError: (text) => complain(withoutPassword(text).replace(/^error: /, "")),
  })
  .hook("preAction", (_, command) => chooseStore(command.opts().store))
  .exitOverride();

program
  .command("check")
  .description("run the project's checks once and give a verdict")
  .option("--check <command>", "a check to run in place of the project's; repeatable", another)
  .option(
    "--base <ref>",
    "also judge what was done to tests and settings since this branch or commit",
  )
  .option("--allow-test-changes <glob>", ALLOWED, another)
  .option("--json", "print the verdict as JSON")
  .addOption(markdown())
  .action(async (options) => {
    if (agentCommand.length > 0) throw new BadInput('give a check with --check, not after "--"');
    process.exitCode = await (await import("./check.ts")).check(options);
  });

program
  .command("run")
  .description("drive an agent until its checks pass")
  .usage("<task> [options] (--agent <name> [-- <argument...>] | -- <command...>)")
  .argument("<task>", "what the agent is to do, in quotes")
  .option("--agent <name>", "claude, codex, gemini, or one of the agents in afterturn.yaml")
  .option("--check <command>", "a check to run in place of the project's; repeatable", another)
  .option("--allow-test-changes <glob>", ALLOWED, another)
  .option("--tasks <file>", "a Markdown checklist; the work is not done while a box is open")
  .option("--json", "print a line of JSON for each decision")
  .addHelpText(
    "after",
    "\nA command reads each prompt on standard input and answers on standard output.",
  )
  .action(async (task, options) => {
    process.exitCode = await (await import("./run.ts")).run(task, agentCommand, options);
  });

program
  .command("status")
  .description("list this folder's workstreams, those that need you first")
  .option("--all", "list those of every folder")
  .option("--json", "print them as JSON")
  .action(async (options) => {
    process.exitCode = await (await import("./status.ts")).status(options);
  });

program
  .command("why")
  .description("say why a workstream is where it is, and give the receipt for its task")
  .argument("<id>", ID)
  .addOption(earlierTask())
  .addOption(markdown())
  .option("--json", "print the answer as JSON")
  .action(async (id, options) => {
    process.exitCode = await (await import("./why.ts")).why(id, options);
  });

program
  .command("diff")
  .description("print the patch of a workstream's task")
  .argument("<id>", ID)
  .addOption(earlierTask())
  .option("--json", "print a line of JSON for each file")
  .action(async (id, options) => {
    process.exitCode = await (await import("./diff.ts")).diff(id, options);
  });

program
  .command("pause")
  .description("let the running turn finish, and start no other")
  .argument("<id>", ID)
  .option("--json", "print the decision as JSON")
  .action(async (id, options) => {
    process.exitCode = await (await import("./steer.ts")).pause(id, options);
  });

program
  .command("resume")
  .description("go on with a workstream, here if nothing else is driving it")
  .argument("<id>", ID)
  .argument("[message]", "something to tell the agent, such as the answer to its question")
  .option("--repin", "accept the checks and the policy as they are now")
  .option("--json", "print a line of JSON for each decision")
  .action(async (id, message, options) => {
    process.exitCode = await (await import("./steer.ts")).resume(id, message, options);
  });

program
  .command("cancel")
  .description("end a workstream or a card now, and keep what it has done")
  .argument("<id>", ID)
  .option("--json", "print the decision as JSON")
  .action(async (id, options) => {
    process.exitCode = await (await import("./steer.ts")).cancel(id, options);
  });

program
  .command("prune")
  .description("delete work that is done or cancelled, in every folder, with its journals")
  .option("--older-than <days>", "keep what has changed within this many days", "30")
  .option("--dry-run", "list what would go, and delete nothing")
  .option("--json", "print the ids as JSON")
  .action(async (options) => {
    process.exitCode = await (await import("./prune.ts")).pruneCommand(options);
  });

program
  .command("backlog")
  .description("list the improvements that reflections have proposed, by rank")
  .option("--json", "print them as JSON")
  .action(async (options) => {
    process.exitCode = await (await import("./backlog.ts")).backlog(options);
  });

program
  .command("export")
  .description("print a workstream's journal, a line of JSON for each decision")
  .argument("<id>", ID)
  .option("--json", "changes nothing: the journal is JSON")
  .action(async (id) => {
    process.exitCode = await (await import("./journal.ts")).exportCommand(id);
  });

program
  .command("replay")
  .description("decide an exported journal again, and show what differs")
  .argument("<file>", "what export printed")
  .option("--policy <file>", "a policy whose top-level keys replace the recorded ones")
  .option("--json", "print the differences as JSON")
  .action(async (file, options) => {
    process.exitCode = await (await import("./journal.ts")).replayCommand(file, options);
  });

program
  .command("hook")
  .description("answer one of a client's hooks, whose JSON comes on standard input")
  .argument("[client]", CLIENT)
  .option("--timeout <seconds>", "how long the client waits for this hook (default: 600)")
  .option("--user", "act only in folders that are allowed")
  // Some clients take exit code 2 for a block.
  .allowUnknownOption()
  .allowExcessArguments()
  .action(async () => (await import("../hooks/hook.ts")).hook(process.argv.slice(3)));

program
  .command("init")
  .description("add Afterturn's hooks to an agent's settings in this folder")
  .argument("<client>", CLIENT)
  .option("--user", "add them to your own settings, for every project that you allow")
  .option("--remove", "take them out again")
  .option("--json", "print the result as JSON")
  .action(async (client, options) => {
    process.exitCode = await (await import("../hooks/init.ts")).init(client, options);
  });

program
  .command("allow")
  .description("let the hooks in your own settings run a project's checks")
  .argument("[folder]", "the project (default: this one)")
  .option("--remove", "no longer let them")
  .option("--json", "print the result as JSON")
  .action(async (folder, options) => {
    process.exitCode = (await import("../hooks/allow.ts")).allowCommand(folder, options);
  });

program
  .command("doctor")
  .description("say whether this folder's hooks work, and show the last fault")
  .option("--json", "print the findings as JSON")
  .action(async (options) => {
    process.exitCode = await (await import("../hooks/doctor.ts")).doctor(options);
  });

const board = program
  .command("board")
  .description("give agents cards to work on, each on a branch");

const cards = () => import("../boards/cards.ts");
const CARD = "a card's id, as board list shows it";

const withCardOptions = (command: Command): Command =>
  command
    .option("--body <text>", "more about the task")
    .option("--assignee <name>", "one of the agents in afterturn.yaml")
    .option("--max-turns <n>", "the most turns for each card of its chain (default: 20)")
    .option(
      "--after <id>",
      "start on top of that card's work; repeatable",
      (id, ids?: string[]) => [...(ids || []), id],
    )
    .option("--json", "print the decision as JSON");

withCardOptions(board.command("add"))
  .description("add a card, for supervise to take up")
  .argument("[title]", "what the agent is to do, in quotes")
  .option("--from <file>", "add a card for each open task of a checklist or a prd.json")
  .option("--in-order", "with --from: each card follows the one before it")
  .action(async (title, options) => {
    process.exitCode = await (await cards()).add(title, options);
  });

withCardOptions(board.command("edit"))
  .description("change a card that has not started")
  .argument("<id>", CARD)
  .option("--title <text>", "what the agent is to do")
  .option("--no-after", "follow no other card")
  .action(async (id, options) => {
    process.exitCode = await (await cards()).edit(id, options);
  });

board
  .command("list")
  .description("list this folder's chains, their cards and what each waits for")
  .option("--json", "print them as JSON, comments included")
  .action(async (options) => {
    process.exitCode = await (await cards()).list(options);
  });

board
  .command("accept")
  .description("take an escalated chain as it is, so that it can land")
  .argument("<id>", CARD)
  .option("--json", "print the decision as JSON")
  .action(async (id, options) => {
    process.exitCode = await (await cards()).accept(id, options);
  });

board
  .command("land")
  .description("merge a ready chain into the branch that it came from, if the checks pass there")
  .argument("<id>", CARD)
  .option("--json", "print the outcome as JSON")
  .action(async (id, options) => {
    process.exitCode = await (await cards()).land(id, options);
  });

program
  .command("supervise")
  .description("move finished cards through review and repair, until a person can merge them")
  .option("--hermes <dir>", "supervise the Hermes installation in <dir>, not this folder's board")
  .option("--once", "end when no chain can go on without you; with --hermes, after one pass")
  .option("--dry-run", "show what one pass would do, and write nothing")
  .option("--json", "print a line of JSON for each action")
  .action(async (options) => {
    process.exitCode = await (await import("../boards/supervise.ts")).supervise(options);
  });

program
  .command("serve")
  .description("serve the coordinator page and the HTTP API, and run this folder's board")
  .option("--port <n>", "the port on 127.0.0.1; 0 takes any that is free", "4717")
  .option("--workers <n>", "how many threads do the work", "2")
  .option("--store <url>", STORE)
  .option("--json", "print the address and the token as JSON")
  .action(async (options) => {
    process.exitCode = await (await import("../server/serve.ts")).serve(options);
  });

program
  .command("worker")
  .description("share a server's work: what needs no work tree, and what needs this folder")
  .option("--store <url>", STORE)
  .option("--json", "say that it is ready in JSON")
  .action(async (options) => {
    process.exitCode = await (await import("../server/worker.ts")).worker(options);
  });

ignoreHangupWithoutTerminal();
failOnLostOutput();

try {
  await program.parseAsync(ours);
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
  } else if (error instanceof BadInput || error instanceof AfterturnError) {
    complain(error.message);
    process.exitCode = EXIT.badInput;
  } else {
    throw error;
  }
}
