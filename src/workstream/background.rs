//! Checks that run after a hook has answered the stop. A hook cannot start a turn, so what they
//! find waits for the conversation's next prompt or stop.

use super::Flow;
use super::WorkstreamReason::{BackgroundFailed, CheckingInBackground};
use super::state::Phase;
use crate::gate::audit::Note;
use crate::gate::tree::Fingerprint;
use crate::gate::{GateReason, Ruling, Verdict};
use crate::machine::Halt;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const PREFACE: &str =
    "Checks ran in the background after your last stop, on the files as you left them then.";

/// What a hook's reply should pass on.
#[derive(Clone, Default, Serialize, Deserialize, TS)]
pub struct BackgroundNews {
    pub for_person: Option<String>,
    pub notes: Vec<Note>,
    pub for_agent: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Unheard {
    news: BackgroundNews,
    /// The fingerprint that was checked.
    tree: Option<String>,
    was_in_prompt: bool,
}

impl Flow<'_, '_> {
    pub(super) fn wait_for_background(&mut self) -> Result<(), Halt> {
        self.wait(CheckingInBackground, "The last checks are running in the background.".into());
        self.leave_tree()
    }

    pub(super) fn is_waiting_for_background(&self) -> bool {
        self.ws.phase == Phase::Waiting(CheckingInBackground)
    }

    pub(super) fn on_background_verdict(
        &mut self,
        verdict: Option<Verdict>,
        tree: Option<String>,
    ) -> Result<(), Halt> {
        let Some(verdict) = verdict else { return Ok(()) };
        let summary = format!("In the background: {}", verdict.summary);
        let news = BackgroundNews {
            for_person: (verdict.reason != GateReason::VerificationPassed).then(|| summary.clone()),
            notes: verdict
                .notes
                .clone()
                .filter(|_| verdict.result != Ruling::Continue)
                .unwrap_or_default(),
            for_agent: verdict.message.as_ref().map(|one| format!("{PREFACE}\n\n{}", one.content)),
        };
        self.ws.conversation.unheard = Some(Unheard { news, tree, was_in_prompt: false });
        match verdict.result {
            // The agent is at work again, and its next stop is decided afresh.
            _ if !self.is_waiting_for_background() => Ok(()),
            Ruling::Continue => {
                self.output.verdict = Some(verdict);
                self.hold(
                    BackgroundFailed,
                    format!("{summary} The agent hears of it with your next message."),
                )
            }
            _ => self.on_verdict(Some(verdict)),
        }
    }

    pub(super) fn pass_on_at_prompt(&mut self) {
        let Some(unheard) = &mut self.ws.conversation.unheard else { return };
        if !std::mem::replace(&mut unheard.was_in_prompt, true) {
            self.output.background = Some(unheard.news.clone());
        }
    }

    /// Says whether the agent is sent back: it has not heard of a failure, or has changed nothing.
    pub(super) fn pass_on_at_stop(&mut self) -> Result<bool, Halt> {
        let Some(Unheard { mut news, tree, was_in_prompt }) = self.ws.conversation.unheard.take()
        else {
            return Ok(false);
        };
        let message = news.for_agent.take();
        self.output.background = (!was_in_prompt).then_some(news);
        if message.is_none() || was_in_prompt && Some(self.cx.facts.read(&Fingerprint {})?) != tree
        {
            return Ok(false);
        }
        self.ws.outbox.from_gate = message;
        self.wake().map(|()| true)
    }
}
