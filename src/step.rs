//! One decision about a stored record, from the host's point of view.
//!
//! ```text
//! open ─▶ run ─▶ Decided: commit it, then perform its effects
//!          ▲ └─▶ Needs: call each callback
//!          └──────── answer ◀─┘
//! ```
//!
//! Nothing changes until the host commits, so a step can be dropped and opened again at any point.

use crate::codec;
use crate::error::{Error, ErrorCode};
use crate::kinds::machine_for;
use crate::machine::{
    self, Answer, AnyMachine, Facts, Halt, Need, Outcome, Record, Reply, Request, StepResult, Time,
};
use crate::setup::Setup;
use crate::workstream::PolicyUpdate;
use serde_json::Value;

pub struct Step {
    request: Request,
    /// The submitter's, or the record's if the submitter is elsewhere.
    setup: Setup,
    /// The policy file as a submitter from elsewhere has read it. Only a repin makes use of it.
    file: Option<Value>,
    /// Absent until it is known which policy applies.
    machine: Option<Box<dyn AnyMachine>>,
    needs: Vec<Need>,
}

impl Step {
    pub fn open(
        key: &str,
        place: &str,
        setup: &Value,
        stored: Option<&str>,
        input: Value,
        at: Time,
    ) -> Result<Self, Error> {
        codec::check_limits(&input, ErrorCode::InvalidEvent)?;
        let record = stored.map(Record::load).transpose()?.unwrap_or_default();
        let at_home = stored.is_none() || input["adopt"] == true || record.place == place;
        let gives_file = !at_home && setup["pinned"] == true;
        let file = setup.get("policy").filter(|file| gives_file && file.is_object()).cloned();
        let setup = if at_home { Setup::read(setup)? } else { Setup::of(&record)? };
        let (key, place) = (key.to_owned(), place.to_owned());
        let request = Request { key, place, at, input, record, at_home, ..Request::default() };
        Ok(Self { request, setup, file, machine: None, needs: Vec::new() })
    }

    pub fn run(&mut self) -> Result<StepResult<Outcome>, Error> {
        let decided = self.decide();
        StepResult::of(decided, &mut self.needs)
    }

    /// Takes a reply for each of the last run's needs, in order.
    pub fn answer(&mut self, replies: Vec<Reply>) {
        self.request.answers.extend(Answer::each(&mut self.needs, replies));
    }

    fn decide(&mut self) -> Result<Outcome, Halt> {
        let machine = match self.machine.take() {
            Some(machine) => machine,
            None => self.choose_machine()?,
        };
        machine::decide(&**self.machine.insert(machine), &self.request)
    }

    fn choose_machine(&mut self) -> Result<Box<dyn AnyMachine>, Halt> {
        if self.setup.pinned {
            self.setup.policy = self.pinned_policy()?;
            // The policy is journalled with the setup, so the read of its file need not be.
            self.request.answers.clear();
        } else if let Some(file) = self.file.take()
            && self.policy_update(&self.setup.clone())? == PolicyUpdate::Repin
        {
            codec::check_limits(&file, ErrorCode::InvalidPolicy)?;
            self.setup.policy = file;
            self.request.new_setup = Some(codec::to_value(&self.setup)?);
        }
        let Self { request, setup, .. } = self;
        if request.at_home {
            let new = codec::to_value(setup)?;
            let is_same = request.record.place == request.place
                && request.record.setup.as_ref() == Some(&new);
            request.new_setup = (!is_same).then_some(new);
        }
        request.offers.clone_from(&setup.offers);
        Ok(machine_for(&request.key, &setup.policy, &setup.host)?)
    }

    fn pinned_policy(&mut self) -> Result<Value, Halt> {
        let stored = Setup::of(&self.request.record)?;
        let update = self.policy_update(&stored)?;
        let facts = Facts::new(&self.setup.offers, &self.request.answers);
        update.apply(stored.policy, &self.setup.policy, &facts)
    }

    fn policy_update(&mut self, stored: &Setup) -> Result<PolicyUpdate, Error> {
        let trial = self.try_from_elsewhere(stored);
        PolicyUpdate::of(&self.request, &stored.host, trial.as_ref())
    }

    /// What an event would come to with the stored setup, and without reading any fact.
    fn try_from_elsewhere(&mut self, stored: &Setup) -> Option<machine::Decision> {
        let machine = machine_for(&self.request.key, &stored.policy, &stored.host).ok()?;
        let at_home = std::mem::replace(&mut self.request.at_home, false);
        let outcome = machine::decide(machine.as_ref(), &self.request);
        self.request.at_home = at_home;
        Some(outcome.ok()?.decision)
    }
}
