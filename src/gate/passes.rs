//! A pass is remembered by tree and check for a day. The host keeps them, across conversations.

use super::output::{CheckKind, Reading};
use super::state::{Purpose, Run};
use super::{Check, Evidence, GateReason, Judge};
use crate::machine::{Fact, Halt, OrIfUnread, Time};
use crate::text::counted;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const KEPT_MS: u64 = 24 * 60 * 60 * 1000;

#[derive(Serialize, TS)]
pub struct Remember {
    pub tree: String,
    pub at: Time,
}

#[derive(Deserialize, TS)]
pub struct Pass {
    pub command: String,
    pub dir: String,
    pub at: Time,
    pub reading: Reading,
}

#[derive(Serialize)]
struct Passes<'a> {
    tree: &'a str,
}

impl Fact for Passes<'_> {
    const NAME: &'static str = "passes";
    type Answer = Vec<Pass>;
}

impl Judge<'_, '_> {
    pub(super) fn remember(&self, run: &Run) -> Option<Remember> {
        let is_of_work =
            matches!(run.purpose, Purpose::Baseline | Purpose::Verify | Purpose::FailedFirst);
        let tree = run.tree.clone().filter(|_| is_of_work && self.cx.facts.offers(Passes::NAME))?;
        Some(Remember { tree, at: self.cx.now })
    }

    /// The results of those of the checks that have passed on the tree.
    pub(super) fn passes_on(&self, tree: &str, checks: &[Check]) -> Result<Vec<Evidence>, Halt> {
        if !self.settings.reuse_passes {
            return Ok(Vec::new());
        }
        let passes = self.cx.facts.read_if_offered(&Passes { tree });
        let passes = passes.or_if_unread(None)?.unwrap_or_default();
        let result = |check: &Check| {
            let pass = passes.iter().find(|pass| check.is(&pass.command, &pass.dir))?;
            // These look at a running system, and not at the files.
            let is_of_files = !matches!(check.kind, CheckKind::Smoke | CheckKind::Manual);
            let result = Evidence::new(check, Some(pass.reading.clone()), &[]);
            (is_of_files && result.passed && self.cx.now.abs_diff(pass.at) < KEPT_MS)
                .then_some(result)
        };
        Ok(checks.iter().filter_map(result).collect())
    }

    pub(super) fn without_remembered(&mut self, mut run: Run) -> Result<Run, Halt> {
        let Some(tree) = &run.tree else { return Ok(run) };
        let mut passes = self.passes_on(tree, &run.checks)?;
        // What a build made is not part of the tree, and may have been replaced since.
        if passes.len() < run.checks.len() {
            passes.retain(|pass| pass.kind != CheckKind::Build);
        }
        if !passes.is_empty() {
            let count = counted(passes.len(), "check");
            let message = format!("{count} passed on these very files within the last day.");
            self.cx.explain(GateReason::PassesReused, message);
        }
        run.checks.retain(|check| check.result_in(&passes).is_none());
        run.kept.extend(passes);
        Ok(run)
    }
}
