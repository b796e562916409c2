//! What a workstream remembers.

use super::WorkstreamReason;
use super::allowance::Allowance;
use super::backoff::Backoff;
use super::children::{Children, Parent};
use super::progress::{Counts, Progress};
use crate::gate::{Gate, Usage};
use crate::machine::{EffectId, Time};
use crate::nudge::{LastTurn, Nudges};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WorkstreamStatus {
    Working,
    Checking,
    Waiting,
    Paused,
    NeedsHuman,
    Done,
    Failed,
    Cancelled,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// No person has given it a task yet.
    #[default]
    New,
    /// Something has happened, and the workstream's own host has yet to decide what follows.
    Deciding,
    /// A turn is due. Its message is put together when an executor claims it.
    Offered {
        effect: EffectId,
    },
    Turn(LiveTurn),
    Checking,
    Waiting(WorkstreamReason),
    Held(WorkstreamReason),
    Done,
    Failed,
    Cancelled,
}

impl Phase {
    pub fn effect(&self) -> Option<EffectId> {
        match self {
            Self::Offered { effect } => Some(*effect),
            Self::Turn(turn) => turn.effect,
            _ => None,
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LiveTurn {
    /// `None` when the harness runs the turn and will report its end.
    pub effect: Option<EffectId>,
    pub sent: Prompt,
    pub started_at: Time,
    /// What a harness has yet to acknowledge. Until then, the agent has not seen it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offer: Option<super::turn::Turn>,
}

/// The body of a turn's message, kept until the turn ends well so that it can be sent again.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prompt {
    pub body: String,
    pub from_person: bool,
    pub states_task: bool,
    pub brings_results: bool,
}

impl Prompt {
    pub fn of_person(body: String) -> Self {
        Self { body, from_person: true, ..Self::default() }
    }

    /// Puts it after whatever the slot holds, so that neither is lost.
    pub fn add_to(self, slot: &mut Option<Prompt>) {
        let Some(earlier) = slot else { return *slot = Some(self) };
        earlier.body = format!("{}\n\n{}", earlier.body, self.body);
        earlier.from_person |= self.from_person;
        earlier.states_task |= self.states_task;
        earlier.brings_results |= self.brings_results;
    }
}

/// What the next turn has to say.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outbox {
    /// The message of a turn that failed.
    pub unsent: Option<Prompt>,
    /// What was still to be said at an interrupt. It waits for a person.
    #[serde(rename = "shelved")]
    pub deferred: Option<Prompt>,
    pub from_person: Option<Prompt>,
    pub from_gate: Option<String>,
    pub about_open_tasks: bool,
    /// Unlike the gate's message, it does not state the task.
    pub reminder: Option<String>,
    /// A person resumed work that the agent had not finished.
    pub carry_on: bool,
}

/// How the last turn ended.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stop {
    pub text: String,
    /// It ended by the agent's own choice, and so stands as a claim to be done.
    pub completed: bool,
    pub last_turn: LastTurn,
    pub blocked: Option<String>,
    /// It says that it waits for outside work.
    pub waits: bool,
    /// The tools that it was denied, until that has been looked into.
    pub denied: Option<String>,
    /// A person resumed although the list held the work back, so it earns one wake all the same.
    pub overruled: bool,
    /// Set until the turn has been counted for or against progress.
    pub uncounted: Option<Counts>,
}

/// Work that needs facts, and so waits for the workstream's own host.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pinning {
    Begin,
    /// The first turn is already running, so it is too late for a baseline.
    BeginLate,
    /// That turn began in an earlier decision, so the files may hold its work already.
    BeginBlind,
    Repin,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Workstream {
    pub task: String,
    /// What people have said since, for an agent without memory.
    pub later_messages: Vec<String>,
    /// The digest of the last message that no person had a part in, to know its echo by.
    pub last_wake: String,
    pub phase: Phase,
    pub paused: bool,
    /// A person has spoken since it failed, and the gate has yet to see a change.
    pub had_failed: bool,
    /// In hooks: when the checks last failed, the work had done nothing but change tests.
    pub only_changes_tests: bool,
    pub pinning: Option<Pinning>,
    /// The repin that is pending is to the gate's `repinned_tree`, which a person was shown.
    pub repins_as_shown: bool,
    pub account: super::account::Account,
    pub turns: u32,
    pub usage: Usage,
    pub outbox: Outbox,
    pub stop: Stop,
    /// The agent's request for a decision, until a person answers.
    pub question: Option<String>,
    #[serde(rename = "trouble")]
    pub backoff: Backoff,
    pub allowance: Allowance,
    pub progress: Progress,
    pub watched: Vec<super::vanished::Watched>,
    /// Digests of the titles that were ticked when `watched` was taken. None stands in for a lost task.
    pub ticked: Vec<String>,
    pub gate: Gate,
    /// Its `abandoned` latch is what an interrupt sets.
    pub nudges: Nudges,
    pub children: Children,
    pub parent: Option<Parent>,
    #[serde(rename = "afterwards")]
    pub handoff: super::Handoff,
    pub conversation: super::conversation::Conversation,
}

impl Workstream {
    pub fn status(&self) -> WorkstreamStatus {
        match self.phase {
            Phase::Done => WorkstreamStatus::Done,
            Phase::Failed => WorkstreamStatus::Failed,
            Phase::Cancelled => WorkstreamStatus::Cancelled,
            _ if self.paused => WorkstreamStatus::Paused,
            Phase::Held(_) => WorkstreamStatus::NeedsHuman,
            Phase::Offered { .. } | Phase::Turn(_) => WorkstreamStatus::Working,
            Phase::Checking | Phase::Waiting(WorkstreamReason::CheckingInBackground) => {
                WorkstreamStatus::Checking
            }
            Phase::New | Phase::Deciding | Phase::Waiting(_) => WorkstreamStatus::Waiting,
        }
    }

    pub fn title(&self) -> String {
        crate::text::label(self.task.trim_start().lines().next().unwrap_or_default())
    }

    /// Nothing more is expected of the agent, or of a person.
    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Done | Phase::Cancelled)
    }

    /// All of the answer in which it asked for a decision or said that it is blocked.
    pub fn request(&self) -> Option<&str> {
        let stop = &self.stop;
        let question = self.question.as_deref();
        let is_earlier = |open: &&str| !stop.text.contains(open.trim_end_matches('…'));
        let asks = question.is_some() || stop.blocked.is_some() || stop.last_turn.asked();
        question.filter(is_earlier).or(asks.then_some(&stop.text))
    }

    pub fn live_turn(&self) -> Option<u32> {
        matches!(self.phase, Phase::Turn(_)).then_some(self.turns)
    }

    pub fn unacknowledged_turn(&self) -> Option<&super::Turn> {
        match &self.phase {
            // While a worker holds the effect, its death would still undo the turn.
            Phase::Turn(LiveTurn { effect: None, offer, .. }) => offer.as_ref(),
            _ => None,
        }
    }

    pub fn is_held(&self) -> bool {
        matches!(self.phase, Phase::Held(_))
    }

    /// Whether a child's result, news or a nudge calls for a wake.
    pub fn has_news(&self) -> bool {
        self.children.has_reports() || self.nudges.queue.can_wake()
    }

    /// Only a person ends such a hold. The others also give way to a child's result, news or a new list.
    pub fn is_firmly_held(&self) -> bool {
        use WorkstreamReason::*;
        matches!(self.phase, Phase::Held(reason) if !matches!(reason, Interrupted | Question | TaskNeedsUser | TasksBlocked | TaskStatusUnknown))
    }
}
