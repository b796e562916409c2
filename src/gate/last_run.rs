//! A baseline for a host that cannot run the checks first: how they went the last time.

use super::audit::Note;
use super::tree::Fingerprint;
use super::{Evidence, Judge};
use crate::machine::{Fact, Halt, OrIfUnread};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const INHERITED: &str = "Left by an earlier conversation: ";

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct LastRun {
    /// The fingerprint afterwards.
    pub tree: String,
    pub evidence: Vec<Evidence>,
    /// Violations that the agent was sent back for, and that no person has heard of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub untold: Option<Vec<Note>>,
}

#[derive(Serialize)]
struct ReadLastRun {}

impl Fact for ReadLastRun {
    const NAME: &'static str = "lastRun";
    type Answer = Option<LastRun>;
}

impl Judge<'_, '_> {
    /// A run that cannot be read excuses nothing.
    pub fn adopt_last_run(&mut self) -> Result<(), Halt> {
        let run = self.cx.facts.read(&ReadLastRun {});
        let Some(mut run) = run.or_if_unread(None)? else {
            return Ok(());
        };
        // A person may have removed tests since, or changed branch.
        let is_exact = run.tree == self.cx.facts.read(&Fingerprint {})? && run.untold.is_none();
        if !is_exact {
            run.evidence.iter_mut().for_each(|result| result.reading.tests_run = None);
        }
        let inherited = |note: Note| Note {
            message: format!("{INHERITED}{}", note.message.trim_start_matches(INHERITED)),
            ..note
        };
        let run_state = &mut self.gate.run_state;
        run_state.untold = run.untold.into_iter().flatten().map(inherited).collect();
        run_state.baseline = run.evidence;
        run_state.untold_tree = Some(run.tree.clone());
        self.note_baseline_tree(is_exact.then_some(run.tree));
        Ok(())
    }

    /// Only for accepted work, whose failures were all in the baseline, so no new one is excused.
    pub fn run_to_record(&self, mut evidence: Vec<Evidence>) -> Option<LastRun> {
        let tree = self.gate.run_state.checked_tree.clone().filter(|_| !evidence.is_empty())?;
        // An older result is not of this tree. Where the start can be tried, none is needed.
        for old in self.gate.run_state.baseline.iter().filter(|_| !self.can_audit()) {
            if !evidence.iter().any(|new| new.is_of_same_check(old)) {
                let mut old = old.clone();
                (old.reading.tests_run, old.reading.report) = (None, None);
                evidence.push(old);
            }
        }
        Some(LastRun { tree, evidence, untold: None })
    }

    /// For work with violations. It keeps the old results, and hands on what no one has been told.
    pub fn run_with_violations(&self, is_told: bool) -> Result<LastRun, Halt> {
        let run_state = &self.gate.run_state;
        let untold = run_state.violations.iter().chain(&run_state.untold).filter(|_| !is_told);
        Ok(LastRun {
            tree: self.cx.facts.read(&Fingerprint {})?,
            evidence: run_state.baseline.clone(),
            untold: Some(untold.cloned().collect()),
        })
    }
}
