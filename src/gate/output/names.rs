//! Collects the names of failing tests in one stream.

use super::phrases;
use crate::text::cut_line;

pub const MAX_NAMES: usize = 200;
const MAX_NAME_CHARS: usize = 300;

/// How a runner printed a name, least reliable first. Runners often name a failure twice, in
/// different formats, so only the names in the best format seen are kept.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum NameFormat {
    /// `---- adds stdout ----`
    #[default]
    Heading,
    /// `1) adds`
    Numbered,
    /// `✖ adds`
    Marked,
    /// `test cart::adds ... FAILED`
    Full,
}

#[derive(Default)]
pub struct Names {
    pub format: NameFormat,
    pub names: Vec<String>,
    /// The number of the latest entry in a numbered list.
    listed: u32,
    /// The indentation of the latest failed TAP test.
    tap_indent: usize,
}

impl Names {
    /// Whether the line introduces a failing test.
    pub fn read(&mut self, line: &str, indent: usize) -> bool {
        if phrases::NOT_NAME.is_match(line) {
            return false;
        }
        // Node marks failed suites as well as tests, then lists only the tests under this heading.
        if line == "✖ failing tests:" {
            self.names.clear();
        } else if let Some(rest) = line.strip_prefix("not ok ") {
            // TAP reports a suite after its tests, and indents it less.
            let is_suite = std::mem::replace(&mut self.tap_indent, indent) > indent;
            // Tape prints a default message such as `should be equal`, which identifies no test.
            if !is_suite && !without_number(rest).starts_with(" should be ") {
                self.add(NameFormat::Full, without_number(rest).trim_start_matches([' ', '-']));
            }
        } else if let Some(name) = qualified_name(line) {
            self.add(NameFormat::Full, name);
        } else if let Some(name) = without_number(line).strip_prefix(") ") {
            self.add_numbered(line, name);
        } else {
            let Some((format, name)) = name_by_pattern(line) else { return false };
            // nextest indents the output of the Cargo harness that it runs.
            if indent == 0 || !line.starts_with("test ") {
                self.add(format, name);
            }
        }
        true
    }

    /// Reads an entry such as `1) adds`, as Mocha, Jasmine, PHPUnit and ExUnit print them. Only the
    /// first list counts: one that starts again repeats the failures, or lists pending tests.
    fn add_numbered(&mut self, line: &str, name: &str) {
        let number = line.split(')').next().and_then(|digits| digits.parse::<u32>().ok());
        let is_next = number.is_some() && number == self.listed.checked_add(1);
        self.listed = if is_next { self.listed + 1 } else { u32::MAX };
        if is_next && !phrases::NUMBERED_HEADING.is_match(name) {
            self.add(NameFormat::Numbered, name);
        }
    }

    fn add(&mut self, format: NameFormat, name: &str) {
        if format > self.format {
            self.format = format;
            self.names.clear();
        }
        if format == self.format && self.names.len() < MAX_NAMES {
            let name = cut_line(without_duration_or_line(name), MAX_NAME_CHARS);
            if !name.is_empty() && !self.names.contains(&name) {
                self.names.push(name);
            }
        }
    }
}

fn name_by_pattern(line: &str) -> Option<(NameFormat, &str)> {
    let formats = [
        (NameFormat::Full, &phrases::FULL_NAME),
        (NameFormat::Marked, &phrases::MARKED_NAME),
        (NameFormat::Heading, &phrases::HEADING_NAME),
    ];
    formats.into_iter().find_map(|(format, patterns)| Some((format, patterns.capture(line)?)))
}

/// The name on a line such as `FAILED a.py::test_b`. A test could log `FAILED to connect` too, so
/// these lines count only when the name has the shape that the runner gives it.
fn qualified_name(line: &str) -> Option<&str> {
    let pytest = || {
        let rest = line.strip_prefix("FAILED ")?;
        let before_message = rest.split_once(" - ").map_or(rest, |(name, _)| name);
        [before_message, rest].into_iter().find(|name| name.contains("::"))
    };
    let vitest_or_uvu = || {
        let name = line.strip_prefix("FAIL  ")?;
        (name.contains(" > ") || name.strip_suffix('"')?.contains('"')).then_some(name)
    };
    let gradle = || line.strip_suffix(" FAILED").filter(|name| name.contains(" > "));
    let unittest = || {
        let name = line.strip_prefix("FAIL: ").or_else(|| line.strip_prefix("ERROR: "))?;
        phrases::UNITTEST_NAME.is_match(name).then_some(name)
    };
    pytest()
        .or_else(vitest_or_uvu)
        .or_else(gradle)
        .or_else(unittest)
        .or_else(|| phrases::MAVEN_NAME.capture(line))
        .or_else(|| phrases::MINITEST_NAME.capture(line))
        .or_else(|| phrases::TEST_UNIT_NAME.capture(line))
}

/// Whether the line may name a failing test by a symbol or its layout, without a word like `fail`.
pub fn has_failure_marker(line: &str) -> bool {
    match line.as_bytes().first() {
        Some(b'0'..=b'9') => without_number(line).starts_with(") "),
        Some(0x80..) => line.starts_with(['●', '✖', '✕', '×', '✗', '✘']),
        _ => line.ends_with(':') || phrases::NAME_PREFIX.is_match(line),
    }
}

fn without_number(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_digit())
}

/// Drops what may differ between two runs of the same test, so that their names compare equal.
fn without_duration_or_line(name: &str) -> &str {
    let name = name.trim_end_matches([' ', '─']);
    let is_unstable = |suffix: &str| {
        let unit = suffix.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_duration = unit.len() < suffix.len()
            && matches!(unit.trim_matches([' ', ')', ']']), "s" | "ms" | "µs" | "sec");
        let line_number = suffix.strip_prefix("line ").and_then(|rest| rest.strip_suffix(')'));
        is_duration || line_number.is_some_and(|n| n.starts_with(|c: char| c.is_ascii_digit()))
    };
    for opener in [" (", " [", " # time=", " in ", " "] {
        if let Some((name, suffix)) = name.rsplit_once(opener)
            && is_unstable(suffix)
        {
            return name;
        }
    }
    name
}
