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
        let mut rest = match self.position {
            _ if line.len() < literal.len() => return false,
            Position::Start => &line[..literal.len()],
            Position::Anywhere => line,
            Position::End => &line[line.len() - literal.len()..],
        };
        while let ([byte, after @ ..], [first, ..]) = (rest, literal)
            && rest.len() >= literal.len()
        {
            // The first byte alone, with its case bit set, rules out nearly every place.
            if *byte | 0x20 == *first | 0x20 && rest[..literal.len()].eq_ignore_ascii_case(literal)
            {
                return true;
            }
            rest = after;
        }
        false
    }
}

/// Alternative patterns, tried in order.
pub struct PatternSet(pub Vec<Pattern>);

impl PatternSet {
    pub fn is_match(&self, line: &str) -> bool {
        for pattern in &self.0 {
            if pattern.has_literal(line) && pattern.regex().is_none_or(|re| re.is_match(line)) {
                return true;
            }
        }
        false
    }

    /// What the first matching pattern captures: its regex's first group, or else the rest of the
    /// line after the match. A pattern without a regex must be a `starts_with`.
    pub fn capture<'a>(&self, line: &'a str) -> Option<&'a str> {
        self.0.iter().filter(|pattern| pattern.has_literal(line)).find_map(|pattern| {
            let Some(regex) = pattern.regex() else { return line.get(pattern.literal.len()..) };
            let groups = regex.captures(line)?;
            groups.get(1).map(|group| group.as_str()).or(line.get(groups.get(0)?.end()..))
        })
    }

    /// Compiles every regex now, and counts them.
    pub fn compile(&self) -> usize {
        self.0.iter().filter_map(Pattern::regex).count()
    }
}
