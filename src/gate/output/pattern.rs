//! Regular expressions that are cheap enough to try on every line of a very long output.
//!
//! `regex-lite` spends microseconds on a line and does not look for literals first. So each
//! pattern names a literal that the line must have, and its regex runs only on lines that have it.
//! A regex is compiled when a line first gets that far, so a short-lived process compiles few.

use regex_lite::Regex;
use std::sync::OnceLock;

#[derive(Clone, Copy)]
enum Position {
    Start,
    Anywhere,
    End,
}

/// A literal, which ignores ASCII case, and optionally a regex that must match as well.
pub struct Pattern {
    position: Position,
    literal: &'static str,
    source: Option<&'static str>,
    compiled: OnceLock<Regex>,
}

pub fn starts_with(literal: &'static str) -> Pattern {
    Pattern::new(Position::Start, literal)
}

pub fn contains(literal: &'static str) -> Pattern {
    Pattern::new(Position::Anywhere, literal)
}

pub fn ends_with(literal: &'static str) -> Pattern {
    Pattern::new(Position::End, literal)
}

impl Pattern {
    fn new(position: Position, literal: &'static str) -> Pattern {
        Pattern { position, literal, source: None, compiled: OnceLock::new() }
    }

    /// Requires the line to match this regex too.
    pub fn and(self, regex: &'static str) -> Pattern {
        Pattern { source: Some(regex), ..self }
    }

    #[expect(clippy::expect_used, reason = "the sources are constants, and a test compiles them")]
    fn regex(&self) -> Option<&Regex> {
        let source = self.source?;
        Some(self.compiled.get_or_init(|| Regex::new(source).expect("invalid built-in regex")))
    }

    fn has_literal(&self, line: &str) -> bool {
        let (line, literal) = (line.as_bytes(), self.literal.as_bytes());
        let starts = |text: &[u8]| {
            text.get(..literal.len()).is_some_and(|start| start.eq_ignore_ascii_case(literal))
        };
        match self.position {
            Position::Start => starts(line),
            Position::End => starts(&line[line.len().saturating_sub(literal.len())..]),
            Position::Anywhere => {
                // Looking for the first byte alone, in either case, keeps this loop tight.
                let first = literal.first().map_or(0, |byte| byte | 0x20);
                let mut rest = line;
                while let [byte, after @ ..] = rest {
                    if byte | 0x20 == first && starts(rest) {
                        return true;
                    }
                    rest = after;
                }
                false
            }
        }
    }
}

/// Alternative patterns, tried in order.
pub struct PatternSet(pub Vec<Pattern>);

impl PatternSet {
    fn candidates(&self, line: &str) -> impl Iterator<Item = &Pattern> {
        self.0.iter().filter(move |pattern| pattern.has_literal(line))
    }

    pub fn is_match(&self, line: &str) -> bool {
        self.candidates(line).any(|pattern| pattern.regex().is_none_or(|re| re.is_match(line)))
    }

    /// The first capture group of the first regex that matches.
    pub fn capture<'a>(&self, line: &'a str) -> Option<&'a str> {
        self.candidates(line)
            .find_map(|pattern| Some(pattern.regex()?.captures(line)?.get(1)?.as_str()))
    }

    /// The rest of the line after the first pattern that matches. For `starts_with` patterns.
    pub fn strip_prefix<'a>(&self, line: &'a str) -> Option<&'a str> {
        self.candidates(line).find_map(|pattern| match pattern.regex() {
            Some(regex) => line.get(regex.find(line)?.end()..),
            None => line.get(pattern.literal.len()..),
        })
    }

    /// Compiles every regex now, and counts them.
    pub fn compile(&self) -> usize {
        self.0.iter().filter_map(Pattern::regex).count()
    }
}
