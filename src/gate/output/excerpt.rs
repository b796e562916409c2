//! Keeps the lines of a stream that may explain its outcome, and picks among them at the end.

use std::collections::VecDeque;

use super::diagnostics::has_location;
use super::phrases;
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
    /// It names a failing test, or reports a fatal error outside any test.
    Failure,
    /// An error after a `Failure` line, or a source location in its explanation.
    Cause,
    /// One of the lines just after a `Failure` or a `Cause`.
    Explanation,
    /// An error before any `Failure`, which is often only what a passing test logged.
    Error,
    /// It points into a source file.
    Location,
    /// One of the lines just after an `Error`.
    Context,
}

/// The bytes that each rank may take before the ranks below it have had their turn.
const BYTE_BUDGETS: [(Rank, usize); 6] = [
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
struct Bucket {
    lines: Vec<Line>,
    bytes: usize,
}

/// The lines of one stream that the excerpt may use: the first of each rank, and the last of all.
#[derive(Default)]
pub struct RetainedLines {
    buckets: [Bucket; BYTE_BUDGETS.len()],
    pub tail: VecDeque<Line>,
    pub line_count: u64,
    /// After a failure or an error: the rank that the next lines get, and how many more get it.
    following: Option<(Rank, u8)>,
}

impl RetainedLines {
    pub fn read(&mut self, text: &str, rank: Option<Rank>) {
        self.line_count += 1;
        let rank = self.rank(text, rank);
        if let Some(rank) = rank.filter(|&rank| self.has_room(rank)) {
            let bucket = &mut self.buckets[rank as usize];
            let is_noise =
                rank != Rank::Failure && phrases::LIBRARY_FRAME.is_match(text.trim_start());
            if !is_noise && !bucket.lines.iter().any(|line| line.text == text) {
                bucket.bytes += text.len().min(MAX_LINE_BYTES);
                bucket.lines.push(Line { number: self.line_count, text: text.to_owned() });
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
        let after_failure = !self.buckets[Rank::Failure as usize].lines.is_empty();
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
        self.buckets[rank as usize].bytes < MAX_EXCERPT_BYTES
    }

    pub fn first(&self, rank: Rank) -> Option<&str> {
        self.buckets[rank as usize].lines.first().map(|line| line.text.as_str())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Focus {
    /// The closing lines, then the best-ranked lines, then as much of the end as fits.
    Failures,
    /// Only the end of the output, for a check that passed.
    Ending,
}

/// Lines chosen so far, in the order of the output.
struct Selection<'a> {
    streams: [&'a RetainedLines; 2],
    lines: [Vec<(u64, String)>; 2],
}

impl<'a> Selection<'a> {
    /// Takes lines from the two streams in turn, until they fill `budget` bytes or the excerpt.
    /// `nth` gives a stream's candidates, best first.
    fn take(&mut self, budget: usize, nth: impl Fn(&'a RetainedLines, usize) -> Option<&'a Line>) {
        let limit = MAX_EXCERPT_BYTES.min(self.render().len() + budget);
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
        for (retained, lines) in self.streams.iter().zip(&self.lines) {
            let mut next = 1;
            for (number, line) in lines {
                text.extend([if *number == next { "" } else { GAP }, line, "\n"]);
                next = number + 1;
            }
            if next <= retained.line_count {
                text.push_str(GAP);
            }
        }
        text.pop();
        text
    }
}

/// Standard output's lines, then standard error's, with `…` wherever lines were left out.
pub fn excerpt(streams: [&RetainedLines; 2], focus: Focus) -> String {
    fn from_end(retained: &RetainedLines, index: usize) -> Option<&Line> {
        retained.tail.iter().nth_back(index)
    }
    let mut selection = Selection { streams, lines: Default::default() };
    selection
        .take(400, |retained, index| from_end(retained, index).filter(|_| index < CLOSING_LINES));
    if focus == Focus::Failures {
        for (rank, budget) in BYTE_BUDGETS {
            selection
                .take(budget, |retained, index| retained.buckets[rank as usize].lines.get(index));
        }
        for (rank, _) in BYTE_BUDGETS {
            selection.take(MAX_EXCERPT_BYTES, |retained, index| {
                retained.buckets[rank as usize].lines.get(index)
            });
        }
    }
    selection.take(MAX_EXCERPT_BYTES, from_end);
    selection.render()
}
