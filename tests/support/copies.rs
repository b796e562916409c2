//! A host that can run checks on copies, and whose runners report each test.

use super::{Host, each, reading};
use serde_json::{Value, json};

/// A run of the tests in `t.py`, such as `"a !b"`, in which `!` marks a failure.
pub fn run_of(tests: &str) -> Value {
    let failed = tests.split_whitespace().filter_map(|test| test.strip_prefix('!'));
    let failures: Vec<_> =
        failed.map(|name| json!({"file": "t.py", "name": name, "error": "no"})).collect();
    let mut run = reading(i32::from(!failures.is_empty()), "");
    // The id is the list itself, so `missingTests` needs no memory.
    let ran = tests.split_whitespace().count();
    run["report"] = json!({"id": tests.replace('!', ""), "ran": ran, "failures": failures});
    run
}

/// A linter's run with these findings, such as `"unused shadowed"`.
pub fn findings_of(findings: &str) -> Value {
    let count = findings.split_whitespace().count();
    let found = json!({"id": findings, "count": count, "are_located": true, "is_cut_short": false});
    with(reading(1, "t.py:1: complaint"), json!({"findings": found}))
}

/// `base` with the fields laid over it, also within its mappings.
pub fn with(mut base: Value, fields: Value) -> Value {
    let Some(keys) = fields.as_object().filter(|_| base.is_object()) else { return fields };
    for (key, value) in keys {
        base[key] = with(base[key].take(), value.clone());
    }
    base
}

impl Host {
    pub fn offer_copies(&mut self) {
        self.offers.push("scratchTree".to_owned());
        self.set_fact("edits", json!({}));
        self.on_fact("missingTests", |ids| {
            let names = |end: &str| ids[end].as_str().unwrap().split_whitespace();
            let missing = names("before").filter(|name| !names("after").any(|it| it == *name));
            Ok(missing.map(|name| json!({"file": "t.py", "name": name})).collect())
        });
    }

    /// The run of checks that is due: its purpose, and its commands.
    #[track_caller]
    pub fn run_due(&self) -> String {
        let work = &self.effect()["work"];
        let commands = each(&work["checks"], "command").join(", ");
        format!("{}: {commands}", work["purpose"].as_str().unwrap())
    }

    /// Expects runs for just these purposes, in order, and gives the last decision.
    #[track_caller]
    pub fn run_through(&mut self, runs: &[(&str, Value)]) -> Value {
        let mut decision = Value::Null;
        for (purpose, readings) in runs {
            assert_eq!(self.effect()["work"]["purpose"], *purpose);
            decision = self.perform(if readings.is_array() {
                readings.clone()
            } else {
                json!([readings])
            });
        }
        let is_run = |effect: &Value| effect["work"]["type"] == "run_checks";
        assert!(!self.effects().iter().any(is_run), "one more run: {}", self.run_due());
        decision
    }
}
