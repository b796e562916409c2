//! Follows runners that report test by test or package by package and print no summary: Go, bare
//! TAP and Gradle.

use super::phrases;
use super::summary::{Count, Summary};
use super::tally::Totals;

#[derive(Default)]
pub struct Results {
    go: Summary,
    /// With `-v`, Go lists every test, so they can be counted.
    go_is_verbose: bool,
    go_package_has_failed_test: bool,
    tap: Summary,
    /// Until a plan such as `1..4` is seen, a line starting with `ok` is not known to be TAP.
    tap_has_plan: bool,
    /// Go's result line for the latest package that failed, or else for the latest package.
    last_package: String,
    /// Some tests ran, but the runner did not say how many.
    pub ran_uncounted: bool,
    /// A package or task had no tests.
    pub found_empty: bool,
}

impl Results {
    /// Whether the line was one of these runners' and reported no failure.
    pub fn read(&mut self, line: &str) -> bool {
        match line.as_bytes().first() {
            Some(b'o' | b'n' | b'1') => self.read_tap(line) || self.read_go_package(line),
            Some(b'F' | b'?' | b'\t') => self.read_go_package(line),
            Some(b'-' | b'=' | b' ') => self.read_go_test(line.trim_ascii_start()),
            Some(b'>') => self.read_gradle_task(line),
            _ => false,
        }
    }

    fn read_tap(&mut self, line: &str) -> bool {
        let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
        if line.strip_prefix("1..").is_some_and(starts_with_digit) {
            self.tap_has_plan = true;
            self.found_empty |= line.starts_with("1..0");
            return true;
        }
        let is_result = match line.strip_prefix("ok ") {
            Some(rest) => starts_with_digit(rest) || rest.starts_with("- "),
            None => line == "ok" || line == "not ok" || line.starts_with("not ok "),
        };
        if !is_result {
            return false;
        }
        let count = if line.contains('#') && phrases::TAP_SKIP.is_match(line) {
            Count::Skipped
        } else if line.starts_with("ok") {
            Count::Passed
        } else {
            Count::Failed
        };
        self.tap.add(count, 1);
        count != Count::Failed
    }

    fn read_go_test(&mut self, line: &str) -> bool {
        match line.get(..9) {
            Some("=== RUN  ") => self.go_is_verbose = true,
            Some("--- PASS:") => self.go.add(Count::Passed, 1),
            Some("--- SKIP:") => self.go.add(Count::Skipped, 1),
            Some("--- FAIL:") => {
                self.go.add(Count::Failed, 1);
                self.go_package_has_failed_test = true;
                return false;
            }
            _ => return false,
        }
        true
    }

    fn read_go_package(&mut self, line: &str) -> bool {
        let failed = line.starts_with("FAIL\t");
        if failed {
            if !std::mem::take(&mut self.go_package_has_failed_test) {
                self.go.add(Count::Errors, 1);
            }
        } else if phrases::GO_PACKAGE_WITHOUT_TESTS.is_match(line) {
            self.found_empty = true;
            return true;
        } else if line.starts_with("ok  \t") {
            self.ran_uncounted |= !self.go_is_verbose;
        } else {
            return false;
        }
        if failed || !self.last_package.starts_with("FAIL") {
            line.clone_into(&mut self.last_package);
        }
        !failed
    }

    fn read_gradle_task(&mut self, line: &str) -> bool {
        match phrases::GRADLE_TEST_TASK.capture(line) {
            Some(" NO-SOURCE" | " SKIPPED") => self.found_empty = true,
            Some("" | " UP-TO-DATE" | " FROM-CACHE") => self.ran_uncounted = true,
            _ => return false,
        }
        true
    }

    /// Empty unless a package's result line, such as `ok  shop 0.1s`, showed that Go ran.
    pub fn go_totals(&self) -> Totals {
        let mut totals = Totals::of(self.go, &self.last_package);
        totals.ran = totals.ran.filter(|_| self.go_is_verbose);
        if self.last_package.is_empty() { Totals::default() } else { totals }
    }

    pub fn tap_totals(&self) -> Totals {
        let [passed, failed, skipped] = [Count::Passed, Count::Failed, Count::Skipped]
            .map(|count| self.tap.get(count).unwrap_or(0));
        let text = format!("{passed} passed, {failed} failed, {skipped} skipped");
        if self.tap_has_plan { Totals::of(self.tap, &text) } else { Totals::default() }
    }
}
