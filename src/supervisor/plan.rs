//! From a snapshot of one board to what should be written to it. Nothing here is stored.

use super::chain::{Chain, Member, Next, Stage};
use super::{Action, Ledger, LedgerEvent, NewCard, Planner, Stamp, SupervisorSettings};
use crate::error::Error;
use crate::machine::{Record, Time};
use crate::text;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use ts_rs::TS;

const STALE_SECONDS: u64 = 3_600;

#[derive(Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct PlanOptions {
    #[ts(type = "unknown", optional)]
    pub kanban: Value,
    /// Milliseconds since the epoch.
    #[serde(deserialize_with = "crate::codec::null_as_default")]
    pub now: Time,
    /// Our own board has no baseline, and commits and reports for its workers.
    #[serde(deserialize_with = "crate::codec::null_as_default")]
    #[ts(as = "Option<_>")]
    pub own_board: bool,
    /// What the ledger has been told but has not stored.
    #[serde(deserialize_with = "crate::codec::null_as_default")]
    #[ts(as = "Option<_>")]
    pub unsaved: Vec<LedgerEvent>,
}

#[derive(Default, Serialize, TS)]
pub struct BoardPlan {
    pub actions: Vec<Action>,
    /// Spawns whose card exists, but whose comment was lost.
    pub owed_comments: Vec<Action>,
    /// What would be done but for a limit, a running card or an earlier failure.
    pub delayed: Vec<Delay>,
    /// The keys of escalations that were made before, and that no one has dealt with.
    pub unresolved: Vec<String>,
    /// Keys that are on the board, or in `warnings`, and not yet in the ledger.
    pub found: Vec<String>,
    /// The keys of actions whose card is not in the snapshot, so that they cannot be read back.
    pub unseen: Vec<String>,
    /// For the ledger, if it has none.
    pub baseline: Option<u64>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DelayReason {
    MaxChains,
    ChainRunning,
    Retry,
}

#[derive(Serialize, TS)]
pub struct Delay {
    pub key: String,
    pub reason: DelayReason,
}

impl Planner {
    /// `stored` is the state of the board's ledger record.
    pub fn plan(self, stored: Option<&str>, options: PlanOptions) -> Result<BoardPlan, Error> {
        let mut pass = Pass::new(stored, options)?;
        pass.plan.warnings = self.warnings;
        pass.plan.warnings.sort();
        for (root, chain) in self.chains {
            pass.visit(root, chain);
        }
        pass.start_chains();
        Ok(pass.plan)
    }
}

struct Pass {
    plan: BoardPlan,
    ledger: Ledger,
    settings: SupervisorSettings,
    /// Lone roots that finished before this are left alone.
    since: u64,
    now: Time,
    own_board: bool,
    /// How many chains hold a slot.
    active: u64,
    /// Reviews of roots, in order of id. They get the slots that are left when all are counted.
    waiting: Vec<(Stamp, Chain)>,
}

impl Pass {
    fn new(stored: Option<&str>, options: PlanOptions) -> Result<Self, Error> {
        let PlanOptions { kanban, now, own_board, unsaved } = options;
        let mut ledger: Ledger =
            stored.map(Record::load).transpose()?.unwrap_or_default().state()?;
        for event in unsaved {
            ledger.note(event, now);
        }
        let settings = SupervisorSettings::read(&kanban);
        let baseline = (ledger.baseline.is_none() && !own_board).then_some(now / 1000);
        let since = settings.since.or(ledger.baseline).or(baseline).filter(|_| !own_board);
        Ok(Self {
            plan: BoardPlan { baseline, ..BoardPlan::default() },
            ledger,
            settings,
            since: since.unwrap_or(0),
            now,
            own_board,
            active: 0,
            waiting: Vec::new(),
        })
    }

    fn visit(&mut self, root: String, mut chain: Chain) {
        text::sort_unique(&mut chain.comment_keys);
        for key in &chain.comment_keys {
            if !self.ledger.has(key) {
                self.plan.found.push(key.clone());
            }
        }
        let Some((tip, stamp)) = chain.tip().filter(|_| self.is_supervised(&chain)) else { return };
        self.find_lost_comments(&chain);
        self.warn_if_stale(tip);
        let is_started = stamp.is_some();
        self.active += u64::from(is_started && tip.stage.is_active());
        match chain.next(tip, stamp, self.settings.max_cycles, self.own_board) {
            Next::Nothing => {}
            Next::Ship { commit } => self.propose(&chain, Action::ship(&root, commit)),
            Next::Escalate(reason) => self.propose(&chain, Action::escalate(tip, reason)),
            Next::Spawn { kind, commit, cycle } => {
                let (parent, head_commit) = (Some(tip.id.clone()), commit.to_owned());
                self.queue(Stamp { kind, root, parent, head_commit, cycle }, chain, is_started);
            }
        }
    }

    fn queue(&mut self, stamp: Stamp, chain: Chain, is_started: bool) {
        let key = stamp.key();
        // The card was created before, and a person has deleted it.
        if self.is_written(&chain, &key) {
            return;
        }
        self.active += u64::from(is_started);
        if chain.is_running() {
            self.delay(key, DelayReason::ChainRunning);
        } else if self.is_backing_off(&key) {
            self.delay(key, DelayReason::Retry);
        } else if is_started {
            self.spawn(&stamp, &chain);
        } else {
            self.waiting.push((stamp, chain));
        }
    }

    /// Gives the free slots to the roots that finished first.
    fn start_chains(&mut self) {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.sort_by_key(|(_, chain)| {
            chain.root.as_deref().and_then(|(root, _)| root.completed_at).unwrap_or(0)
        });
        for (stamp, chain) in &waiting {
            if self.active < self.settings.max_chains {
                self.active += 1;
                self.spawn(stamp, chain);
            } else {
                self.delay(stamp.key(), DelayReason::MaxChains);
            }
        }
    }

    fn is_supervised(&self, chain: &Chain) -> bool {
        let root = chain.root.as_deref().filter(|_| !chain.is_stray);
        let Some((root, inherited)) = root else { return true };
        let wanted = &self.settings.assignees;
        let is_old =
            chain.stamped.is_empty() && root.completed_at.is_some_and(|at| at < self.since);
        !is_old
            && (wanted.is_empty()
                || inherited.assignee.as_ref().is_some_and(|name| wanted.contains(name)))
    }

    /// A spawn's comment is owed if the spawn was begun or its card is active. Any other is history.
    fn find_lost_comments(&mut self, chain: &Chain) {
        let (mut owed, mut history) = (BTreeMap::new(), Vec::new());
        for (card, stamp) in &chain.stamped {
            let key = stamp.key();
            if self.is_written(chain, &key) || self.is_backing_off(&key) {
                continue;
            }
            if card.stage.is_active() || self.ledger.attempt(&key).is_some() {
                let parent = stamp.parent.as_ref().unwrap_or(&stamp.root);
                let first = owed.entry(key).or_insert(parent);
                *first = parent.min(first);
            } else {
                history.push(key);
            }
        }
        // Sorted so that the order of input cannot matter. Racing writers can make one card twice.
        text::sort_unique(&mut history);
        self.plan.found.append(&mut history);
        for (key, parent) in owed {
            let stamp = Stamp::of_key(&key, Some(parent));
            self.plan.owed_comments.extend(stamp.as_ref().map(Action::announce));
        }
    }

    fn warn_if_stale(&mut self, tip: &Member) {
        let age = tip.created_at.map_or(0, |at| (self.now / 1000).saturating_sub(at));
        if tip.stage != Stage::Ready || age < STALE_SECONDS {
            return;
        }
        let key = format!("stale:{}", tip.id);
        if !self.ledger.has(&key) {
            self.plan.found.push(key);
            self.plan.warnings.push(format!(
                "card {} has been ready for an hour; does its assignee exist?",
                tip.id
            ));
        }
    }

    fn is_written(&self, chain: &Chain, key: &str) -> bool {
        chain.comment_keys.binary_search_by(|found| found.as_str().cmp(key)).is_ok()
            || self.ledger.has(key)
    }

    fn is_backing_off(&self, key: &str) -> bool {
        self.ledger.attempt(key).is_some_and(|attempt| attempt.is_waiting(self.now))
    }

    fn spawn(&mut self, stamp: &Stamp, chain: &Chain) {
        let card = NewCard::new(stamp.clone(), chain, &self.settings, self.own_board);
        self.plan.actions.push(Action { card: Some(card), ..Action::announce(stamp) });
    }

    fn propose(&mut self, chain: &Chain, action: Action) {
        if self.is_written(chain, &action.key) {
            if action.reason.is_some() {
                self.plan.unresolved.push(action.key);
            }
        } else if self.is_backing_off(&action.key) {
            self.delay(action.key, DelayReason::Retry);
        } else {
            if chain.root.is_none() && action.reason.is_none() {
                self.plan.unseen.push(action.key.clone());
            }
            self.plan.actions.push(action);
        }
    }

    fn delay(&mut self, key: String, reason: DelayReason) {
        self.plan.delayed.push(Delay { key, reason });
    }
}
