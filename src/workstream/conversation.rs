//! A workstream that a client's hooks follow. The client runs every turn, and asks us only at a stop.

use super::WorkstreamReason::{self, *};
use super::allowance::Allowance;
use super::event::HumanMessage;
use super::hook_event::{BlockLimit, HookEvent, HookStop};
use super::state::{Outbox, Phase, Pinning, Prompt};
use super::todos::Todo;
use super::turn::TurnEnd;
use super::{Flow, SteeringEvent, WorkstreamEvent};
use crate::error::{Error, ErrorCode};
use crate::gate::tree::Fingerprint;
use crate::machine::{Halt, NotifyEvent, Time};
use crate::{codec, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How clients open a prompt that no person wrote.
const NOTICES: &[&str] = &[
    "<task-notification",
    "<teammate-message",
    "<subagent_notification",
    "<cross-session-message",
    "<hook_prompt",
    "[SYSTEM NOTIFICATION",
];
const NO_TURNS: &str = "a hook cannot start a turn, so write to the agent itself";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    pub todos: Vec<Todo>,
    /// The agent has written its to-dos since the last prompt.
    pub has_planned: bool,
    is_planning: bool,
    /// A person interrupted, and the agent has used no tool since that could change a file.
    pub was_interrupted: bool,
    pub unheard: Option<super::background::Unheard>,
    /// The background commands that were running at the last stop.
    pub running: Vec<String>,
    /// Digests of the prompts that were scheduled then.
    scheduled: Vec<String>,
    /// When its latest task began.
    pub task_since: Time,
    timeout_seconds: u32,
    block_limit: Option<BlockLimit>,
    /// Stops that were blocked in a row, as the client counts them.
    blocks: u32,
    /// The work tree and the timeout with which the checks last ran out of time.
    cut_short: String,
    /// Whether the last stop came from a client that reports a block's reason as a prompt.
    echoes: bool,
    /// Digests of the latest prompt since the last stop, and of that stop's prompt and answer.
    heard: String,
    prompt: String,
    answer: String,
    answer_bytes: u32,
    /// What was spent before a prompt that may yet prove to be another hook's block.
    allowance: Option<Allowance>,
    stagnant_wakes: u32,
    retries: u32,
}

impl Conversation {
    /// Counts a block, unless the client would ignore it. Then it gives a sentence for the person.
    pub(super) fn spend_block(&mut self) -> Option<String> {
        let limit = self.block_limit?.blocks;
        if self.blocks < limit {
            self.blocks += 1;
            return None;
        }
        Some(format!(
            "The work is unfinished, but the client lets a hook send the agent back only {} in a row.",
            text::counted(limit as usize, "time")
        ))
    }

    fn note_tool(&mut self) {
        if self.block_limit.is_some_and(|limit| limit.reset_by_tools) {
            self.blocks = 0;
        }
    }
}

impl Flow<'_, '_> {
    pub(super) fn is_hooked(&self) -> bool {
        self.rules.host.hooked == Some(true)
    }

    pub(super) fn on_conversation_event(&mut self, event: &Value) -> Result<(), Halt> {
        if event["type"].as_str().is_some_and(|name| name.starts_with("hook_")) {
            return self.on_hook(codec::read_tagged(event)?);
        }
        if SteeringEvent::is(event) {
            return Err(Error::new(ErrorCode::Refused, NO_TURNS).into());
        }
        match codec::read_tagged(event)? {
            WorkstreamEvent::HumanMessage(_)
            | WorkstreamEvent::News { .. }
            | WorkstreamEvent::Resume { text: Some(_), .. } => {
                return Err(Error::new(ErrorCode::Refused, NO_TURNS).into());
            }
            WorkstreamEvent::Cancel { tree } => {
                self.let_todos_lapse();
                self.on_cancel(tree)?
            }
            WorkstreamEvent::Interrupt {} => {
                self.ws.conversation.was_interrupted = true;
                self.stop_for_person()?
            }
            WorkstreamEvent::Resume { repin, tree, .. } => {
                self.ws.paused = false;
                self.ws.conversation.cut_short.clear();
                self.ws.question = None;
                self.make_fresh_start(repin == Some(true));
                self.repin_as_shown(tree);
                self.cx
                    .explain(Resumed, "Resumed. To go on, write to the agent in its own client.");
            }
            event => {
                if matches!(event, WorkstreamEvent::ToolUsed(_)) {
                    self.ws.conversation.was_interrupted = false;
                    self.ws.conversation.note_tool();
                }
                self.on_event(event)?
            }
        }
        Ok(())
    }

    fn on_hook(&mut self, event: HookEvent) -> Result<(), Halt> {
        match event {
            HookEvent::HookPrompt { text, echo } => self.on_prompt(text, echo == Some(true))?,
            HookEvent::HookTodos { rows, whole } => {
                self.ws.conversation.note_tool();
                self.on_todos(rows, whole)?
            }
            HookEvent::HookChildClosed { target, was_running } => {
                self.on_child_closed(&target, was_running)
            }
            HookEvent::HookPlanning { is_on } => {
                self.ws.conversation.is_planning = is_on;
                self.cx.remark(EventRecorded, "The client's mode has changed.");
            }
            HookEvent::HookCleared {} => self.stop_for_person()?,
            HookEvent::HookStop(_) if self.ws.phase == Phase::Cancelled => {
                self.cx.remark(NothingToDo, "The task has been cancelled.")
            }
            HookEvent::HookStop(stop) => self.on_stop(stop)?,
            HookEvent::HookTimeout {} if self.ws.phase == Phase::Checking => {
                self.ws.conversation.cut_short = self.attempt_at_checks()?;
                self.cancel_work();
                self.hold_for_timeout()?;
            }
            HookEvent::HookTimeout {} => {}
            HookEvent::HookError { error } => {
                self.break_off(TurnCrashed, format!("The turn failed: {}.", text::label(&error)))?
            }
            HookEvent::HookEnd {} => {
                self.lose_all_children();
                if self.ws.phase == Phase::Waiting(Planning) && self.judge().is_untouched() {
                    self.cx.explain(
                        Planning,
                        "The conversation ended with a plan, and changed nothing.",
                    );
                    return self.conclude(Phase::Done, self.ws.stop.text.clone());
                }
                let message = match self.ws.gate.definition.is_failing() {
                    true => "The conversation ended, and its checks last failed.",
                    false => "The conversation ended before its work was checked.",
                };
                self.break_off(Interrupted, message.into())?;
                // Unlike an interrupt, this may be the client's doing, with no one there to see it.
                if self.output.outcome.is_some() && self.ws.gate.definition.has_mutations() {
                    self.tell_person(NotifyEvent::NeedsHuman)?;
                }
            }
        }
        Ok(())
    }

    fn stop_for_person(&mut self) -> Result<(), Halt> {
        self.ws.nudges.stop();
        self.let_todos_lapse();
        self.break_off(Interrupted, "Interrupted. It waits for a person's message.".into())
    }

    /// Holds work that was under way. An outcome that has been reached stands.
    fn break_off(&mut self, reason: WorkstreamReason, message: String) -> Result<(), Halt> {
        let is_at_rest = matches!(self.ws.phase, Phase::New | Phase::Held(_) | Phase::Failed)
            || self.ws.has_ended();
        if is_at_rest || self.is_waiting_for_background() {
            return Ok(());
        }
        self.cancel_work();
        self.hold(reason, message)
    }

    fn on_prompt(&mut self, text: String, is_echo: bool) -> Result<(), Error> {
        let we_blocked = matches!(&self.ws.phase, Phase::Turn(turn) if !turn.sent.from_person);
        let is_echo = is_echo || we_blocked && self.is_our_own(&text, true);
        let ws = &mut *self.ws;
        let conversation = &mut ws.conversation;
        let opening = text.trim_start().trim_start_matches("<system-reminder>").trim_start();
        if NOTICES.iter().any(|notice| opening.starts_with(notice))
            || conversation.scheduled.contains(&text::digest(text.trim()))
        {
            self.cx.remark(NothingToDo, "That is the client's own notice, and no person's word.");
            return Ok(());
        }
        let is_first = std::mem::replace(&mut conversation.heard, text::digest(&text)).is_empty();
        // Other hooks may have added to our reason, or replaced it.
        if is_echo || conversation.echoes && is_first && we_blocked {
            self.cx.remark(NothingToDo, "That is our own message, echoed back.");
            return Ok(());
        }
        if conversation.allowance.is_none() {
            conversation.allowance = Some(ws.allowance.clone());
            conversation.stagnant_wakes = ws.progress.stagnant_wakes;
            conversation.retries = ws.gate.definition.retry_count;
        }
        (conversation.has_planned, conversation.is_planning) = (false, false);
        conversation.blocks = 0;
        if matches!(ws.phase, Phase::New | Phase::Done | Phase::Cancelled) {
            ws.gate.definition.mutating_actions.clear();
            conversation.task_since = self.cx.now;
        } else if matches!(ws.phase, Phase::Turn(_)) {
            // Not every client reports an interrupt, but a prompt without a stop before it shows one.
            self.let_todos_lapse();
        }
        self.pass_on_at_prompt();
        // A prompt can be an image alone.
        let text = if text.trim().is_empty() { "(no text)".to_owned() } else { text };
        let (turns, latest) = (self.ws.turns, text.clone());
        self.on_message(HumanMessage {
            text,
            delivered: Some(true),
            message_id: None,
            parent: None,
        })?;
        // A block must not hold the agent to what the person has since taken back.
        if self.ws.turns > turns && self.judge().can_audit() {
            self.ws.gate.definition.task_statement = latest;
        }
        Ok(())
    }

    fn on_stop(&mut self, stop: HookStop) -> Result<(), Halt> {
        if self.ws.phase == Phase::New {
            self.start_task("Work that began before the hooks saw a prompt");
            self.ws.allowance.since = self.cx.now;
            self.ws.pinning = Some(Pinning::BeginLate);
        }
        // Another hook or the client has kept the agent going, or the last stop's hook was killed.
        if !matches!(self.ws.phase, Phase::Turn(_)) {
            self.ws.conversation.blocks = 0;
            self.cancel_work();
            self.begin_turn(None, Prompt::default(), None)?;
        }
        self.ws.outbox = Outbox::default();
        self.ws.conversation.timeout_seconds = stop.timeout_seconds;
        self.ws.conversation.block_limit = stop.block_limit;
        let text = Some(self.undo_echo(stop.prompt.as_deref(), &stop.text).to_owned());
        self.on_turn_ended(TurnEnd { text, ..TurnEnd::default() })?;
        let conversation = &mut self.ws.conversation;
        conversation.running =
            stop.running.iter().flatten().map(|name| text::label(name)).collect();
        conversation.scheduled =
            stop.scheduled.iter().flatten().map(|it| text::digest(it.trim())).collect();
        if stop.unanswered == Some(true) {
            self.hold(TurnCrashed, "The model gave no answer, so the work is unchecked.")?;
        } else if stop.planning == Some(true) || conversation.is_planning {
            self.wait(Planning, "In plan mode, it is for the person to say what follows.".into());
            self.leave_tree()?;
        } else if !stop.awaited.is_empty() {
            self.wait(
                AwaitingChildren,
                format!("Waiting for {}.", text::some_of(&stop.awaited, 6)),
            );
        }
        Ok(())
    }

    /// If no person has spoken since the last stop after all, takes back what the prompt refunded,
    /// and leaves out the part of the answer that the client has repeated.
    fn undo_echo<'t>(&mut self, prompt: Option<&str>, answer: &'t str) -> &'t str {
        let ws = &mut *self.ws;
        let conversation = &mut ws.conversation;
        let (heard, spent) =
            (std::mem::take(&mut conversation.heard), conversation.allowance.take());
        conversation.echoes = prompt.is_some();
        let Some(prompt) = prompt.map(text::digest) else { return answer };
        let goes_on = prompt == conversation.prompt && prompt != heard;
        if let Some(spent) = spent.filter(|_| goes_on) {
            ws.allowance = spent;
            ws.progress.stagnant_wakes = conversation.stagnant_wakes;
            ws.gate.definition.retry_count = conversation.retries;
        }
        let fresh = match answer.split_at_checked(conversation.answer_bytes as usize) {
            Some((old, fresh)) if goes_on && text::digest(old) == conversation.answer => fresh,
            _ => answer,
        };
        conversation.prompt = prompt;
        (conversation.answer, conversation.answer_bytes) =
            (text::digest(answer), answer.len() as u32);
        fresh
    }

    fn attempt_at_checks(&self) -> Result<String, Halt> {
        let tree = self.cx.facts.read(&Fingerprint {})?;
        Ok(format!("{tree} {}", self.ws.conversation.timeout_seconds))
    }

    /// Whether the checks would only run out of time again.
    pub(super) fn would_time_out(&self) -> Result<bool, Halt> {
        let cut_short = &self.ws.conversation.cut_short;
        Ok(!cut_short.is_empty() && *cut_short == self.attempt_at_checks()?)
    }

    pub(super) fn hold_for_timeout(&mut self) -> Result<(), Halt> {
        let limit = text::duration(u64::from(self.ws.conversation.timeout_seconds) * 1000);
        let message = format!(
            "The work is unchecked: the checks did not finish within the hook's {limit}. \
             Raise its \"timeout\" and its --timeout in the client's settings."
        );
        self.hold(HookTimedOut, message)
    }
}
