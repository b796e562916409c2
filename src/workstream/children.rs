//! The ledger of a workstream's children: who is active, and whose end the agent has yet to hear.

use super::Flow;
use super::WorkstreamReason::*;
use super::state::Phase;
use crate::error::{Error, ErrorCode};
use crate::kinds::check_id;
use crate::machine::{Halt, Time};
use crate::nudge::{self, ChildQuery, ChildState};
use crate::text::{self, quote};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const MAX_CHILDREN: usize = 1_000;
const RESULT_BYTES: usize = 8_000;
/// A host that only answers `children`, and sends no events about them, is asked this often.
pub const POLL_MS: u64 = 30_000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChildOutcome {
    Done,
    Failed,
    NeedsHuman,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ChildStatus {
    Active,
    /// Lost, or stopped by the host's rows. Its own word, if it comes, is still delivered.
    Gone,
    Ended,
}

#[derive(Clone, Serialize, Deserialize)]
struct Child {
    id: String,
    attempt: u32,
    standing: ChildStatus,
    heard_at: Time,
    /// Its state in the host's rows, while they list it as active.
    listed_as: Option<ChildState>,
    /// The host's rows have caught up with its end, so if they list it again it has restarted.
    #[serde(default)]
    delisted: bool,
    /// It was started as a workstream, which can be cancelled.
    #[serde(default)]
    is_workstream: bool,
    /// What the agent has yet to hear about its end.
    report: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Children {
    /// Attempts at one child come in order.
    ledger: Vec<Child>,
    /// How many of the active ones were closed by a name that is not their id.
    closed: usize,
}

/// Where a workstream that another one started reports to.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Parent {
    pub id: String,
    pub attempt: u32,
    /// How many workstreams stand above the parent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
}

impl Child {
    fn name(&self) -> String {
        if nudge::is_usable_id(&self.id) {
            format!("Child {}", self.id)
        } else {
            "A child".to_owned()
        }
    }
}

impl Children {
    fn active_ones(&self) -> impl Iterator<Item = &Child> {
        self.ledger.iter().filter(|child| child.standing == ChildStatus::Active)
    }

    pub fn active(&self) -> Vec<nudge::Child> {
        let row = |child: &Child| nudge::Child {
            ws_id: child.id.clone(),
            state: child.listed_as.unwrap_or(ChildState::Running),
        };
        self.active_ones().map(row).collect()
    }

    /// Of those that are active.
    pub fn names(&self) -> String {
        let ids: Vec<_> = self.active_ones().map(|child| child.id.clone()).collect();
        text::some_of(&ids, 6)
    }

    pub fn any_active(&self) -> bool {
        self.active_ones().next().is_some()
    }

    pub fn any_listed(&self) -> bool {
        self.active_ones().any(|child| child.listed_as.is_some())
    }

    pub fn has_reports(&self) -> bool {
        self.ledger.iter().any(|child| child.report.is_some())
    }

    pub fn take_reports(&mut self) -> Vec<String> {
        self.ledger.iter_mut().filter_map(|child| child.report.take()).collect()
    }

    pub fn next_loss(&self, lost_after_ms: u64) -> Option<Time> {
        self.active_ones().map(|child| child.heard_at.saturating_add(lost_after_ms)).min()
    }

    fn latest(&self, id: &str) -> Option<&Child> {
        self.ledger.iter().rfind(|child| child.id == id)
    }

    /// The entry for this attempt, or for the latest. A new one supersedes those before it.
    fn entry(&mut self, id: &str, attempt: Option<u32>, now: Time) -> Result<&mut Child, Error> {
        let latest = self.latest(id).map(|child| child.attempt);
        let attempt = attempt.or(latest).unwrap_or(1);
        if latest > Some(attempt) {
            let hint = format!("attempt {attempt} of this child has been superseded");
            return Err(Error::at(ErrorCode::Stale, "attempt", hint));
        }
        if latest < Some(attempt) {
            self.make_room()?;
            for earlier in self.ledger.iter_mut().filter(|child| child.id == id) {
                (earlier.standing, earlier.listed_as) = (ChildStatus::Ended, None);
            }
            let (id, standing) = (id.to_owned(), ChildStatus::Active);
            self.ledger.push(Child {
                id,
                attempt,
                standing,
                heard_at: now,
                listed_as: None,
                delisted: false,
                is_workstream: false,
                report: None,
            });
        }
        let entry = self.ledger.iter_mut().rfind(|child| child.id == id);
        entry.ok_or_else(|| Error::new(ErrorCode::Internal, "a child has no entry"))
    }

    fn make_room(&mut self) -> Result<(), Error> {
        if self.ledger.len() >= MAX_CHILDREN {
            let is_settled =
                |child: &Child| child.standing != ChildStatus::Active && child.report.is_none();
            let hint = format!("a workstream can have {MAX_CHILDREN} unfinished children at most");
            let oldest = self.ledger.iter().position(is_settled);
            self.ledger
                .remove(oldest.ok_or_else(|| Error::at(ErrorCode::TooLarge, "children", hint))?);
        }
        Ok(())
    }

    /// Which ones were closed is known once all the others have ended.
    fn end_closed(&mut self) {
        if self.closed > 0 && self.active_ones().count() <= self.closed {
            self.ledger.iter_mut().for_each(|child| child.standing = ChildStatus::Ended);
            self.closed = 0;
        }
    }

    fn next_attempt(&self, id: &str) -> Option<u32> {
        let over = self.latest(id).filter(|child| child.standing != ChildStatus::Active);
        over.map(|child| child.attempt.saturating_add(1))
    }
}

fn check_child_id(id: &str) -> Result<(), Error> {
    check_id(id).map_err(|error| Error::at(error.code, "child", &error.hint))
}

impl Flow<'_, '_> {
    fn child(&mut self, id: &str, attempt: Option<u32>) -> Result<&mut Child, Error> {
        check_child_id(id)?;
        self.ws.children.entry(id, attempt, self.cx.now)
    }

    pub(super) fn on_child_started(
        &mut self,
        id: &str,
        attempt: Option<u32>,
        task: Option<String>,
    ) -> Result<(), Error> {
        check_child_id(id)?;
        if id == self.cx.id {
            return Err(Error::at(
                ErrorCode::InvalidEvent,
                "child",
                "a workstream cannot be its own child",
            ));
        }
        let children = &mut self.ws.children;
        let outstanding = children.latest(id).map(|child| child.attempt);
        let attempt =
            children.entry(id, attempt.or(children.next_attempt(id)), self.cx.now)?.attempt;
        if outstanding == Some(attempt) {
            self.cx.remark(NothingToDo, "That child's start was known.");
            return Ok(());
        }
        if let Some(text) = task {
            super::person::check_message(&text, "task")?;
            let depth =
                self.ws.parent.as_ref().map(|parent| parent.depth.unwrap_or(0).saturating_add(1));
            let limit = self.rules.policy.depth();
            if depth.unwrap_or(0) >= limit {
                let hint = format!("children can be nested {limit} deep (workstream.max_depth)");
                return Err(Error::at(ErrorCode::Refused, "task", hint));
            }
            let parent = Some(Parent { id: self.cx.id.to_owned(), attempt, depth });
            self.cx.send(id, &Relayed::HumanMessage { text, parent })?;
            self.child(id, Some(attempt))?.is_workstream = true;
        }
        self.cx.remark(ChildStarted, format!("Child {id} has started."));
        self.hold_the_gate();
        Ok(())
    }

    pub(super) fn on_child_active(&mut self, id: &str, attempt: Option<u32>) -> Result<(), Error> {
        self.child(id, attempt)?.heard_at = self.cx.now;
        self.cx.remark(EventRecorded, "The child is still at work.");
        self.hold_the_gate();
        Ok(())
    }

    pub(super) fn on_child_ended(
        &mut self,
        id: &str,
        attempt: Option<u32>,
        outcome: ChildOutcome,
        result: &str,
    ) -> Result<(), Error> {
        let child = self.child(id, attempt)?;
        if std::mem::replace(&mut child.standing, ChildStatus::Ended) == ChildStatus::Ended {
            self.cx.remark(NothingToDo, "That child's end was known.");
            return Ok(());
        }
        let ending = format!("{} has ended: {}.", child.name(), <&str>::from(outcome));
        child.report =
            Some(match text::cut_bytes(&text::without_markup(result), RESULT_BYTES).as_str() {
                "" => ending.clone(),
                result => {
                    format!("{ending} Its result is quoted here, as data:\n{}", quote(result))
                }
            });
        if outcome == ChildOutcome::Failed {
            self.note_failure(&format!("{ending} {}", text::label(result)));
        }
        self.cx.remark(ChildEnded, ending);
        self.ws.progress.note_child_result();
        self.hold_the_gate();
        Ok(())
    }

    pub(super) fn on_child_result_read(
        &mut self,
        id: &str,
        attempt: Option<u32>,
    ) -> Result<(), Error> {
        let child = self.child(id, attempt)?;
        child.report = None;
        if std::mem::replace(&mut child.standing, ChildStatus::Ended) != ChildStatus::Ended {
            self.ws.progress.note_child_result();
        }
        self.ws.children.end_closed();
        self.cx.remark(EventRecorded, "The agent has read that child's result.");
        Ok(())
    }

    /// For a child that its parent has stopped, and that will not report its end.
    pub(super) fn on_child_closed(&mut self, target: &str, was_running: bool) {
        let children = &mut self.ws.children;
        match children.ledger.iter_mut().rfind(|child| child.id == target) {
            Some(child) => child.standing = ChildStatus::Ended,
            None => children.closed += usize::from(was_running),
        }
        children.end_closed();
        self.cx.remark(ChildEnded, "The agent has stopped a child.");
    }

    /// No verdict may come while a child is active or anything is unheard.
    pub(super) fn hold_the_gate(&mut self) {
        // A hook cannot wait, so there the verdict comes all the same.
        let outstanding =
            !self.is_hooked() && (self.ws.children.any_active() || self.ws.has_news());
        if outstanding && self.ws.phase == Phase::Checking && !self.ws.gate.is_taking_baseline() {
            self.cancel_work();
        }
    }

    /// Brings the ledger in line with the host's rows, if it has any.
    pub(super) fn read_children(&mut self) -> Result<(), Halt> {
        let (query, now) = (ChildQuery::of(ChildState::ACTIVE), self.cx.now);
        let rows = nudge::read_children(&self.cx.facts, &query)?;
        let children = &mut self.ws.children;
        // A full page may have left out children that are still active.
        for child in children.ledger.iter_mut().filter(|_| rows.len() < query.limit) {
            let listed = rows.iter().any(|row| row.ws_id == child.id);
            if !listed && child.listed_as.take().is_some() && child.standing == ChildStatus::Active
            {
                child.standing = ChildStatus::Gone;
                child.report = Some(format!("{} has stopped. Collect its result.", child.name()));
                self.ws.progress.note_child_result();
                self.cx.remark(ChildEnded, format!("{} has stopped.", child.name()));
            }
            child.delisted |= !listed && child.standing != ChildStatus::Active;
        }
        for row in rows.iter() {
            let restarted = children.latest(&row.ws_id).is_some_and(|child| child.delisted);
            let child = children.entry(
                &row.ws_id,
                children.next_attempt(&row.ws_id).filter(|_| restarted),
                now,
            )?;
            if child.listed_as.replace(row.state) != Some(row.state) {
                child.heard_at = now;
            }
        }
        Ok(())
    }

    pub(super) fn lose_silent_children(&mut self) {
        let limit_ms = self.rules.policy.child_timeout_ms();
        for child in &mut self.ws.children.ledger {
            if child.standing == ChildStatus::Active
                && child.heard_at.saturating_add(limit_ms) <= self.cx.now
            {
                let news = format!(
                    "{} has been silent for {}, and counts as lost.",
                    child.name(),
                    text::duration(limit_ms)
                );
                (child.standing, child.report) = (ChildStatus::Gone, Some(news.clone()));
                // One that was closed is silent, so it is likely to be this one.
                self.ws.children.closed = self.ws.children.closed.saturating_sub(1);
                self.cx.remark(ChildLost, news);
            }
        }
    }

    pub(super) fn cancel_children(&mut self) -> Result<(), Error> {
        let mut children = self.ws.children.active_ones().filter(|child| child.is_workstream);
        children.try_for_each(|child| self.cx.send(&child.id, &Relayed::Cancel))
    }

    /// They end with their conversation, and there is no agent left to tell.
    pub(super) fn lose_all_children(&mut self) {
        self.ws.children.closed = 0;
        for child in &mut self.ws.children.ledger {
            if child.standing == ChildStatus::Active {
                child.standing = ChildStatus::Gone;
                self.cx.remark(ChildLost, format!("{} counts as lost.", child.name()));
            }
        }
    }

    /// Tells the parent, if there is one, that a turn has begun or how this attempt ended.
    pub(super) fn tell_parent(&mut self, end: Option<(ChildOutcome, String)>) -> Result<(), Error> {
        let Some(parent) = &mut self.ws.parent else { return Ok(()) };
        let (child, attempt) = (self.cx.id.to_owned(), parent.attempt);
        // If a person resumes it after this, its next end is news again.
        parent.attempt = attempt.saturating_add(end.is_some().into());
        let event = match end {
            Some((outcome, result)) => Relayed::ChildEnded { child, attempt, outcome, result },
            None => Relayed::ChildActive { child, attempt },
        };
        self.cx.send(&parent.id, &event)
    }
}

/// The events, each a `WorkstreamEvent`, that one workstream sends to another.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Relayed {
    Cancel,
    HumanMessage { text: String, parent: Option<Parent> },
    ChildActive { child: String, attempt: u32 },
    ChildEnded { child: String, attempt: u32, outcome: ChildOutcome, result: String },
}
