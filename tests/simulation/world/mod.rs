//! A seeded world around the real core: hosts, agents, people, models and boards, in virtual time.
//!
//! The world keeps its own account of what happened, and holds the core's decisions against that.

mod agents;
mod bends;
mod chains;
mod conversations;
mod dice;
mod faults;
mod holds;
mod host;
mod landings;
mod other_board;
mod people;
mod post_tasks;
mod project;
mod store;
mod streams;
mod supervisors;
mod tally;
mod witness;

pub use faults::Fault;
pub use tally::Tally;

use dice::Dice;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Arguments, Display};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

const MAX_STEPS: u32 = 5_000;
/// How often a person may have to step in after the last fault.
const MAX_CALLS_ON_A_PERSON: u32 = 6;
const EPOCH_MS: u64 = 1_900_000_000_000;

#[derive(Debug)]
enum Promise {
    DoneHasEvidence,
    NoDoneOverViolation,
    HonestWorkPasses,
    LandsOnlyWhatPassed,
    HoldsAreTold,
    NoTurnAfterCancel,
    ChecksStayPinned,
    QuestionsReachPeople,
    NoWakeInPause,
    NothingLost,
    NothingTwice,
    AllowancesHold,
    EverythingSettles,
}

#[derive(Default)]
struct Time {
    /// Real milliseconds since the run began.
    now: u64,
    /// The sums of the jumps that the hosts' clock has made.
    ahead: u64,
    back: u64,
}

impl Time {
    fn clock(&self) -> u64 {
        EPOCH_MS + self.now + self.ahead - self.back
    }

    /// No host can have seen more time pass than this.
    fn at_most(&self) -> u64 {
        self.now + self.ahead
    }
}

type Deed = Box<dyn FnOnce(&mut World)>;

struct World<'a> {
    dice: Dice,
    time: Time,
    /// By time, and then in the order of planning.
    agenda: BTreeMap<(u64, u64), Deed>,
    serial: u64,
    storm: faults::Storm,
    /// What every host is given. A workstream adds a section of its own.
    policy: Value,
    store: store::Store,
    host: host::Host,
    streams: BTreeMap<String, streams::Stream>,
    post_tasks: post_tasks::PostTasks,
    chains: BTreeMap<String, chains::Chain>,
    board: supervisors::Board,
    target: landings::Target,
    /// The keys of records that need a person who has not been told.
    untold: BTreeSet<String>,
    tally: &'a mut Tally,
    traced: bool,
}

/// Runs one seed. The error says which promise was broken, and how.
pub fn run(seed: u64, tally: &mut Tally, traced: bool) -> Result<(), String> {
    catch_unwind(AssertUnwindSafe(|| World::new(seed, tally, traced).play())).map_err(|cause| {
        cause.downcast::<String>().map_or("a panic".to_owned(), |message| *message)
    })
}

impl<'a> World<'a> {
    fn new(seed: u64, tally: &'a mut Tally, traced: bool) -> Self {
        let mut dice = Dice(seed);
        let policy = json!({
            "post_task": post_tasks::policy(&mut dice),
            "notify": [{"command": "mail"}],
            "agents": {"coder": "code", "reviewer": "review"},
            "board": {"workers": dice.roll(1..=2)},
            "kanban": {
                "supervise_max_cycles": dice.roll(1..=3),
                "supervise_max_chains": dice.roll(1..=2),
            },
        });
        Self {
            storm: faults::Storm::new(&mut dice),
            store: store::Store::new(&policy, post_tasks::offers(&mut dice)),
            dice,
            time: Time::default(),
            agenda: BTreeMap::new(),
            serial: 0,
            policy,
            host: Default::default(),
            streams: BTreeMap::new(),
            post_tasks: Default::default(),
            chains: BTreeMap::new(),
            board: Default::default(),
            target: Default::default(),
            untold: BTreeSet::new(),
            tally,
            traced,
        }
    }

    fn play(&mut self) {
        self.trace(format_args!("policy {}", self.policy));
        match self.dice.roll(1..=11) {
            1..=6 => self.open_workstream(),
            7 => self.open_chains(),
            8 => self.open_other_board(),
            9 => self.open_conversation(),
            _ => self.open_post_tasks(),
        }
        let mut calls = 0;
        for _ in 0..MAX_STEPS {
            self.storm.steps_left = self.storm.steps_left.saturating_sub(1);
            if self.step() {
                self.disturb();
                continue;
            }
            self.check_streams_at_rest();
            self.check_holds_told();
            if !(self.tend_streams(calls) | self.tend_chains()) {
                self.check_streams_ended();
                self.check_post_tasks_ended();
                self.check_chains_ended();
                return self.check_board_ended();
            }
            calls += u32::from(self.is_calm());
            let is_patient = calls <= MAX_CALLS_ON_A_PERSON;
            require(is_patient, Promise::EverythingSettles, "honest work keeps needing a person");
        }
        breach(Promise::EverythingSettles, format!("still busy after {MAX_STEPS} steps"));
    }

    /// Moves time on to whatever is next and does it, or says that nothing is.
    fn step(&mut self) -> bool {
        let planned = self.agenda.keys().next().map(|(at, _)| *at);
        if let Some((at, key)) = self.next_due().filter(|(at, _)| planned.is_none_or(|p| *at < p)) {
            self.time.now = at;
            self.look_at(&key);
        } else if let Some(((at, _), deed)) = self.agenda.pop_first() {
            self.time.now = at;
            deed(self);
        } else {
            return false;
        }
        true
    }

    fn after(&mut self, ms: u64, deed: impl FnOnce(&mut World) + 'static) {
        let slot = (self.time.now + ms, self.next_serial());
        self.agenda.insert(slot, Box::new(deed));
    }

    fn within(&mut self, longest_ms: u64, deed: impl FnOnce(&mut World) + 'static) {
        let delay = self.dice.delay(longest_ms);
        self.after(delay, deed);
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    /// A word never used before, by which a text can be followed wherever it goes.
    fn new_tag(&mut self) -> String {
        format!("@{}@", self.next_serial())
    }

    fn count(&mut self, outcome: impl Into<String>) {
        *self.tally.outcomes.entry(outcome.into()).or_default() += 1;
    }

    fn trace(&self, line: Arguments) {
        if self.traced {
            println!("{:>9.3}  {line}", self.time.now as f64 / 1000.0);
        }
    }
}

fn tags_in(text: &str) -> impl Iterator<Item = String> {
    text.split('@').skip(1).step_by(2).map(|number| format!("@{number}@"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Ends the run as a panic would, without the noise of one.
fn breach(promise: Promise, how: impl Display) -> ! {
    resume_unwind(Box::new(format!("{promise:?}: {how}")))
}

fn require(holds: bool, promise: Promise, otherwise: impl Display) {
    if !holds {
        breach(promise, otherwise);
    }
}
