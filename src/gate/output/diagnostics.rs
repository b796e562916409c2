//! Classifies lines that say what went wrong, other than summaries and names of failing tests.

use super::phrases;

#[derive(Clone, Copy, PartialEq)]
pub enum Diagnostic {
    /// A launcher, such as make or npx, could not find the program that it was asked to start.
    ToolMissing,
    /// A package manager or build tool has no such script or target.
    ScriptMissing,
    /// Make ran no recipe for a target.
    MakeIdle,
    NoTests,
    /// A summary counts failed test files. A file that cannot load fails without any failed test.
    SuitesFailed,
    /// A compiler or build tool gave up.
    BuildFailed,
    /// An error that belongs to no single test, such as a compile error or a crash.
    Fatal,
    /// Any other error message. A passing test may well have logged it.
    Error,
}

/// Each pattern for a diagnostic or a test's name has one of these, and most lines have none.
const FAILURE_KEYWORDS: [&str; 18] = [
    "fail",
    "error",
    "not ",
    "no ",
    "n't ",
    "missing",
    "panic",
    "exception",
    "assert",
    "fatal",
    "denied",
    "bail out",
    "nothing",
    "threshold",
    "notests",
    "are skipped",
    "hook",
    "up to date",
];

/// Whether the line is worth trying those patterns on.
pub fn has_failure_keyword(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    FAILURE_KEYWORDS.iter().any(|keyword| line.contains(keyword))
}

pub fn read(line: &str) -> Option<Diagnostic> {
    if phrases::TOOL_MISSING.is_match(line) || lacks_python_module(line) {
        Some(Diagnostic::ToolMissing)
    } else if phrases::SCRIPT_MISSING.is_match(line) && !line.contains("needed by") {
        Some(Diagnostic::ScriptMissing)
    } else if phrases::MAKE_IDLE.is_match(line) {
        Some(Diagnostic::MakeIdle)
    } else if phrases::SUITES_FAILED.is_match(line) {
        Some(Diagnostic::SuitesFailed)
    } else if phrases::NO_TESTS.is_match(phrases::LABEL.capture(line).unwrap_or(line)) {
        Some(Diagnostic::NoTests)
    } else if phrases::BUILD_FAILED.is_match(line) {
        Some(Diagnostic::BuildFailed)
    } else if phrases::FATAL.is_match(line) {
        Some(Diagnostic::Fatal)
    } else if phrases::ERROR.is_match(line) && !phrases::PACKAGE_MANAGER_NOISE.is_match(line) {
        Some(Diagnostic::Error)
    } else {
        None
    }
}

/// Whether `python -m` could not find its module. A failed `import` gives the same message, but
/// with the module's name in quotes.
fn lacks_python_module(line: &str) -> bool {
    phrases::PYTHON_MODULE_MISSING.capture(line).is_some_and(|module| !module.starts_with('\''))
}

/// Whether the line points into a file, as `src/cart.rs:14` and `cart.ts(1,14)` do.
pub fn has_location(line: &str) -> bool {
    line.bytes().enumerate().filter(|&(_, byte)| byte == b'.').any(|(dot, _)| {
        let after_dot = &line[dot + 1..];
        let extension = after_dot.bytes().take_while(u8::is_ascii_lowercase).count();
        let rest = &after_dot[extension..];
        // Ruling out pytest's `a.py::test_b` here keeps its passing lines away from the regex.
        (1..=5).contains(&extension)
            && !rest.starts_with("::")
            && phrases::LINE_NUMBER.is_match(rest)
    })
}
