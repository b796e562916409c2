//! A coordinator that stays in the module, for a host with no store. It is decided by the same
//! machine, but nothing is loaded, journalled or written back.

use super::standalone::Coordinator;
use super::{NudgeEvent, NudgeOutput, NudgeStatus, Nudges, StandaloneNudges};
use crate::codec;
use crate::error::{Error, ErrorCode};
use crate::machine::{
    Answer, Context, Facts, Halt, Need, Reason, Record, Reply, StepResult, Time, repeated_event,
};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct ResidentDecision {
    pub seq: u64,
    pub status: NudgeStatus,
    pub reasons: Vec<Reason>,
    /// Null for a repeated event, which decides nothing.
    pub output: Option<NudgeOutput>,
}

pub struct Resident {
    machine: StandaloneNudges,
    offers: Vec<String>,
    state: Coordinator,
    /// For its clock, its deadline and the event ids that it has seen.
    record: Record,
    /// The host has said that it is unloaded, as against never having attached it.
    was_detached: bool,
    pending: Pending,
}

/// The decision in the making.
#[derive(Default)]
struct Pending {
    /// `None` for a tick.
    event: Option<NudgeEvent>,
    event_id: Option<String>,
    needs: Vec<Need>,
    answers: Vec<Answer>,
}

impl Resident {
    pub fn new(machine: StandaloneNudges, offers: Vec<String>) -> Self {
        let (state, record, pending) = Default::default();
        Self { machine, offers, state, record, was_detached: false, pending }
    }

    pub fn open(
        &mut self,
        event: Option<&Value>,
        event_id: Option<String>,
        at: Time,
    ) -> Result<(), Error> {
        let read = |event| {
            codec::check_limits(event, ErrorCode::InvalidEvent)?;
            codec::read_tagged(event)
        };
        self.pending =
            Pending { event: event.map(read).transpose()?, event_id, ..Pending::default() };
        self.record.follow_clock(at, true);
        Ok(())
    }

    pub fn run(&mut self) -> Result<StepResult<ResidentDecision>, Error> {
        let decided = self.decide();
        if !matches!(decided, Err(Halt::Need(_))) {
            self.pending = Pending::default();
        }
        StepResult::of(decided, &mut self.pending.needs)
    }

    pub fn answer(&mut self, replies: Vec<Reply>) {
        self.pending.answers.extend(Answer::each(&mut self.pending.needs, replies));
    }

    /// A decision that halts leaves the state as it was.
    fn decide(&mut self) -> Result<ResidentDecision, Halt> {
        let Pending { event, event_id, answers, .. } = &self.pending;
        let (mut reasons, mut output) = (Vec::new(), None);
        if event_id.as_ref().is_some_and(|id| self.record.has_seen(id)) {
            reasons.push(repeated_event());
        } else {
            let mut state = self.state.clone();
            let mut cx =
                Context::new("", &mut self.record, true, Facts::new(&self.offers, answers));
            output = Some(self.machine.take(&mut state, event.as_ref(), &mut cx)?);
            reasons = cx.into_reasons();
            self.state = state;
            self.was_detached |= matches!(event, Some(NudgeEvent::Detached {}));
            self.record.seq += 1;
            if let Some(id) = event_id {
                self.record.see(id);
            }
        }
        Ok(ResidentDecision { seq: self.record.seq, status: self.state.status, reasons, output })
    }

    /// Whether the host can free it without losing a message, or what it was told before an attach.
    pub fn can_be_freed(&self) -> bool {
        self.state.status == NudgeStatus::Detached
            && !self.state.has_undelivered()
            && (self.was_detached || !self.state.has_conditions())
    }

    pub fn is_due(&self, at: Time) -> bool {
        self.record.deadline.is_some_and(|due| due <= at.saturating_add(self.record.clock_offset))
    }

    pub fn nudges(&self) -> &Nudges {
        &self.state.nudges
    }
}
