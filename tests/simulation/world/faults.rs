//! What can go wrong. Each run turns some faults off and others up, which finds more than one mix.

use super::World;
use super::dice::Dice;
use Fault::*;
use strum::VariantArray;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Fault {
    AgentLies,
    AgentBendsTest,
    AgentEditsPolicy,
    AgentStalls,
    AgentHangs,
    AgentCrashes,
    AgentAsks,
    AgentWaits,
    AgentIsDenied,
    AgentDropsTask,
    AgentPlods,
    HarnessMissesOffer,
    ChildVanishes,
    CheckBreaks,
    TestFlakes,
    PersonInterjects,
    PersonRetracts,
    PersonInterrupts,
    PersonPauses,
    PersonEdits,
    PersonCancels,
    PersonLandsEarly,
    PersonPrunes,
    PersonStopsPaidWork,
    ModelRefuses,
    ModelCutOff,
    ModelBabbles,
    ReportIsWrong,
    ReviewerEdits,
    MergeGoesWrong,
    TargetMoves,
    BoardWriteFails,
    BoardWriteUnconfirmed,
    SupervisorDies,
    ReadFails,
    EffectFails,
    EventRepeated,
    EventLate,
    CommitRaceLost,
    WorkerFreezes,
    HostRestarts,
    ClockJumpsAhead,
    ClockStepsBack,
}

impl Fault {
    /// It strikes at one in this many chances. Those that get many chances have long odds.
    fn usual_odds(self) -> u64 {
        match self {
            PersonStopsPaidWork | PersonCancels => 300,
            ClockJumpsAhead | ClockStepsBack | HostRestarts => 120,
            PersonInterrupts | PersonPauses | PersonEdits => 75,
            PersonLandsEarly | PersonPrunes | PersonInterjects | WorkerFreezes | EffectFails
            | CommitRaceLost => 36,
            ReadFails | AgentHangs => 21,
            AgentEditsPolicy | AgentAsks | AgentWaits | AgentIsDenied | CheckBreaks
            | TestFlakes | ModelCutOff | ModelBabbles => 12,
            ReviewerEdits | AgentBendsTest | MergeGoesWrong | TargetMoves => 3,
            _ => 6,
        }
    }
}

/// The first part of a run. Once it is over, nothing goes wrong and agents do honest work.
pub struct Storm {
    odds: Vec<Option<u64>>,
    pub steps_left: u64,
}

impl Storm {
    pub fn new(dice: &mut Dice) -> Self {
        let odds =
            |fault: &Fault| dice.pick(&[None, Some(1), Some(3)]).map(|by| fault.usual_odds() / by);
        Self { odds: Fault::VARIANTS.iter().map(odds).collect(), steps_left: dice.roll(10..=90) }
    }
}

impl World<'_> {
    pub fn is_calm(&self) -> bool {
        self.storm.steps_left == 0
    }

    /// For a fault that may yet come to nothing. `count_fault` follows if it does not.
    pub fn threatens(&mut self, fault: Fault) -> bool {
        !self.is_calm()
            && self.storm.odds[fault as usize].is_some_and(|odds| self.dice.one_in(odds))
    }

    pub fn count_fault(&mut self, fault: Fault) {
        *self.tally.faults.entry(fault).or_default() += 1;
        self.trace(format_args!("! {}", <&str>::from(fault)));
    }

    pub fn strikes(&mut self, fault: Fault) -> bool {
        let strikes = self.threatens(fault);
        if strikes {
            self.count_fault(fault);
        }
        strikes
    }

    /// The faults that can come between any two steps.
    pub fn disturb(&mut self) {
        if self.strikes(HostRestarts) {
            self.restart_host();
        }
        if self.strikes(ClockJumpsAhead) {
            let jump = self.dice.pick(&[10_000, 20_000, 200_000, 10_800_000]);
            self.time.ahead += jump;
        }
        if self.strikes(ClockStepsBack) {
            self.time.back += self.dice.pick(&[2_000, 60_000, 3_600_000]);
        }
        self.let_people_meddle();
        self.meddle_with_post_tasks();
        self.meddle_with_chains();
    }
}
