//! Chains that follow others. A chain tells its followers how it stands, since none can read it.

use super::BoardReason::*;
use super::chain::Flow;
use super::event::refused;
use super::{Chain, ChainStatus};
use crate::error::Error;
use crate::text;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use ts_rs::TS;

const MAX_PREDECESSORS: usize = 100;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    #[default]
    Unfinished,
    Ready,
    Landed,
    Cancelled,
}

#[derive(Clone, Default, Serialize, Deserialize, TS)]
pub struct Predecessor {
    pub chain: String,
    pub standing: Standing,
    /// The commit that has its work.
    pub head: Option<String>,
    /// Reports can arrive out of order, so each has a number.
    pub report: u32,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ToChain<'a> {
    Followed { by: &'a str, land: bool },
    Reported { predecessor: Predecessor },
}

/// Puts the `new` cards after those that they follow. Each map has a card's predecessors by its id.
/// Refuses an unknown id and a cycle.
pub fn start_order(
    known: &BTreeMap<String, Vec<String>>,
    new: &BTreeMap<String, Vec<String>>,
) -> Result<Vec<String>, Error> {
    let exists = |id: &&String| known.contains_key(*id) || new.contains_key(*id);
    if let Some(unknown) = new.values().flatten().find(|id| !exists(id)) {
        return Err(refused(
            "after",
            format!("there is no card {} on this board", text::label(unknown)),
        ));
    }
    let mut waiting: BTreeMap<_, BTreeSet<_>> = known
        .iter()
        .chain(new)
        .map(|(id, after)| (id, after.iter().filter(exists).collect()))
        .collect();
    let mut followers = BTreeMap::<_, Vec<_>>::new();
    for (id, after) in &waiting {
        after.iter().for_each(|first| followers.entry(*first).or_default().push(*id));
    }
    let mut order: Vec<_> =
        waiting.iter().filter(|(_, after)| after.is_empty()).map(|(id, _)| *id).collect();
    let mut next = 0;
    while let Some(&first) = order.get(next) {
        for id in followers.remove(first).unwrap_or_default() {
            if waiting.get_mut(id).is_some_and(|after| after.remove(first) && after.is_empty()) {
                order.push(id);
            }
        }
        next += 1;
    }
    if let Some(id) = new.keys().find(|id| waiting.get(id).is_some_and(|after| !after.is_empty())) {
        return Err(refused("after", format!("card {} would wait in a cycle", text::label(id))));
    }
    Ok(order.into_iter().filter(|id| new.contains_key(*id)).cloned().collect())
}

impl Chain {
    pub(super) fn standing(&self) -> Standing {
        match self.status {
            ChainStatus::Ready | ChainStatus::Landing => Standing::Ready,
            ChainStatus::Landed => Standing::Landed,
            ChainStatus::Cancelled => Standing::Cancelled,
            _ => Standing::Unfinished,
        }
    }

    pub(super) fn predecessors(&self, standing: Standing) -> Vec<String> {
        self.after.iter().filter(|it| it.standing == standing).map(|it| it.chain.clone()).collect()
    }
}

impl Flow<'_, '_> {
    pub fn follow(&mut self, mut chains: Vec<String>) -> Result<(), Error> {
        text::sort_unique(&mut chains);
        if chains.len() > MAX_PREDECESSORS || chains.iter().any(|chain| chain == self.cx.id) {
            let hint = format!("a card can follow up to {MAX_PREDECESSORS} others, and not itself");
            return Err(refused("after", hint));
        }
        chains.iter().try_for_each(|chain| self.ask_predecessor(chain, false))?;
        let unheard = |chain| Predecessor { chain, ..Predecessor::default() };
        self.chain.after = chains.into_iter().map(unheard).collect();
        Ok(())
    }

    pub fn ask_predecessor(&mut self, chain: &str, land: bool) -> Result<(), Error> {
        self.cx.send(&format!("chain/{chain}"), &ToChain::Followed { by: self.cx.id, land })
    }

    pub fn on_followed(&mut self, by: String, land: bool) -> Result<(), Error> {
        if !self.chain.followers.contains(&by) {
            self.chain.followers.push(by.clone());
        }
        self.cx.remark(NothingToDo, format!("Card {} follows this one.", text::label(&by)));
        // The follower hears once the landing has ended.
        match self.chain.status {
            ChainStatus::Ready if land && self.chain.obstacle_to_landing().is_none() => self.land(),
            ChainStatus::Landing if land => Ok(()),
            _ => self.report_to(&[by]),
        }
    }

    pub fn report_to(&mut self, followers: &[String]) -> Result<(), Error> {
        let chain = &mut *self.chain;
        chain.reports = chain.reports.saturating_add(1);
        let predecessor = Predecessor {
            chain: self.cx.id.to_owned(),
            standing: chain.standing(),
            head: chain.landed_as.clone().or(chain.head.clone()),
            report: chain.reports,
        };
        let report = ToChain::Reported { predecessor };
        followers.iter().try_for_each(|id| self.cx.send(&format!("chain/{id}"), &report))
    }

    pub fn on_reported(&mut self, news: Predecessor) -> Result<(), Error> {
        let is_older =
            |known: &&mut Predecessor| known.chain == news.chain && known.report < news.report;
        let Some(known) = self.chain.after.iter_mut().find(is_older) else {
            self.ignore_as_late();
            return Ok(());
        };
        *known = news.clone();
        match self.chain.status {
            ChainStatus::Pending => self.start_when_due(),
            ChainStatus::Waiting
                if self.chain.base.is_none() && news.standing == Standing::Cancelled =>
            {
                self.tell_board(self.chain.ticket, false)?;
                self.start_when_due()
            }
            ChainStatus::Landing => self.on_predecessor_settled(&news),
            _ => {
                self.cx.remark(NothingToDo, format!("It has heard from card {}.", news.chain));
                Ok(())
            }
        }
    }

    /// Asks for a worker for the first card, once all that it follows is ready.
    pub fn start_when_due(&mut self) -> Result<(), Error> {
        let [cancelled, unfinished] = [Standing::Cancelled, Standing::Unfinished]
            .map(|it| text::some_of(&self.chain.predecessors(it), 6));
        let id = self.cx.id;
        if !cancelled.is_empty() {
            self.set_stage(ChainStatus::Blocked, "blocked");
            let message = format!(
                "Card {id} follows {cancelled}, which was cancelled. Resume it to start without that."
            );
            self.cx.explain(PredecessorCancelled, message);
        } else if !unfinished.is_empty() {
            self.set_stage(ChainStatus::Pending, "todo");
            self.cx.explain(AwaitingPredecessors, format!("Card {id} waits for {unfinished}."));
        } else {
            self.ask_for_slot()?;
        }
        Ok(())
    }
}
