//! One chain: which card is its tip, and what that card's result calls for.

use super::card::same_commit;
use super::report::Report;
use super::verdict::Ruling;
use super::{Escalation, Stamp, StampKind};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Queued,
    Ready,
    Running,
    Done,
    /// Such as blocked, triaged or archived.
    Held,
}

impl Stage {
    pub fn of(status: &str) -> Self {
        match status {
            "todo" | "scheduled" => Self::Queued,
            "ready" => Self::Ready,
            "running" | "review" => Self::Running,
            "done" => Self::Done,
            _ => Self::Held,
        }
    }

    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Ready | Self::Running)
    }
}

/// A card, reduced to what planning needs.
pub(super) struct Member {
    pub id: String,
    pub stage: Stage,
    pub created_at: Option<u64>,
    pub completed_at: Option<u64>,
    pub report: Report,
}

/// What a chain's later cards take from its root.
#[derive(Default)]
pub(super) struct Inherited {
    pub title: Option<String>,
    pub assignee: Option<String>,
    pub tenant: Option<String>,
    pub workspace_kind: Option<String>,
    pub workspace_path: Option<String>,
    pub branch: Option<String>,
}

#[derive(Default)]
pub(super) struct Chain {
    /// A snapshot need not hold it.
    pub root: Option<Box<(Member, Inherited)>>,
    pub stamped: Vec<(Member, Stamp)>,
    /// The card in the root's place has a malformed stamp.
    pub is_stray: bool,
    /// The keys that end the supervisor's comments on its cards.
    pub comment_keys: Vec<String>,
}

pub(super) enum Next<'a> {
    Nothing,
    Spawn { kind: StampKind, commit: &'a str, cycle: u64 },
    Ship { commit: &'a str },
    Escalate(Escalation),
}

impl Chain {
    fn has(&self, kind: StampKind, commit: &str) -> bool {
        self.stamped
            .iter()
            .any(|(_, stamp)| stamp.kind == kind && same_commit(&stamp.head_commit, commit))
    }

    fn latest(&self) -> Option<&(Member, Stamp)> {
        self.stamped.iter().max_by_key(|(card, stamp)| {
            (stamp.cycle, stamp.kind == StampKind::Repair, card.id.as_str())
        })
    }

    /// New work on the root supersedes whatever the chain said of the old.
    pub fn tip(&self) -> Option<(&Member, Option<&Stamp>)> {
        let reviewed = |root: &Member| {
            root.report.commit().is_some_and(|commit| self.has(StampKind::Review, commit))
        };
        match self.root.as_deref() {
            Some((root, _)) if !reviewed(root) => Some((root, None)),
            _ => self.latest().map(|(card, stamp)| (card, Some(stamp))),
        }
    }

    /// On our own board a person can add a round, past the limit and on a commit that has had one.
    pub fn next<'a>(
        &'a self,
        tip: &'a Member,
        stamp: Option<&'a Stamp>,
        max_cycles: u64,
        own_board: bool,
    ) -> Next<'a> {
        // A reopened root pauses its chain, and an archived one ends it.
        if tip.stage != Stage::Done
            || self.root.as_deref().is_some_and(|(root, _)| root.stage != Stage::Done)
        {
            return Next::Nothing;
        }
        let next = match stamp {
            None if self.is_stray => Next::Escalate(Escalation::BadStamp),
            None => after_root(&tip.report, self.latest().map_or(0, |(_, stamp)| stamp.cycle)),
            Some(stamp) if stamp.kind == StampKind::Review => {
                after_review(&tip.report, stamp, max_cycles)
            }
            Some(stamp) if stamp.cycle >= max_cycles && !own_board => {
                Next::Escalate(Escalation::CycleLimit)
            }
            Some(stamp) => self.after_repair(&tip.report, stamp),
        };
        match next {
            Next::Spawn { kind, commit, .. } if self.has(kind, commit) && !own_board => {
                Next::Nothing
            }
            next => next,
        }
    }

    fn after_repair<'a>(&self, report: &'a Report, stamp: &Stamp) -> Next<'a> {
        match report.commit() {
            None => Next::Escalate(Escalation::Unreadable),
            Some(commit)
                if self.has(StampKind::Review, commit)
                    || same_commit(commit, &stamp.head_commit) =>
            {
                Next::Escalate(Escalation::NoProgress)
            }
            Some(commit) => Next::Spawn { kind: StampKind::Review, commit, cycle: stamp.cycle + 1 },
        }
    }

    /// Its cards share a branch, so only one may run at a time.
    pub fn is_running(&self) -> bool {
        self.stamped.iter().any(|(card, _)| card.stage == Stage::Running)
    }
}

fn after_root(report: &Report, cycle: u64) -> Next<'_> {
    let has_pull_request = report.pull_request.is_some();
    match report.commit() {
        _ if !report.exists => Next::Escalate(Escalation::Unreadable),
        Some(commit) if report.has_files && has_pull_request => {
            Next::Spawn { kind: StampKind::Review, commit, cycle: cycle.saturating_add(1) }
        }
        _ if cycle == 0
            && !report.has_files
            && report.head_commit.is_none()
            && !has_pull_request =>
        {
            Next::Nothing
        }
        _ => Next::Escalate(Escalation::Incomplete),
    }
}

fn after_review<'a>(report: &Report, stamp: &'a Stamp, max_cycles: u64) -> Next<'a> {
    let commit = stamp.head_commit.as_str();
    Next::Escalate(match report.verdict {
        None => Escalation::UnclearVerdict,
        _ if report.head_commit.as_ref().is_some_and(|given| !same_commit(given, commit)) => {
            Escalation::WrongCommit
        }
        Some(Ruling::Ship) => return Next::Ship { commit },
        _ if stamp.cycle >= max_cycles => Escalation::CycleLimit,
        _ if report.findings.is_empty() => Escalation::NoFindings,
        _ => return Next::Spawn { kind: StampKind::Repair, commit, cycle: stamp.cycle },
    })
}
