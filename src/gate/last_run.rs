//! A baseline for a host that cannot run the checks first: how they went the last time.

use super::tree::Fingerprint;
use super::{Evidence, Judge};
use crate::machine::{Fact, Halt};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct LastRun {
    /// The fingerprint afterwards.
    pub tree: String,
    pub evidence: Vec<Evidence>,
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
        let Some(mut run) = run.or_else(|halt| halt.failed_read().map(|_| None))? else {
            return Ok(());
        };
        // A person may have removed tests since, or changed branch.
        if run.tree != self.cx.facts.read(&Fingerprint {})? {
            run.evidence.iter_mut().for_each(|result| result.reading.tests_run = None);
        }
        self.gate.run_state.baseline = run.evidence;
        Ok(())
    }

    /// Only for accepted work, whose failures were all in the baseline, so no new one is excused.
    pub fn run_to_record(&self, mut evidence: Vec<Evidence>) -> Option<LastRun> {
        let tree = self.gate.run_state.checked_tree.clone().filter(|_| !evidence.is_empty())?;
        for old in &self.gate.run_state.baseline {
            if !evidence.iter().any(|new| new.command == old.command && new.dir == old.dir) {
                let mut old = old.clone();
                old.reading.tests_run = None;
                evidence.push(old);
            }
        }
        Some(LastRun { tree, evidence })
    }
}
