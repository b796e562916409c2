//! What a workstream keeps for the receipts of its tasks.

use super::state::{Phase, Pinning};
use super::usage::{INPUT, OUTPUT};
use super::{Flow, Workstream, WorkstreamStatus};
use crate::gate::audit::Note;
use crate::gate::{Gate, Usage, Verdict};
use crate::machine::{Reason, Time};
use crate::receipt::{self, Receipt};
use crate::{push_bounded, text};
use serde::{Deserialize, Serialize};

const KEPT_RECEIPTS: usize = 10;
const KEPT_ACCEPTED: usize = 50;
const KEPT_FAILURES: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    /// Of the earlier tasks that changed any file.
    pub receipts: Vec<Receipt>,
    tasks_before: u32,
    turns_before: u32,
    usage_before: Usage,
    started_at: Option<Time>,
    /// When it last stopped for a person, or ended.
    pub stopped_at: Option<Time>,
    failed_tests: Vec<String>,
    /// What a person accepted by a repin, in sentences.
    accepted: Vec<String>,
    /// The tests that those were about. They no longer fail, but that does not make them fixed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bent_tests: Vec<String>,
    /// What a person asked for, if the task follows up an earlier one.
    pub follow_up: Option<String>,
    pub crash_output: Option<String>,
}

impl Account {
    pub(super) fn note_repin(&mut self, violations: &[Note]) {
        for test in violations.iter().filter_map(|note| note.test.clone()) {
            push_bounded(&mut self.bent_tests, test, KEPT_FAILURES);
        }
        let mut sentences: Vec<_> = violations
            .iter()
            .map(|note| format!("A person accepted this: {}", note.message))
            .collect();
        if sentences.is_empty() {
            sentences.push("A person accepted changes to the checks.".to_owned());
        }
        sentences.retain(|sentence| !self.accepted.contains(sentence));
        sentences.into_iter().for_each(|it| push_bounded(&mut self.accepted, it, KEPT_ACCEPTED));
    }
}

impl Flow<'_, '_> {
    /// Files the receipt of the task that has ended, and gives the account of the next.
    pub(super) fn next_account(&mut self) -> Account {
        let (ws, now) = (&*self.ws, self.cx.now);
        let mut receipts = ws.account.receipts.clone();
        let is_first = ws.phase == Phase::New;
        let last = ws.receipt(self.cx.earlier_reasons(), now, self.is_hooked());
        if !is_first && last.end_tree.is_some() && last.end_tree != last.start_tree {
            push_bounded(&mut receipts, last, KEPT_RECEIPTS);
        }
        Account {
            receipts,
            tasks_before: ws.account.tasks_before.saturating_add((!is_first).into()),
            turns_before: ws.turns,
            usage_before: ws.usage.clone(),
            started_at: Some(now),
            ..Account::default()
        }
    }

    pub(super) fn note_failed_tests(&mut self, verdict: &Verdict) {
        let names = &mut self.ws.account.failed_tests;
        names.extend(receipt::failing_tests(&verdict.evidence));
        text::sort_unique(names);
        names.truncate(KEPT_FAILURES);
    }
}

impl Workstream {
    /// Of its latest task.
    pub fn receipt(&self, reasons: &[Reason], now: Time, is_hooked: bool) -> Receipt {
        let (account, status) = (&self.account, self.status());
        // Until the task is pinned, the gate still holds the one before.
        let has_begun = self.pinning.is_none_or(|pinning| pinning == Pinning::Repin);
        let blank = Gate::default();
        let gate = if has_begun { &self.gate } else { &blank };
        let mut receipt = Receipt::of_gate(gate, reasons, &account.failed_tests);
        receipt.fixed.retain(|name| !account.bent_tests.iter().any(|test| name.contains(test)));
        receipt.excused.extend_from_slice(&account.accepted);
        let unchecked = if is_hooked { &receipt.start_tree } else { &self.progress.last_tree };
        let end_tree = match status {
            WorkstreamStatus::Done => gate.run_state.checked_tree.clone().or(unchecked.clone()),
            _ => gate.run_state.left_tree.clone(),
        };
        let spent = |name: &str| {
            let before = account.usage_before.get(name).copied().unwrap_or_default();
            self.usage.get(name).map(|total| total - before)
        };
        let tokens = [spent(INPUT), spent(OUTPUT)].into_iter().flatten();
        let is_stopped = self.is_held() || self.has_ended() || self.phase == Phase::Failed;
        let end = account.stopped_at.filter(|_| is_stopped).unwrap_or(now);
        Receipt {
            task: account.tasks_before.saturating_add(1),
            title: match &account.follow_up {
                Some(more) => format!("{} (follow-up: {more})", self.title()),
                None => self.title(),
            },
            status,
            end_tree,
            crash_output: account.crash_output.clone(),
            turns: Some(self.turns.saturating_sub(account.turns_before)),
            duration_ms: account.started_at.map(|start| end.saturating_sub(start)),
            tokens: tokens.reduce(|a, b| a + b).map(|sum| sum as u64),
            cost: spent("cost"),
            ..receipt
        }
    }
}
