//! Two supervisors that race for one board, each visiting it as a host does.

use super::Promise::*;
use super::store::HOME;
use super::{Fault, World, list, require, text};
use afterturn::supervisor::{PlanOptions, Planner};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const LEDGER: &str = "ledger/main";
const INTERVAL_MS: u64 = 30_000;

#[derive(Default)]
pub struct Board {
    pub roots: Vec<String>,
    /// Those of someone else's board. Ours keeps them in its chains.
    pub cards: Vec<Value>,
    /// The keys of the cards and comments that really reached the board.
    created: BTreeSet<String>,
    commented: BTreeSet<String>,
    /// Commits of which a reviewer really said SHIP.
    approved: BTreeSet<String>,
    /// For each supervisor, whether a visit is planned or under way.
    busy: [bool; 2],
}

/// A visit that holds the lease.
struct Visit {
    supervisor: usize,
    effect: u64,
    attempt: Value,
    /// The next is last.
    writes: Vec<Value>,
    tried: Vec<Value>,
}

fn writes_of(plan: &Value) -> Vec<Value> {
    [list(&plan["owed_comments"]), list(&plan["actions"])].concat()
}

impl World<'_> {
    pub fn review(&mut self, commit: &str) -> String {
        let (verdict, commit) = match self.strikes(Fault::ReportIsWrong) {
            true => self.dice.pick(&[("SHIP", "0123456789"), ("maybe", commit)]),
            false => (self.dice.pick(&["SHIP", "SHIP", "BLOCK"]), commit),
        };
        if verdict == "SHIP" {
            self.board.approved.insert(commit.to_owned());
        }
        let report = json!({"verdict": verdict, "head_commit": commit, "findings": ["slow"]});
        let other = if verdict == "SHIP" { "BLOCK" } else { "SHIP" };
        match self.dice.roll(1..=3) {
            1 => format!("```json\n{report}\n```"),
            2 => format!("Here is my report: {report}"),
            _ => format!("The log said:\n\n```\nVerdict: {other}\n```\n\n{report}"),
        }
    }

    /// Stands for their polling, which would otherwise keep a run from ever coming to rest.
    pub fn alert_supervisors(&mut self) {
        for supervisor in 0..self.board.busy.len() {
            if !std::mem::replace(&mut self.board.busy[supervisor], true) {
                self.within(INTERVAL_MS, move |world| world.visit(supervisor));
            }
        }
    }

    fn come_back(&mut self, supervisor: usize) {
        self.after(INTERVAL_MS, move |world| world.visit(supervisor));
    }

    fn plan(&self) -> Value {
        let own_board = !self.chains.is_empty();
        let cards = if own_board { &self.cards_of_chains() } else { &self.board.cards };
        let mut planner = Planner::default();
        cards.iter().for_each(|card| planner.add(card).unwrap());
        let (kanban, now) = (self.policy["kanban"].clone(), self.time.clock());
        let ledger = self.store.rows.get(LEDGER).map(|row| row.state.as_str());
        json!(
            planner
                .plan(ledger, PlanOptions { kanban, now, own_board, unsaved: Vec::new() })
                .unwrap()
        )
    }

    fn note(&mut self, plan: &Value, field: &str, keys: Vec<Value>) {
        if !(plan["baseline"].is_null() && list(&plan["found"]).is_empty() && keys.is_empty()) {
            let event = json!({"baseline": plan["baseline"], "found": plan["found"], field: keys});
            self.submit(LEDGER, HOME, &json!({"type": "event", "event": event}));
        }
    }

    fn visit(&mut self, supervisor: usize) {
        let plan = self.plan();
        self.note(&plan, "begun", Vec::new());
        if !writes_of(&plan).is_empty() {
            self.within(1_000, move |world| match world.take_lease(supervisor) {
                Some(visit) => world.write_next(visit),
                None => world.come_back(supervisor),
            });
        } else if list(&plan["delayed"]).iter().any(|delay| delay["reason"] == "retry") {
            self.come_back(supervisor);
        } else {
            self.board.busy[supervisor] = false;
        }
    }

    fn take_lease(&mut self, supervisor: usize) -> Option<Visit> {
        self.submit(LEDGER, HOME, &json!({"type": "tick"}));
        let wish = json!({"type": "event", "event": {"wants_lease": true}});
        let effect = *self.submit(LEDGER, HOME, &wish)?.open.first()?;
        let mut claim = self.submit(LEDGER, HOME, &json!({"type": "claim", "effect": effect}))?;
        let attempt = claim.decision["effects"][0]["attempt"].take();
        // The last holder may have done it all since the first plan.
        let plan = self.plan();
        let mut writes = writes_of(&plan);
        self.note(&plan, "begun", writes.iter().map(|action| action["key"].clone()).collect());
        writes.reverse();
        Some(Visit { supervisor, effect, attempt, writes, tried: Vec::new() })
    }

    fn write_next(&mut self, mut visit: Visit) {
        let delay =
            if self.strikes(Fault::WorkerFreezes) { 60_000 } else { self.dice.delay(2_000) };
        self.after(delay, move |world| {
            let Visit { supervisor, effect, ref attempt, .. } = visit;
            let mut lease = json!({"type": "renew", "effect": effect, "attempt": attempt});
            let Some(action) = visit.writes.pop() else {
                let plan = world.plan();
                visit.tried.retain(|key| !list(&plan["found"]).contains(key));
                world.note(&plan, "failed", visit.tried);
                lease["type"] = json!("result");
                world.submit(LEDGER, HOME, &lease);
                return world.come_back(supervisor);
            };
            if world.submit(LEDGER, HOME, &lease).is_none() {
                return world.come_back(supervisor);
            }
            visit.tried.push(action["key"].clone());
            let may_comment = action["card"].is_null() || world.create(&action);
            if world.strikes(Fault::SupervisorDies) {
                return world.come_back(supervisor);
            }
            if may_comment && !world.strikes(Fault::BoardWriteFails) {
                world.comment(&action);
            }
            world.write_next(visit);
        });
    }

    /// Says whether the supervisor heard that the card was made.
    fn create(&mut self, action: &Value) -> bool {
        if self.strikes(Fault::BoardWriteFails) {
            return false;
        }
        let (key, card) = (text(&action["key"]), &action["card"]);
        self.trace(format_args!("the board gets the card {key}"));
        require(
            self.board.created.insert(key.to_owned()),
            NothingTwice,
            format_args!("a second card {key}"),
        );
        // The repair of a merge is reviewed however many cycles have gone before.
        let chain = self.chains.get(&format!("chain/{}", text(&card["stamp"]["root"])));
        let cycles = self.policy["kanban"]["supervise_max_cycles"].as_u64().unwrap()
            + chain.map_or(0, |chain| chain.failed_merges);
        let has_cycles = card["stamp"]["cycle"].as_u64().unwrap() <= cycles;
        require(has_cycles, AllowancesHold, format_args!("{key} is past the last cycle"));
        self.count(format!("supervisor: {}", text(&card["stamp"]["kind"])));
        if self.chains.is_empty() {
            self.create_on_other_board(card);
        } else {
            self.write_to_chain(
                text(&card["stamp"]["root"]),
                json!({"type": "spawn", "card": card}),
            );
        }
        !self.strikes(Fault::BoardWriteUnconfirmed)
    }

    fn comment(&mut self, action: &Value) {
        let [kind, key, card, body] =
            ["action", "key", "target", "comment"].map(|field| text(&action[field]));
        self.trace(format_args!("the board gets the comment {key}"));
        require(
            self.board.commented.insert(key.to_owned()),
            NothingTwice,
            format_args!("a second comment {key}"),
        );
        if kind == "ship" {
            let is_approved = self.board.approved.contains(key.rsplit(':').next().unwrap());
            require(is_approved, DoneHasEvidence, format_args!("no reviewer approved {key}"));
        }
        if kind != "spawn" {
            self.count(format!("supervisor: {kind} {}", text(&action["reason"])).trim_end());
        }
        if self.chains.is_empty() {
            self.comment_on_other_board(card, body);
        } else {
            self.write_to_chain(card, json!({"type": "comment", "card": card, "body": body}));
        }
    }

    pub fn check_board_ended(&self) {
        let Board { cards, roots, created, commented, .. } = &self.board;
        if cards.is_empty() {
            return;
        }
        let ends = commented.difference(created).count();
        let how = format_args!("{} chains came to {ends} ends", roots.len());
        require(ends >= roots.len(), EverythingSettles, how);
        require(ends <= roots.len(), NothingTwice, how);
    }
}
