//! Reads the counts on one summary line, by wording rather than by runner.

/// What a number counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    Passed,
    Failed,
    Errors,
    Skipped,
    Total,
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    counts: [Option<u32>; 5],
    /// The line has a word such as `tests`, or a duration. That makes it likelier to be a runner's
    /// summary than something that a test logged.
    pub explicit: bool,
}

impl Summary {
    pub fn get(&self, count: Count) -> Option<u32> {
        self.counts[count as usize]
    }

    pub fn add(&mut self, count: Count, number: u32) {
        self.counts[count as usize] = Some(self.get(count).unwrap_or(0).saturating_add(number));
    }

    pub fn len(&self) -> usize {
        self.counts.iter().flatten().count()
    }

    /// Both as one summary, unless they count the same thing.
    pub fn joined(mut self, next: Summary) -> Option<Summary> {
        for (mine, theirs) in self.counts.iter_mut().zip(next.counts) {
            if mine.is_some() && theirs.is_some() {
                return None;
            }
            *mine = mine.or(theirs);
        }
        self.explicit |= next.explicit;
        Some(self)
    }
}

/// Whether a line may hold words outside the vocabulary of summaries (`Loose`) or not.
#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    Strict,
    Loose,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Number(u32),
    Result(Count),
    Tests,
    Total,
    /// Files, suites, assertions and other things that are counted but are not tests.
    OtherUnit,
    /// The next word is not a result to count, as in `expected failures`.
    Discount,
    Time,
    /// Joins a part to its whole, as in `2 of 3` and `2/3`.
    Of,
    Filler,
    /// Punctuation that separates one count from the next.
    Separator,
    Unknown,
}

fn word(text: &str) -> Token {
    let word = text.to_ascii_lowercase();
    let singular = match word.as_str() {
        "pass" | "passes" => "pass",
        "success" | "successes" => "success",
        "properties" => "property",
        "across" | "s" | "ms" => &word,
        _ => word.trim_end_matches('s'),
    };
    match singular {
        "pass" | "passed" | "passing" | "succeeded" | "success" | "successful" | "xpassed"
        | "flaky" => Token::Result(Count::Passed),
        "fail" | "failed" | "failing" | "failure" => Token::Result(Count::Failed),
        "error" | "errored" | "cancelled" | "exception" | "rejection" | "invalid" => {
            Token::Result(Count::Errors)
        }
        "skip" | "skipped" | "ignored" | "pending" | "todo" | "deselected" | "excluded"
        | "incomplete" | "omission" | "disabled" | "xfailed" => Token::Result(Count::Skipped),
        "test" | "spec" | "example" | "doctest" | "property" | "scenario" | "check" => Token::Tests,
        "total" => Token::Total,
        "of" => Token::Of,
        "suite" | "file" | "snapshot" | "assertion" | "assert" | "step" | "subtest" | "warning"
        | "problem" | "measured" | "filtered" | "notification" | "deprecation" | "notice"
        | "risky" | "rerun" | "slow" | "leaky" | "unexpected" | "feature" | "issue"
        | "information" => Token::OtherUnit,
        "expected" | "known" => Token::Discount,
        "s" | "ms" | "m" | "sec" | "second" | "duration" | "wallclock" => Token::Time,
        "ok" | "result" | "summary" | "ran" | "run" | "executed" | "completed" | "finished"
        | "found" | "checked" | "source" | "in" | "out" | "with" | "and" | "after" | "across"
        | "all" | "case" | "info" | "uncaught" | "unhandled" | "occurred" | "outside"
        | "listed" | "below" | "the" | "same" | "done" => Token::Filler,
        _ => Token::Unknown,
    }
}

/// A count, or a measure such as `0.5`, `12ms` or `50%`.
fn numeral(text: &str) -> Token {
    match text.parse() {
        Ok(number) => Token::Number(number),
        Err(_) if text.ends_with(['s', 'm']) => Token::Time,
        Err(_) if text.ends_with('%') => Token::Discount,
        Err(_) => Token::Filler,
    }
}

fn tokens(line: &str, strictness: Strictness) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut rest = line.as_bytes();
    while let Some(&first) = rest.first() {
        let in_word = |byte: &&u8| {
            byte.is_ascii_alphanumeric() || (first.is_ascii_digit() && b".%".contains(byte))
        };
        let length = rest.iter().take_while(in_word).count();
        let start = line.len() - rest.len();
        let text = line.get(start..start + length).unwrap_or("").trim_end_matches('.');
        rest = &rest[text.len().max(1)..];
        let token = match first {
            b'0'..=b'9' => numeral(text),
            b',' | b';' | b'|' | b'(' | b')' | b'.' | b'!' => Token::Separator,
            b'/' => Token::Of,
            // Quoted words are data or code.
            b'"' => return None,
            _ if length == 0 => continue,
            // `3 runs` are tests, where `3 run` and `tests run` only use the verb.
            _ if text == "runs" => Token::Tests,
            // Swift Testing's issues are failures, where a linter's may be warnings.
            _ if text.starts_with("issue") && line.contains("Test run") => {
                Token::Result(Count::Errors)
            }
            _ => word(text),
        };
        match token {
            // After the counts and a duration, runners name assemblies and processor times.
            Token::Unknown if ends_in_labelled_time(&tokens, &line[..start]) => break,
            Token::Unknown if strictness == Strictness::Strict => return None,
            _ => tokens.push(token),
        }
    }
    Some(tokens)
}

fn ends_in_labelled_time(tokens: &[Token], before: &str) -> bool {
    tokens.contains(&Token::Time) && (before.contains("Duration:") || before.contains("wallclock"))
}

pub fn read(line: &str, strictness: Strictness) -> Option<Summary> {
    // Maven's log level is not a count of errors.
    let tokens = tokens(line.strip_prefix("[ERROR]").unwrap_or(line), strictness)?;
    let mut summary = counts(&tokens);
    summary.explicit = tokens.contains(&Token::Tests) || tokens.contains(&Token::Time);
    (summary.len() > 0 && !counts_other_units(&tokens)).then_some(summary)
}

/// Pairs each number with the word after it (`2 passed`) or else the one before (`Passed: 2`).
fn counts(mut tokens: &[Token]) -> Summary {
    use Token::{Discount, Filler, Number, Of, OtherUnit, Result, Separator, Tests, Time, Total};
    let mut summary = Summary::default();
    let mut label = None;
    while let [token, after @ ..] = tokens {
        tokens = after;
        let Number(number) = *token else {
            label = match (*token, label) {
                (Separator, _) => None,
                (Of, _) => Some(Total),
                (Filler, _) | (Tests, Some(Result(_))) | (_, Some(Discount)) => label,
                _ => Some(*token),
            };
            continue;
        };
        let (whole, after) = match after {
            [Of, Number(whole), after @ ..] | [Filler, Of, Number(whole), after @ ..] => {
                (Some(*whole), after)
            }
            _ => (None, after),
        };
        let (counted, used) = match (label.take(), after) {
            (Some(label @ (Result(_) | Total)), [Result(_) | Total, Number(_), ..]) => (label, 0),
            (_, [Tests, result @ Result(_), ..]) => (*result, 2),
            (Some(result @ Result(_)), [Tests, ..]) => (result, 1),
            (_, [Tests, OtherUnit, ..] | [Discount, _, ..]) => (OtherUnit, 2),
            (_, [noun @ (Result(_) | Tests | Total | OtherUnit | Time), ..]) => (*noun, 1),
            (label, _) => (label.unwrap_or(Filler), 0),
        };
        tokens = &after[used..];
        match (counted, whole) {
            (Result(count), None) => summary.add(count, number),
            (Result(count), Some(whole)) => {
                summary.add(count, number);
                summary.counts[Count::Total as usize] = Some(whole);
            }
            (Tests | Total, None) => summary.add(Count::Total, number),
            _ => {}
        }
    }
    summary
}

/// `Test Suites: 1 failed` and `6 steps (6 passed)` repeat what the line about tests says.
fn counts_other_units(tokens: &[Token]) -> bool {
    use Token::{Number, OtherUnit, Result, Separator, Tests, Total};
    match tokens {
        [OtherUnit, Number(_), Separator, ..] => false,
        [OtherUnit, ..] | [Tests, OtherUnit, ..] => true,
        [Number(_), OtherUnit, Separator, Number(_), Result(Count::Errors), ..] => false,
        [Number(_), OtherUnit, Separator | Result(_) | Total, ..] => true,
        _ => false,
    }
}
