//! What test runners, compilers and package managers print, as patterns for one line each.
//!
//! Every regex of the output reader is here, so that one test can compile them all. Prefer
//! `starts_with` and `ends_with` to `contains`, which searches the whole line.

use super::pattern::{PatternSet, contains, ends_with, starts_with};
use std::sync::LazyLock;

/// Declares a static `PatternSet` for each list, and `compile_patterns` over all of them.
macro_rules! pattern_sets {
    ($($(#[$doc:meta])* $name:ident = $patterns:expr;)*) => {
        $(
            $(#[$doc])*
            pub static $name: LazyLock<PatternSet> = LazyLock::new(|| PatternSet($patterns.into()));
        )*

        /// For tests: compiles every regex and counts them. Panics if one is invalid.
        pub fn compile_patterns() -> usize {
            [$(&$name),*].iter().map(|set| set.compile()).sum()
        }
    };
}

pattern_sets! {
    // Diagnostics. `Diagnostic` says what each kind means.

    TOOL_MISSING = [
        starts_with("make").and(r": .* Error 12[67]$"),
        starts_with("error: no such command: "),
        starts_with("error: no such subcommand: "),
        starts_with("error: '").and(r"(?i)^error: '.*' is not installed for "),
        starts_with("error: failed to spawn: "),
        starts_with("npm ").and(r"(?i)^npm .* could not determine executable to run$"),
        starts_with("npm ").and(r"(?i)^npm .* npx canceled due to missing packages"),
        starts_with("ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL").and(r"(?i)command .* not found$"),
        starts_with("command not found: "),
        starts_with("go: no such tool "),
        starts_with("'").and(r"(?i)^'.*' is not recognized as an internal or external command"),
    ];

    /// Captures the module that Python could not find.
    PYTHON_MODULE_MISSING = [
        contains(": no module named ").and(r"(?i:python).*?: No module named "),
    ];

    SCRIPT_MISSING = [
        contains("missing script: "),
        starts_with("error command \"").and(r#"(?i)^error command ".*" not found"#),
        starts_with("error: script not found "),
        starts_with("usage error: couldn't find a script named "),
        starts_with("make").and(r"(?i): (.* )?no rule to make target "),
        starts_with("task not found: "),
        starts_with("note: a package.json script ").and(r"(?i)script .* was not found$"),
    ];

    MAKE_IDLE = [
        starts_with("make").and(r"(?i): nothing to be done for "),
        starts_with("make").and(r"(?i): .* is up to date\.$"),
    ];

    SUITES_FAILED = [
        starts_with("Test Suites: ").and(r"^Test Suites: \d.* (?i:failed)"), // Jest
        starts_with("Test Files ").and(r"^Test Files .*\d (?i:failed)"),     // Vitest
    ];

    /// A log level or a decoration. Captures the message that follows.
    LABEL = [
        starts_with("error: "),
        starts_with("warning: "),
        starts_with("result: "),
        starts_with("[").and(r"^\[.*?\] "),
        starts_with("> "),
        starts_with("=").and(r"^=.*?= "),
        starts_with("✘ "),
        starts_with("⚠ "),
    ];

    /// Matched after any `LABEL`.
    NO_TESTS = [
        starts_with("no test").and(r"(?i) (found|to run|ran|executed|collected|match|available)"),
        starts_with("no test").and(r"(?i) run\.?$"),
        starts_with("no test specified"),
        starts_with("no spec").and(r"(?i) found"),
        starts_with("no examples found"),
        starts_with("no matching test"),
        starts_with("there are no tests"),
        starts_with("could").and(r"(?i) find any (files to )?test"),
        starts_with("tests are skipped.").and(r"(?i)^tests are skipped\.$"),
        starts_with("NOTESTS").and(r"^NOTESTS$"),
    ];

    BUILD_FAILED = [
        starts_with("error: could not compile "),
        starts_with("build failed").and(r"^BUILD FAILED|^Build FAILED\.$"),
        starts_with("[ERROR] [Help 1] ").and(r"^\[ERROR\]"), // Maven
        starts_with("make").and(r": .* Error \d{1,3}$"),
        ends_with(": some tests failed.").and(r"^\d\d:\d\d \+"), // Dart
    ];

    FATAL = [
        starts_with("error[E").and(r"^(?i:error)\[E\d"),
        contains("error TS").and(r"(?i:error) TS\d"),
        contains("error CS").and(r"(?i:error) CS\d"),
        contains("compilation error").and(r"COMPILATION ERROR"),
        contains("error collecting ").and(r"ERROR (?i:collecting) "),
        contains(" (unittest.loader._FailedTest").and(r"^ERROR: .* \(unittest"),
        starts_with("● test suite").and(r"(?i)^● test suite failed to run$"),
        starts_with("⎯").and(r"(?i) failed suites \d| unhandled error"),
        starts_with("# unhandled error"),
        contains(" hook for \""),
        ends_with(" failed]").and(r"^FAIL.* \[.* (?i:failed)\]$"),
        starts_with("panic: "),
        starts_with("bail out!"),
        ends_with("'test failed'").and(r"(?i)^(error: )?'test failed'$"),
        starts_with("process didn't exit successfully: ").and(r"(?i)signal"),
        contains("threshold").and(r"(?i)coverage.*threshold"),
        starts_with("FAIL required test coverage").and(r"^FAIL"),
    ];

    ERROR = [
        starts_with("error "),
        starts_with("[ERROR] ").and(r"^\[ERROR\]"),
        starts_with("assertion"),
        starts_with("fatal"),
        starts_with("E   ").and(r"^E   .*(?i:assert)"), // pytest
        ends_with(": not found"),
        ends_with(": command not found"),
        ends_with(": no such file or directory"),
        ends_with(": permission denied"),
        contains("error:"),
        contains("error ["),
        contains("exception: "),
        contains("panicked at "),
        contains("  error  ").and(r"(?i)^\d.*:\d.*  error  "), // ESLint
    ];

    /// What a package manager adds after any script that exits with an error.
    PACKAGE_MANAGER_NOISE = [
        starts_with("npm err"),
        starts_with("error command failed"),
        contains(" exited with code ").and(r"(?i)^error: .* exited with code \d"),
        starts_with("> "),
    ];

    // Excerpts.

    /// What follows a file's name when a line points into the file.
    LINE_NUMBER = [
        starts_with(":").and(r"^:\d"),
        starts_with("(").and(r"^\(\d.*,\d"),
        starts_with("\", line ").and(r#"(?i)^", line \d"#),
        starts_with(" line ").and(r"(?i)^ line \d"),
    ];

    /// A stack frame in a runtime or a dependency, which rarely explains anything.
    LIBRARY_FRAME = [
        contains("node:").and(r"(?i)node:.*:\d"),
        contains("node_modules/").and(r"(?i)node_modules/.*:\d"),
        contains("site-packages/").and(r"(?i)site-packages/.*\d"),
        starts_with("<frozen "),
        starts_with("at org."),
    ];

    /// Printed by make or a package manager, and not by the command that it started.
    LAUNCHER_OUTPUT = [starts_with("make").and(r": "), starts_with("> ")];

    // Summaries.

    /// Lines that runners print between the parts of one summary.
    WITHIN_SUMMARY = [
        starts_with("# suites ").and(r"(?i)^# suites \d"),
        starts_with("ℹ suites ").and(r"(?i)^ℹ suites \d"),
        ends_with(" expect() calls").and(r"^\d"),
        contains(" › ").and(r":\d.* › "),
        starts_with("[").and(r"(?i)\d tests (started|aborted) .*\]$"),
    ];

    /// Headings, progress, repeats and lists of test numbers that are worded like a summary.
    NOT_SUMMARY = [
        starts_with("⎯"),
        contains("#").and(r"^\d.*/\d.* Test .*#\d"),
        ends_with(" (Failed)").and(r"^\d.* - .* \(Failed\)$"),
        starts_with("Failed test").and(r"^(Failed|FAILED) .*:  \d"),
        ends_with(" test(s).").and(r"^Found \d"),
        contains(" FAILED TEST").and(r"^\d.* FAILED TEST"),
    ];

    /// Summaries of a failed run that are too specific to be something that a passing test logged.
    FAILED_SUMMARY = [
        starts_with("test result: FAILED").and(r"^(?i:test result): FAILED"), // Cargo
        starts_with("Tests: ").and(r"^Tests: (?i:.* failed, .* total)$"),     // Jest
        starts_with("Failed! ").and(r"^(Failed|FAILED)!"),                    // .NET
    ];

    // Runners that print no summary.

    TAP_SKIP = [contains("# skip"), contains("# todo")];

    GO_PACKAGE_WITHOUT_TESTS = [
        ends_with("[no test files]").and(r"^\?.*\t"),
        contains("[no tests to run]").and(r"(?i)^ok.*\t.*\[no tests to run\]"),
        contains("\t\tcoverage: ").and(r"(?i)^\t.*\t\tcoverage: "),
    ];

    /// Captures what follows the name of Gradle's test task, such as ` NO-SOURCE`.
    GRADLE_TEST_TASK = [starts_with("> Task ").and(r"^> Task .*?:(?i:test)")];

    // Failing tests. Each pattern captures the name: by its group, or as the rest of the line.

    FULL_NAME = [
        ends_with(" ... FAILED").and(r"^(?i:test) (.*) \.\.\. FAILED$"),     // Cargo
        ends_with(" --- FAILED").and(r"^(.*) --- FAILED$"),                  // Cargo, quiet
        starts_with("FAIL [").and(r"^FAIL \[.*?s\] \(.*?/.*?\) "),           // nextest
        starts_with("FAIL [").and(r"^FAIL \[.*?s\] "),                       // older nextest
        starts_with("--- FAIL: ").and(r"^--- FAIL: "),                       // Go
        starts_with("(fail) "),                                              // Bun
        contains(" ... FAILED (").and(r"^(.*?) \.\.\. FAILED \(\d.*s\)$"),   // Deno
        starts_with("● "),                                                   // Jest
        starts_with("rspec ./").and(r" # "),                                 // RSpec
        starts_with("[  FAILED  ] ").and(r"^\[  FAILED  \] "),               // GoogleTest
        ends_with(" (Failed)").and(r"^\d.*? - (.*) \((?:Failed|FAILED)\)$"), // CTest
        ends_with("s]").and(r"^(?:Failed|FAILED) (.*?) \["),                 // .NET
        starts_with("Test Case '").and(r"^Test Case '(.*?)' (?i:failed) "),  // XCTest
        starts_with("✘ Test ").and(r"^✘ Test (.*?) failed after "),          // Swift Testing
        starts_with("#   Failed test '").and(r"^#   Failed test '(.*)'$"),   // Perl
    ];

    MARKED_NAME = [
        starts_with("✘ [fail]: "), // AVA
        starts_with("✖ "),         // Node
        starts_with("✕ "),
        starts_with("× "),
        starts_with("✗ "),
    ];

    HEADING_NAME = [
        ends_with(" stdout ----").and(r"(?i)^---- (.*) stdout ----$"), // Cargo
        starts_with("___").and(r"^___.*? (.*?) ___"),                  // pytest
    ];

    /// `test_total (tests.CartTest)`, after `FAIL: ` or `ERROR: `.
    UNITTEST_NAME = [contains(" (").and(r"^[^ ]* \([^ ]*\.[^ ]*\)( |$)")];

    MAVEN_NAME = [ends_with("!").and(r"^\[ERROR\] ([^ ]*) .*Time elapsed: .*<<< .*!$")];

    MINITEST_NAME = [
        ends_with("]:").and(r"^([^\[]*#test_.*?) \[.*:\d.*\]:$"), // a failure
        contains("#test_").and(r"^([^ ]*):$"),                 // an error
    ];

    TEST_UNIT_NAME = [starts_with("Failure: test").and(r"^(?:Failure|FAILURE): (.*\(.*\))$")];

    /// Lines that look like a failing test's but name none.
    NOT_NAME = [
        starts_with("● Console").and(r"^● Console$"),
        starts_with("● Validation ").and(r"^● Validation "),
        starts_with("● Deprecation ").and(r"^● Deprecation "),
        contains("# todo").and(r"(?i)^not ok "),
        ends_with("___").and(r" ERROR .*___$"),
    ];

    /// The heading of an entry in a numbered list whose test is named on a later line.
    NUMBERED_HEADING = [ends_with(":").and(r"^(Failure|FAILURE|Error|ERROR|Skipped|SKIPPED):$")];

    /// How the lines above start when they have no word such as `fail` or `error` in them.
    NAME_PREFIX = [starts_with("rspec ./"), starts_with("---- "), starts_with("___")];
}
