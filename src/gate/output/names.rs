//! Collects the names of failing tests in one stream.

use super::phrases;
use crate::text::{cut_chars, one_line};

pub const MAX_NAMES: usize = 200;
const MAX_NAME_CHARS: usize = 300;

/// Runners often name a failure twice, in different forms. Only the best form found is kept.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Form {
    #[default]
    Heading,
    Numbered,
    Marked,
    Full,
}

#[derive(Default)]
pub struct Names {
    pub form: Form,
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
        // Node's recap leaves out the suites that it marked on the way.
        if line == "✖ failing tests:" {
            self.names.clear();
        } else if let Some(rest) = line.strip_prefix("not ok ") {
            // A failure that follows a deeper one is only the suite around it.
            let is_suite = std::mem::replace(&mut self.tap_indent, indent) > indent;
            // Tape gives its stock assertion message, which any test could share.
            if !is_suite && !without_number(rest).starts_with(" should be ") {
                self.add(Form::Full, without_number(rest).trim_start_matches([' ', '-']));
            }
        } else if let Some(name) = qualified_name(line) {
            self.add(Form::Full, name);
        } else if let Some(name) = without_number(line).strip_prefix(") ") {
            self.add_numbered(line, name);
        } else {
            let Some((form, name)) = name_by_pattern(line) else { return false };
            // nextest indents the output of the Cargo harness that it runs.
            if indent == 0 || !line.starts_with("test ") {
                self.add(form, name);
            }
        }
        true
    }

    /// Mocha, Jasmine, PHPUnit and ExUnit. A list that starts again is a recap, or is about
    /// pending tests.
    fn add_numbered(&mut self, line: &str, name: &str) {
        let number = line.split(')').next().and_then(|digits| digits.parse::<u32>().ok());
        let is_next = number.is_some() && number == self.listed.checked_add(1);
        self.listed = if is_next { self.listed + 1 } else { u32::MAX };
        if is_next && !phrases::NUMBERED_HEADING.is_match(name) {
            self.add(Form::Numbered, name);
        }
    }

    fn add(&mut self, form: Form, name: &str) {
        if form > self.form {
            self.form = form;
            self.names.clear();
        }
        if form == self.form && self.names.len() < MAX_NAMES {
            let name = cut_chars(&one_line(stable(name)), MAX_NAME_CHARS);
            if !name.is_empty() && !self.names.contains(&name) {
                self.names.push(name);
            }
        }
    }
}

fn name_by_pattern(line: &str) -> Option<(Form, &str)> {
    let forms = [
        (Form::Full, &phrases::FULL_NAME),
        (Form::Marked, &phrases::MARKED_NAME),
        (Form::Heading, &phrases::HEADING_NAME),
    ];
    forms.into_iter().find_map(|(form, patterns)| Some((form, patterns.capture(line)?)))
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

/// Whether a line with no alarming word in it may still name a failure.
pub fn may_be_marked(line: &str) -> bool {
    match line.as_bytes().first() {
        Some(b'0'..=b'9') => without_number(line).starts_with(") "),
        Some(0x80..) => line.starts_with(['●', '✖', '✕', '×', '✗', '✘']),
        _ => line.ends_with(':') || phrases::NAME_PREFIX.is_match(line),
    }
}

fn without_number(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_digit())
}

/// The name without the duration or line number after it.
fn stable(name: &str) -> &str {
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
