//! The gate as a record of its own, for hosts that want nothing else.

use super::judge::GateNotice;
use super::report::{TurnRecord, TurnSummary};
use super::state::GateStatus;
use super::{Gate, GateReason, Judge, Plan, Settings, Task, ToolUse, Verdict, When};
use crate::error::{Error, ErrorCode};
use crate::machine::{Context, Description, Halt, Machine, Trigger};
use crate::{codec, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[ts(tag = "type", optional_fields)]
pub enum GateEvent {
    /// Resumes if this very task is unfinished.
    TaskStarted(Task),
    Planned(Plan),
    /// Replaces the agent's to-do list.
    ItemsListed {
        pending: Vec<String>,
        completed: Option<Vec<String>>,
    },
    ToolUsed(ToolUse),
    CompletionClaimed {
        response: String,
    },
    TurnFinished(TurnRecord),
    /// Run every check once, with no agent to send back.
    CheckRequested {
        /// Judge the work of the task under way, as a claim would.
        since_start: Option<bool>,
    },
}

#[derive(Default, Serialize, TS)]
pub struct GateOutput {
    pub verdict: Option<Verdict>,
    pub turn_summary: Option<TurnSummary>,
    pub notices: Vec<GateNotice>,
    /// The checks ran, but a read failed afterwards, so there is no verdict. Claim again.
    pub error: Option<Error>,
}

pub struct StandaloneGate(pub Settings);

impl Machine for StandaloneGate {
    type State = Gate;

    fn step(&self, gate: &mut Gate, trigger: Trigger, cx: &mut Context) -> Result<(), Halt> {
        let mut judge = Judge::new(gate, &self.0, cx);
        let mut output = match trigger {
            Trigger::Event(event) => {
                match on_event(&mut judge, codec::read_tagged(event)?) {
                    // Its answer would be about another work tree.
                    Err(Halt::Need(_)) if !judge.cx.at_home => {
                        let hint = "this gate is driven from another place; adopt it first";
                        return Err(Error::new(ErrorCode::Refused, hint).into());
                    }
                    output => output?,
                }
            }
            Trigger::Result(_, result) => {
                conclude(&mut judge, &|judge| judge.take_results(result))?
            }
            Trigger::Lost { effect, attempt, cause } => {
                conclude(&mut judge, &|judge| judge.lose_run(effect, attempt, cause))?
            }
            Trigger::Claim(_) | Trigger::Deadline => return Ok(()),
        };
        output.notices = judge.notices;
        Ok(cx.answer(&output)?)
    }

    fn describe(&self, gate: &Gate) -> Description {
        Description {
            status: gate.definition.status.into(),
            dir: None,
            title: text::label(&gate.definition.task_statement),
            turns: gate.cumulative_usage.get("turns").map_or(0, |turns| *turns as u32),
        }
    }
}

type Ending<'a> = &'a dyn Fn(&mut Judge) -> Result<Option<Verdict>, Halt>;

/// Ends a run of the checks even if a read fails, so that they are not run over and over.
fn conclude(judge: &mut Judge, ending: Ending) -> Result<GateOutput, Halt> {
    let (gate, mark) = (judge.gate.clone(), judge.cx.mark());
    let error = match ending(judge) {
        Ok(verdict) => return Ok(GateOutput { verdict, ..GateOutput::default() }),
        Err(halt) => halt.failed_read()?,
    };
    *judge.gate = gate;
    judge.cx.undo(mark);
    judge.notices.clear();
    judge.abandon_run();
    if judge.gate.definition.status == GateStatus::Verifying {
        judge.set_status(GateStatus::InProgress);
    }
    judge.cx.explain(GateReason::ChecksLost, format!("There is no verdict, because {error}."));
    Ok(GateOutput { error: Some(error), ..GateOutput::default() })
}

fn on_event(judge: &mut Judge, event: GateEvent) -> Result<GateOutput, Halt> {
    let definition = &judge.gate.definition;
    let unfinished = !matches!(definition.status, GateStatus::Done | GateStatus::Failed);
    let begun = !definition.pending_items.is_empty() || definition.status != GateStatus::Draft;
    let mut output = GateOutput::default();
    match event {
        GateEvent::TaskStarted(task)
            if begun && unfinished && task.task == definition.task_statement => {}
        GateEvent::TaskStarted(task) => return judge.begin(task).map(|()| output),
        GateEvent::CheckRequested { since_start } => {
            return check_once(judge, begun && since_start == Some(true));
        }
        _ if !begun => {
            return Err(Error::new(ErrorCode::Refused, "send task_started first").into());
        }
        GateEvent::CompletionClaimed { response } => {
            return Ok(GateOutput { verdict: judge.judge(&response)?, ..output });
        }
        GateEvent::Planned(plan) => judge.plan(plan)?,
        GateEvent::ItemsListed { pending, completed } => {
            judge.set_items(pending, completed.unwrap_or_default())
        }
        GateEvent::ToolUsed(tool) => judge.record_tool(tool),
        GateEvent::TurnFinished(turn) => {
            output.turn_summary = Some(judge.gate.finish_turn(judge.cx.id, turn))
        }
    }
    judge.cx.remark(GateReason::ActivityRecorded, "Recorded for the next verdict.");
    Ok(output)
}

fn check_once(judge: &mut Judge, keeps_task: bool) -> Result<GateOutput, Halt> {
    let settings = Settings { when: When::Always, baseline: false, ..judge.settings.clone() };
    let mut once = Judge::new(judge.gate, &settings, judge.cx);
    if !keeps_task {
        once.begin(Task { task: "Pass the checks.".to_owned(), ..Task::default() })?;
    }
    // Nobody will be asked to install a tool, or to restore a test.
    once.gate.run_state.tool_was_missing = true;
    once.gate.run_state.was_warned = true;
    let verdict = once.judge("")?;
    judge.notices = once.notices;
    Ok(GateOutput { verdict, ..GateOutput::default() })
}
