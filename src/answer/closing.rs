//! How an answer leaves things: with a request for a decision, or waiting on outside work.

use super::phrases::*;
use super::{Answer, Kind, Sentence, sentences};
use crate::text;

/// Only this much of the end of an answer is searched, before a last list that may hold options.
const CLOSING_SENTENCES: usize = 60;
const LISTED_SENTENCES: usize = 400;
const QUESTION_BYTES: usize = 2_000;

/// A sentence, with the block that it is in.
struct Said<'a> {
    block: usize,
    kind: Kind,
    sentence: Sentence<'a>,
}

impl Answer<'_> {
    fn closing(&self) -> Vec<Said<'_>> {
        let own = self.blocks.iter().enumerate().filter(|(_, block)| block.is_own());
        let latest_first = own.rev().flat_map(|(block, one)| {
            let said = move |sentence| Said { block, kind: one.kind, sentence };
            sentences(&one.text).into_iter().rev().map(said)
        });
        let mut closing: Vec<_> = latest_first.take(CLOSING_SENTENCES + LISTED_SENTENCES).collect();
        let listed = closing.iter().take_while(|said| said.kind == Kind::Item).count();
        closing.truncate(listed + CLOSING_SENTENCES);
        closing.reverse();
        closing
    }

    /// The request with its options, if the agent needs a person's answer before it can go on.
    pub fn question(&self) -> Option<String> {
        let closing = self.closing();
        let prose = || closing.iter().filter(|said| said.kind != Kind::Row);
        let any = |phrases| prose().any(|said| said.sentence.has(phrases));
        let (is_finished, is_halted) = (any(FINISHED), any(HALTED));
        let asks = |&(at, said): &(usize, &Said)| {
            let (sentence, later) = (&said.sentence, &closing[at + 1..]);
            let ends_in_it = sentence.is_question && later.is_empty();
            // A table holds data, such as the text of a dialog.
            if sentence.has(NO_NEED) && !ends_in_it || said.kind == Kind::Row && !is_halted {
                return false;
            }
            if !sentence.is_question {
                let is_order = sentence.orders(ANSWERING)
                    && (sentence.has(&["please", "whether"]) || sentence.has(SPEAKER) || is_halted);
                return (is_order || sentence.has(REQUESTS))
                    && !is_offer(sentence, is_finished && !is_halted);
            }
            if sentence.has(OFFERING) && is_offer(sentence, !is_halted) {
                return false;
            }
            // A question that is put to no one, and that other prose follows, is rhetorical.
            let is_last = later.iter().all(|other| {
                other.kind == Kind::Item && said.kind != Kind::Heading && other.block != said.block
                    || other.sentence.is_question
                    || other.sentence.text.starts_with('(')
            });
            let is_addressed = sentence.has(ADDRESSED) && !sentence.has(RHETORICAL);
            // A list in the middle of a report on finished work is mostly data too.
            let is_listed = said.kind == Kind::Item && is_finished && !is_halted && !is_last;
            let is_addressed = is_addressed && (!is_listed || sentence.has(&["you", "should"]));
            (is_addressed || is_last || is_halted && !sentence.has(RHETORICAL))
                && !is_extra(sentence, is_finished && !is_halted)
        };
        let (_, first) = closing.iter().enumerate().find(asks)?;
        Some(self.question_at(first.block))
    }

    /// The answer from that block on, after the options that come just before it.
    fn question_at(&self, block: usize) -> String {
        let earlier = self.blocks[..block].iter().rev();
        let options = earlier.take_while(|one| matches!(one.kind, Kind::Item | Kind::Row)).last();
        let start = options.or(self.blocks.get(block)).map_or(0, |one| one.range.start);
        let line = self.source.get(..start).and_then(|before| before.rfind('\n'));
        let rest = self.source.get(line.map_or(0, |at| at + 1)..).unwrap_or_default();
        text::cut_bytes(rest.trim(), QUESTION_BYTES)
    }

    /// Whether it has stopped only until outside work ends, such as a deploy or CI.
    pub fn waits(&self) -> bool {
        let closing = self.closing();
        let any = |phrases| closing.iter().any(|said| said.sentence.has(phrases));
        let waits = |Said { sentence, kind, .. }: &Said| {
            let promises = sentence.has(PROMISING) && sentence.has(LATER);
            // In a report on finished work, a list says what the product now does.
            let describes = || {
                *kind == Kind::Item && any(FINISHED) && !sentence.has(&["for", "on", "i", "i'll"])
            };
            (sentence.has(WAITING) && !describes()
                || promises && (!any(FINISHED) || any(UNDER_WAY)))
                && !sentence.has(NOT_WAITING)
        };
        closing.iter().rev().take(6).any(waits)
    }
}

/// For words that could offer more or ask how to go on. `seems_over` decides where they do not.
fn is_offer(sentence: &Sentence, seems_over: bool) -> bool {
    match () {
        _ if sentence.has(BEFORE_GOING_ON) => false,
        _ if sentence.has(OPTIONAL) => true,
        _ if !sentence.is_question => seems_over && sentence.has(TELL_ME) && !sentence.has(CHOICE),
        _ if sentence.has(MORE) => true,
        _ => seems_over && !sentence.has(CHOICE) && !sentence.has(GRAVE),
    }
}

/// Such as "Should I also add a test?" and "Anything else?".
fn is_extra(sentence: &Sentence, is_finished: bool) -> bool {
    sentence.has(ANYTHING_ELSE)
        || sentence.has(TRIMMINGS) && !sentence.has(CHOICE)
        || is_finished
            && (sentence.has(MORE) || sentence.has(WRAPPING_UP) && !sentence.has(CHOICE))
            && !sentence.has(GRAVE)
}
