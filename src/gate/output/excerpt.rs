//! Keeps the lines of a stream that may explain its outcome, and picks among them at the end.

use std::collections::VecDeque;

use super::phrases;
use super::signs::has_location;
use crate::text::cut_bytes;

const MAX_EXCERPT_BYTES: usize = 2_000;
const MAX_LINE_BYTES: usize = 300;
const TAIL_LINES: usize = 60;
const CLOSING_LINES: usize = 3;
const LINES_AFTER_FAILURE: u8 = 12;
const LINES_AFTER_ERROR: u8 = 4;
const GAP: &str = "…\n";

/// Why a line is kept, best reason first.
#[derive(Clone, Copy, PartialEq)]
pub enum Rank {
    /// It names a failing test, or trouble outside any test.
    Failure,
    /// An error after such a line. Earlier ones are often only what passing tests logged.
    Cause,
    Explanation,
    Error,
    Location,
    Context,
}

/// The bytes that each rank may take before the ranks below it have had their turn.
const SHARES: [(Rank, usize); 6] = [
    (Rank::Failure, 600),
    (Rank::Cause, 500),
    (Rank::Explanation, 500),
    (Rank::Error, 600),
    (Rank::Location, 400),
    (Rank::Context, 400),
];

#[derive(Default)]
pub struct Line {
    number: u64,
    pub text: String,
}

/// The first distinct lines of one rank.
#[derive(Default)]
struct Shelf {
    lines: Vec<Line>,
    bytes: usize,
}

#[derive(Default)]
pub struct Kept {
    shelves: [Shelf; SHARES.len()],
    pub tail: VecDeque<Line>,
    pub line_count: u64,
    /// The rank of the lines that follow a notable one, and how many more get it.
    following: Option<(Rank, u8)>,
}

impl Kept {
    pub fn read(&mut self, text: &str, rank: Option<Rank>) {
        self.line_count += 1;
        let rank = self.rank(text, rank);
        if let Some(rank) = rank.filter(|&rank| self.has_room(rank)) {
            let shelf = &mut self.shelves[rank as usize];
            let is_noise =
                rank != Rank::Failure && phrases::LIBRARY_FRAME.is_match(text.trim_start());
            if !is_noise && !shelf.lines.iter().any(|line| line.text == text) {
                shelf.bytes += text.len().min(MAX_LINE_BYTES);
                shelf.lines.push(Line { number: self.line_count, text: text.to_owned() });
            }
        }
        // Reusing the oldest line's buffer saves an allocation for every line read.
        let oldest = if self.tail.len() == TAIL_LINES { self.tail.pop_front() } else { None };
        let mut line = oldest.unwrap_or_default();
        line.number = self.line_count;
        text.clone_into(&mut line.text);
        self.tail.push_back(line);
    }

    fn rank(&mut self, text: &str, given: Option<Rank>) -> Option<Rank> {
        let after_failure = !self.shelves[Rank::Failure as usize].lines.is_empty();
        let (rank, following) = match (given, self.following) {
            (Some(Rank::Failure), _) => (given, Some((Rank::Explanation, LINES_AFTER_FAILURE))),
            (Some(_), _) if after_failure => {
                (Some(Rank::Cause), Some((Rank::Explanation, LINES_AFTER_ERROR)))
            }
            (Some(_), _) => (given, Some((Rank::Context, LINES_AFTER_ERROR))),
            (None, Some((rank, left @ 1..))) => (Some(rank), Some((rank, left - 1))),
            (None, _) => (None, None),
        };
        self.following = following;
        let located = if rank == Some(Rank::Explanation) { Rank::Cause } else { Rank::Location };
        if given.is_none() && self.has_room(located) && has_location(text) {
            return Some(located);
        }
        rank
    }

    fn has_room(&self, rank: Rank) -> bool {
        self.shelves[rank as usize].bytes < MAX_EXCERPT_BYTES
    }

    pub fn first(&self, rank: Rank) -> Option<&str> {
        self.shelves[rank as usize].lines.first().map(|line| line.text.as_str())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Focus {
    Trouble,
    Ending,
}

/// Lines chosen so far, in the order of the output.
struct Choice<'a> {
    streams: [&'a Kept; 2],
    lines: [Vec<(u64, String)>; 2],
}

impl<'a> Choice<'a> {
    /// Takes lines from the two streams in turn, until they fill the share or the excerpt.
    fn take(&mut self, share: usize, nth: impl Fn(&'a Kept, usize) -> Option<&'a Line>) {
        let limit = MAX_EXCERPT_BYTES.min(self.render().len() + share);
        let mut open = [true; 2];
        let mut index = 0;
        while open.contains(&true) {
            for (stream, open) in open.iter_mut().enumerate() {
                let line = nth(self.streams[stream], index);
                *open = *open && line.is_some_and(|line| self.insert(stream, line, limit));
            }
            index += 1;
        }
    }

    fn insert(&mut self, stream: usize, line: &Line, limit: usize) -> bool {
        let Err(at) = self.lines[stream].binary_search_by_key(&line.number, |line| line.0) else {
            return true;
        };
        self.lines[stream].insert(at, (line.number, cut_bytes(&line.text, MAX_LINE_BYTES)));
        let fits = self.render().len() <= limit;
        if !fits {
            self.lines[stream].remove(at);
        }
        fits
    }

    fn render(&self) -> String {
        let mut text = String::new();
        for (kept, lines) in self.streams.iter().zip(&self.lines) {
            let mut next = 1;
            for (number, line) in lines {
                text.extend([if *number == next { "" } else { GAP }, line, "\n"]);
                next = number + 1;
            }
            if next <= kept.line_count {
                text.push_str(GAP);
            }
        }
        text.pop();
        text
    }
}

/// Standard output's lines, then standard error's, with `…` wherever lines were left out.
pub fn excerpt(streams: [&Kept; 2], focus: Focus) -> String {
    fn from_end(kept: &Kept, index: usize) -> Option<&Line> {
        kept.tail.iter().nth_back(index)
    }
    let mut choice = Choice { streams, lines: Default::default() };
    choice.take(400, |kept, index| from_end(kept, index).filter(|_| index < CLOSING_LINES));
    if focus == Focus::Trouble {
        for (rank, share) in SHARES {
            choice.take(share, |kept, index| kept.shelves[rank as usize].lines.get(index));
        }
        for (rank, _) in SHARES {
            choice.take(MAX_EXCERPT_BYTES, |kept, index| {
                kept.shelves[rank as usize].lines.get(index)
            });
        }
    }
    choice.take(MAX_EXCERPT_BYTES, from_end);
    choice.render()
}
