//! What has been written to one board, and the lease that a writer must hold.

use crate::error::ErrorCode;
use crate::machine::{Context, Description, EffectId, Halt, Machine, Time, Trigger};
use crate::{codec, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const FIRST_RETRY_MS: u64 = 30_000;
const LAST_RETRY_MS: u64 = 3_600_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// Unix seconds. Work that finished before the first enabled tick is left alone.
    pub(super) baseline: Option<u64>,
    /// Sorted.
    keys: Vec<String>,
    /// Writes that were begun and have not been read back, sorted by key.
    attempts: Vec<Attempt>,
    lease: Option<EffectId>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Attempt {
    key: String,
    failures: u32,
    pub not_before: Time,
}

#[derive(Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct LedgerEvent {
    /// Kept only if there is none yet.
    pub baseline: Option<u64>,
    /// Keys that were read back from the board.
    #[serde(deserialize_with = "crate::codec::null_as_default")]
    #[ts(as = "Option<_>")]
    pub found: Vec<String>,
    /// Keys about to be written.
    #[serde(deserialize_with = "crate::codec::null_as_default")]
    #[ts(as = "Option<_>")]
    pub begun: Vec<String>,
    /// Keys that were written but are not on the board.
    #[serde(deserialize_with = "crate::codec::null_as_default")]
    #[ts(as = "Option<_>")]
    pub failed: Vec<String>,
    /// Asks for a `write_board` effect, unless one is open. Its claim is the right to write.
    #[serde(deserialize_with = "crate::codec::null_as_default")]
    #[ts(as = "Option<_>")]
    pub wants_lease: bool,
}

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LedgerWork {
    WriteBoard,
}

#[derive(Clone, Copy, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum LedgerReason {
    LedgerUpdated,
}

impl Ledger {
    pub(super) fn has(&self, key: &str) -> bool {
        self.keys.binary_search_by(|known| known.as_str().cmp(key)).is_ok()
    }

    fn position(&self, key: &str) -> Result<usize, usize> {
        self.attempts.binary_search_by(|attempt| attempt.key.as_str().cmp(key))
    }

    pub(super) fn attempt(&self, key: &str) -> Option<&Attempt> {
        self.attempts.get(self.position(key).ok()?)
    }

    pub fn note(&mut self, event: LedgerEvent, now: Time) {
        self.baseline = self.baseline.or(event.baseline);
        let begun = event.begun.into_iter().map(|key| (key, false));
        for (key, failed) in begun.chain(event.failed.into_iter().map(|key| (key, true))) {
            // Another supervisor may have read it back first.
            if self.has(&key) {
                continue;
            }
            let index = self.position(&key).unwrap_or_else(|index| {
                self.attempts.insert(index, Attempt { key, failures: 0, not_before: 0 });
                index
            });
            if let Some(attempt) = self.attempts.get_mut(index).filter(|_| failed) {
                attempt.not_before = now.saturating_add(
                    (FIRST_RETRY_MS << attempt.failures.min(10)).min(LAST_RETRY_MS),
                );
                attempt.failures = attempt.failures.saturating_add(1);
            }
        }
        if !event.found.is_empty() {
            self.keys.extend(event.found);
            text::sort_unique(&mut self.keys);
            let mut attempts = std::mem::take(&mut self.attempts);
            attempts.retain(|attempt| !self.has(&attempt.key));
            self.attempts = attempts;
        }
    }
}

impl Attempt {
    /// A clock that has stepped back cannot make the wait longer than it could ever be.
    pub fn is_waiting(&self, now: Time) -> bool {
        now < self.not_before && self.not_before - now <= LAST_RETRY_MS
    }
}

pub struct Ledgers;

impl Machine for Ledgers {
    type State = Ledger;

    fn step(&self, ledger: &mut Ledger, trigger: Trigger, cx: &mut Context) -> Result<(), Halt> {
        match trigger {
            Trigger::Event(event) => {
                let event: LedgerEvent = codec::read(event, ErrorCode::InvalidEvent)?;
                if event.wants_lease && ledger.lease.is_none() {
                    ledger.lease = Some(cx.start(&LedgerWork::WriteBoard)?);
                }
                ledger.note(event, cx.now);
                cx.explain(
                    LedgerReason::LedgerUpdated,
                    format!("It holds {}.", text::counted(ledger.keys.len(), "key")),
                );
            }
            Trigger::Result(..) => ledger.lease = None,
            Trigger::Claim(_) | Trigger::Lost { .. } | Trigger::Deadline => {}
        }
        Ok(())
    }

    fn describe(&self, ledger: &Ledger) -> Description {
        Description {
            status: if ledger.lease.is_some() { "writing" } else { "idle" },
            ..Description::default()
        }
    }
}
