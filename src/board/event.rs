//! What a person, the board and the supervisor can tell a chain.

use super::BoardReason::*;
use super::ChainStatus;
use super::card::Draft;
use super::chain::Flow;
use super::order::{Predecessor, Standing};
use crate::error::{Error, ErrorCode};
use crate::supervisor::NewCard;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

const MESSAGE_BYTES: usize = 64 << 10;

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[ts(tag = "type", optional_fields)]
pub enum ChainEvent {
    /// The chain's id is its root's. `board` is the key of the record that grants its slots.
    Added {
        board: String,
        dir: String,
        title: String,
        body: Option<String>,
        assignee: Option<String>,
        #[serde(default)]
        #[ts(type = "unknown", optional)]
        goal_max_turns: Value,
        /// A model suggested it, so it starts only when a person resumes it.
        proposed: Option<bool>,
        /// The ids of the chains that it follows, which `start_order` has accepted.
        after: Option<Vec<String>>,
    },
    Edited {
        title: Option<String>,
        body: Option<String>,
        assignee: Option<String>,
        #[serde(default)]
        #[ts(type = "unknown", optional)]
        goal_max_turns: Value,
        after: Option<Vec<String>>,
    },
    Cancel {},
    /// Takes an escalated chain as it is.
    Accept {},
    /// `checked_out` is the branch of the user's checkout.
    Land {
        checked_out: Option<String>,
    },
    /// A person has merged `head` themselves, and `commit` is the target's tip.
    FoundLanded {
        head: String,
        commit: String,
    },
    /// From the board's queues.
    SlotGranted {
        ticket: u32,
    },
    LandingGranted {
        ticket: u32,
    },
    /// From a chain that follows this one, and that may be about to land.
    Followed {
        by: String,
        land: bool,
    },
    Reported {
        predecessor: Predecessor,
    },
    Resume {
        text: Option<String>,
        repin: Option<bool>,
        /// With `repin`: the fingerprint that the person was shown.
        tree: Option<String>,
    },
    /// These two are the supervisor's writes. A comment that ships or escalates ends the chain.
    Spawn {
        card: NewCard,
    },
    Comment {
        card: String,
        body: String,
    },
}

pub(super) fn refused(path: &str, hint: impl Into<String>) -> Error {
    Error::at(ErrorCode::Refused, path, hint)
}

impl Flow<'_, '_> {
    pub fn on_event(&mut self, event: ChainEvent) -> Result<(), Error> {
        let status = self.chain.status;
        match event {
            ChainEvent::Added {
                board,
                dir,
                title,
                body,
                assignee,
                goal_max_turns,
                proposed,
                after,
            } if self.chain.cards.is_empty() => {
                let draft = Draft { title: Some(title), body, assignee, goal_max_turns, after };
                self.add(board, dir, draft, proposed == Some(true))
            }
            ChainEvent::Added { .. } => Err(refused("id", "another chain has that id")),
            ChainEvent::Followed { .. } | ChainEvent::Reported { .. }
                if self.chain.cards.is_empty() =>
            {
                Err(Error::new(ErrorCode::Stale, "that chain has been pruned"))
            }
            _ if self.chain.cards.is_empty() => Err(refused("id", "there is no such chain")),
            ChainEvent::Edited { title, body, assignee, goal_max_turns, after } => {
                self.edit(Draft { title, body, assignee, goal_max_turns, after })
            }
            ChainEvent::Cancel {} => self.cancel(),
            ChainEvent::Accept {} => self.accept(),
            ChainEvent::Land { checked_out } => self.on_land(checked_out),
            ChainEvent::FoundLanded { head, commit }
                if matches!(status, ChainStatus::Ready | ChainStatus::Escalated)
                    && self.chain.head.as_ref() == Some(&head) =>
            {
                self.note_landed(commit, "Its branch has been merged.".to_owned());
                Ok(())
            }
            ChainEvent::LandingGranted { ticket } => self.on_landing_granted(ticket),
            ChainEvent::Followed { by, land } => self.on_followed(by, land),
            ChainEvent::Reported { predecessor } => self.on_reported(predecessor),
            ChainEvent::SlotGranted { ticket }
                if status == ChainStatus::Waiting && ticket == self.chain.ticket =>
            {
                self.set_stage(ChainStatus::Working, "running");
                self.proceed()
            }
            // A slot that no card will use would otherwise be held for ever.
            ChainEvent::SlotGranted { ticket }
                if status != ChainStatus::Working || ticket != self.chain.ticket =>
            {
                self.cx.remark(NothingToDo, "The chain no longer needs that worker.");
                self.tell_board(ticket, false)
            }
            ChainEvent::Resume { text, repin, tree } => {
                self.resume(text.unwrap_or_default().trim(), repin == Some(true), tree)
            }
            ChainEvent::Spawn { card } if status == ChainStatus::Deciding => self.spawn(card),
            ChainEvent::Comment { card, body } => self.on_comment(&card, body),
            _ => {
                self.ignore_as_late();
                Ok(())
            }
        }
    }

    pub fn ignore_as_late(&mut self) {
        self.cx.remark(NothingToDo, "The chain has moved on from that.");
    }

    pub fn refuse_unless(&self, rule: &str) -> Error {
        refused("id", format!("its chain is {}, and only {rule}", <&str>::from(self.chain.status)))
    }

    /// What an earlier resume said is kept if no workstream has heard it.
    fn resume(&mut self, text: &str, repin: bool, tree: Option<String>) -> Result<(), Error> {
        let job = &mut self.chain.job;
        let message = format!("{}\n\n{text}", job.message).trim().to_owned();
        if message.len() > MESSAGE_BYTES {
            let hint = format!("a message can be at most {} KiB long", MESSAGE_BYTES >> 10);
            return Err(refused("text", hint));
        }
        match self.chain.status {
            ChainStatus::Blocked => {
                (job.message, job.repin) = (message, job.repin || repin);
                job.shown_tree = tree.or(job.shown_tree.take());
            }
            ChainStatus::Escalated => return self.another_round(text),
            ChainStatus::Ready if !text.is_empty() => return self.another_round(text),
            ChainStatus::Ready => {
                return Err(refused("text", "its chain is ready, so say what to change"));
            }
            _ => {
                return Err(self.refuse_unless(
                    "a blocked one can be resumed, or one that is escalated or ready",
                ));
            }
        }
        if self.chain.clean_tree.is_some() || self.chain.cards.len() > 1 {
            return self.ask_for_slot();
        }
        self.chain.after.retain(|predecessor| predecessor.standing != Standing::Cancelled);
        self.start_when_due()
    }
}
