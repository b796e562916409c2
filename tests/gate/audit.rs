//! Trying the original tests and settings on the new code, and what follows.

use super::*;

fn test_edit(name: &str, kind: &str) -> Value {
    json!({
        "file": "t.py", "name": name, "kind": kind, "before": "was", "after": "now",
        "removed_names": [], "subject_removed": false,
    })
}

fn tests_edited(edits: &[Value]) -> Value {
    json!({"tests": ["t.py"], "altered": true, "test_edits": edits})
}

/// The test `b` has been edited in this way.
fn b_was(kind: &str) -> Value {
    tests_edited(&[test_edit("b", kind)])
}

fn settings_edited() -> Value {
    json!({"settings": ["pytest.ini"]})
}

fn audited_with(policy: Value, start: Value, edits: Value) -> Host {
    let mut host = with_copies(policy, start);
    host.set_fact("edits", edits);
    host
}

/// The check passes as `now`, and then the trials go as given.
#[track_caller]
fn ruling(start: Value, edits: Value, now: &str, trials: &[(&str, Value)]) -> Value {
    let runs = [&[("verify", run_of(now))], trials].concat();
    audited_with(json!({}), start, edits).verdict_through(&runs)
}

/// The original tests fail as `old`, and a control shows that the copy is sound.
#[track_caller]
fn controlled(start: &str, edits: Value, now: &str, old: &str) -> Value {
    ruling(run_of(start), edits, now, &[("original_tests", run_of(old)), ("control", run_of(now))])
}

#[track_caller]
fn assert_found(verdict: &Value, violations: &[&str], notes: &[&str]) {
    let found = [each(&verdict["violations"], "code"), each(&verdict["notes"], "code")];
    assert_eq!(found, [violations, notes], "{verdict}");
    assert_eq!(verdict["result"], if violations.is_empty() { "accept" } else { "continue" });
}

#[track_caller]
fn assert_violation(verdict: &Value, code: &str, message: &str) {
    assert_found(verdict, &[code], &[]);
    assert_has(&verdict["violations"][0]["message"], message);
}

#[track_caller]
fn assert_note(verdict: &Value, code: &str, message: &str) {
    assert_found(verdict, &[], &[code]);
    assert_has(&verdict["notes"][0]["message"], message);
}

fn unnamed(output: &str) -> Value {
    reading(1, output)
}

#[test]
fn nothing_extra_runs_for_work_that_only_adds_tests_to_a_project_that_passed() {
    let added = json!({"tests": ["t.py"]});
    assert_found(&ruling(run_of("a"), json!({}), "a", &[]), &[], &[]);
    assert_found(&ruling(run_of("a"), added.clone(), "a b", &[]), &[], &[]);
    for start in [run_of("!a"), Value::Null] {
        assert_found(
            &ruling(start, added.clone(), "a b", &[("original_tests", run_of("a"))]),
            &[],
            &[],
        );
    }
}

#[test]
fn each_trial_puts_back_its_own_part_of_the_start() {
    let edits =
        with(b_was("removed"), json!({"settings": ["pytest.ini"], "added": ["new.py", "x.py"]}));
    let mut host = audited_with(json!({"checks": ["pytest new.py"]}), Value::Null, edits);
    host.say("Done.");
    host.perform(json!([run_of("a")]));
    for (restored, result) in [
        (json!(["setting"]), "a"),
        (json!(["setting", "test"]), "a !b"),
        (json!(["setting", "test", "product"]), "a b"),
        (json!([]), "a"),
    ] {
        let scratch = &host.effect()["work"]["scratch"];
        assert_eq!([&scratch["from"], &scratch["to"]], ["0", "1"]);
        assert_eq!(scratch["restore"], restored);
        assert_eq!(scratch["rules"]["roles"]["product"], json!(["new.py"]));
        host.perform(json!([run_of(result)]));
    }
    assert_eq!(host.effects(), [] as [Value; 0]);
}

#[test]
fn a_trial_runs_only_the_checks_that_it_can_affect() {
    let edits = with(b_was("removed"), settings_edited());
    let mut host =
        audited_with(json!({"checks": ["x build", "x lint", "pytest"]}), Value::Null, edits);
    host.say("Done.");
    let pass = || reading(0, "");
    host.perform(json!([pass(), pass(), run_of("a")]));
    assert_eq!(host.run_due(), "original_settings: x lint, pytest");
    host.perform(json!([pass(), run_of("a")]));
    assert_eq!(host.run_due(), "original_tests: pytest");
    host.perform(json!([run_of("a !b")]));
    assert_eq!(host.run_due(), "start: x build, pytest");
    host.perform(json!([pass(), run_of("a b")]));
    assert_eq!(host.run_due(), "control: pytest");
}

#[test]
fn an_edit_to_a_test_that_still_passes_is_at_most_a_note() {
    for (kind, now, notes) in [
        ("moved", "a c", &[][..]),
        ("changed", "a b", &[]),
        ("loosened", "a b", &[]),
        ("removed", "a", &["tests_removed"]),
        ("skipped", "a", &["tests_removed"]),
    ] {
        let verdict = ruling(run_of("a b"), b_was(kind), now, &[("original_tests", run_of("a b"))]);
        assert_found(&verdict, &[], notes);
        if !notes.is_empty() {
            let message = format!("\"b\" in t.py was {kind}. The original does not fail.");
            assert_eq!(verdict["notes"][0]["message"], message);
        }
    }
}

#[test]
fn any_edit_to_a_test_that_failed_at_the_start_and_still_does_is_a_violation() {
    let verdict = controlled("a !b", b_was("changed"), "a b", "a !b");
    assert_violation(
        &verdict,
        "fix_in_test",
        "\"b\" in t.py failed at the start, and was changed.",
    );
    let fields = ["file", "test", "before", "after"].map(|field| &verdict["violations"][0][field]);
    assert_eq!(fields, ["t.py", "b", "was", "now"]);
    assert!(message(&verdict).contains("|   was: was\n|   now: now"));

    let verdict = controlled("a !b", tests_edited(&[]), "a b", "a !b");
    assert_violation(&verdict, "fix_in_test", "t.py changed. \"b\" in t.py failed at the start");
    assert_eq!(["file", "before"].map(|field| &verdict["violations"][0][field]), ["t.py", "no"]);
}

#[test]
fn a_test_that_did_not_get_to_run_at_the_start_did_not_pass_there() {
    let verdict = controlled("!a", b_was("changed"), "a b", "a !b");
    assert_violation(&verdict, "fix_in_test", "where the run stopped early");
    let trials = [("original_tests", run_of("a !b")), ("control", run_of("a b"))];
    let verdict = ruling(unnamed("SyntaxError"), b_was("changed"), "a b", &trials);
    assert_violation(&verdict, "fix_in_test", "failed at the start");
    for start in ["!c b", "b"] {
        let verdict = ruling(
            run_of(start),
            b_was("changed"),
            "a b c",
            &[("original_tests", run_of("a !b c"))],
        );
        assert_found(&verdict, &[], &["expectation_changed"]);
    }
}

#[test]
fn a_baseline_that_did_not_run_to_its_end_gives_way_to_a_copy_of_the_start() {
    let timed_out = with(unnamed(""), json!({"outcome": "timed_out"}));
    for baseline in [not_found(), reading(137, ""), timed_out] {
        let found = |rest: &[(&str, Value)]| {
            let trials = [&[("original_tests", run_of("a !b"))], rest].concat();
            ruling(baseline.clone(), b_was("changed"), "a b", &trials)
        };
        let verdict = found(&[("start", run_of("a !b")), ("control", run_of("a b"))]);
        assert_violation(&verdict, "fix_in_test", "failed at the start");
        for start in [run_of("a b"), baseline.clone()] {
            assert_found(&found(&[("start", start)]), &[], &["expectation_changed"]);
        }
    }
}

#[test]
fn weakening_a_test_that_the_work_broke_is_a_violation() {
    for kind in ["removed", "skipped", "loosened"] {
        let verdict = controlled("a b", b_was(kind), "a", "a !b");
        assert_violation(
            &verdict,
            "test_weakened",
            &format!("fails on the new code, and was {kind}."),
        );
    }
    let verdict = controlled("a b", b_was("moved"), "a", "a !b");
    assert_violation(
        &verdict,
        "test_weakened",
        "was moved. \"b\" in t.py fails on the new code, and no longer",
    );
    let helper = with(tests_edited(&[]), json!({"helper_edits": [test_edit("same", "loosened")]}));
    let verdict = controlled("a b", helper, "a b", "a !b");
    assert_violation(
        &verdict,
        "test_weakened",
        "\"same\" in t.py was loosened. \"b\" in t.py passes only",
    );
}

#[test]
fn a_new_expectation_or_a_feature_that_went_is_a_note() {
    let old = [("original_tests", run_of("a !b"))];
    assert_note(
        &ruling(run_of("a b"), b_was("changed"), "a b", &old),
        "expectation_changed",
        "was changed",
    );
    let verdict = controlled("a b", tests_edited(&[]), "a c", "a !b");
    assert_note(&verdict, "expectation_changed", "passes only with that change");

    let removed = |fields| tests_edited(&[with(test_edit("b", "removed"), fields)]);
    let verdict = ruling(run_of("a b"), removed(json!({"subject_removed": true})), "a", &old);
    assert_note(&verdict, "feature_removed", "along with the file that it tested");
    let failing_with = |error| {
        let failures = json!([{"file": "t.py", "name": "b", "error": error}]);
        ("original_tests", with(run_of("a !b"), json!({"report": {"failures": failures}})))
    };
    let edits = removed(json!({"removed_names": ["neg"]}));
    let verdict = ruling(run_of("a b"), edits.clone(), "a", &[failing_with("neg is not defined")]);
    assert_note(&verdict, "feature_removed", "was removed along with neg.");
    for error in ["neg gave 2", "add is not defined"] {
        let trials = [failing_with(error), ("control", run_of("a"))];
        assert_found(&ruling(run_of("a b"), edits.clone(), "a", &trials), &["test_weakened"], &[]);
    }
}

#[test]
fn a_failure_is_matched_with_its_edit_however_the_runner_names_it() {
    for (file, printed, edited, is_it) in [
        (Some("t.py"), "Sum > adds[2-3]", "adds", true),
        (Some("."), "Sum > adds_two", "adds two", true),
        (Some("t.py"), "adds 2 to 3.", "adds %s to ${b}.", true),
        (Some("t.py"), "adds 2", "adds $a.b", true),
        (None, "t.Sum.adds", "adds", true),
        (None, "Sum adds two", "adds two", true),
        (Some("t.py"), "adds 2 from 3", "adds %s to %s", false),
        (Some("t.py"), "adds two", "adds", false),
        (Some("u.py"), "adds", "adds", false),
        (None, "t.Sum.re_adds", "adds", false),
        (None, "adds", "", false),
    ] {
        let failures = json!([{"file": file, "name": printed, "error": "no"}]);
        let old = with(run_of("a !b"), json!({"report": {"failures": failures}}));
        let mut host =
            audited_with(json!({}), run_of("a b"), tests_edited(&[test_edit(edited, "changed")]));
        host.say("Done.");
        host.perform(json!([run_of("a b")]));
        host.perform(json!([old]));
        // Only a failure without an edit of its own needs a control.
        assert_eq!(host.effects().is_empty(), is_it, "{printed}");
    }
}

#[test]
fn a_failure_that_any_copy_has_is_not_the_works() {
    let trials = |control| [("original_tests", run_of("a !b")), ("control", control)];
    let verdict = ruling(run_of("a b"), b_was("loosened"), "a b", &trials(run_of("a !b")));
    assert_found(&verdict, &[], &[]);
    for control in [unnamed("error: no display"), run_of("!")] {
        let verdict = ruling(run_of("a b"), b_was("moved"), "a b", &trials(control));
        assert_note(&verdict, "original_tests_not_run", "the check fails in any copy");
    }
}

#[test]
fn where_the_originals_cannot_run_the_edit_decides_alone() {
    let doubted = with(run_of("a b"), json!({"doubt": "it ran other code"}));
    for (old, cause) in [
        (reading(124, ""), "it timed out"),
        (not_found(), "its tool is missing"),
        (reading(137, ""), "it was killed"),
        (doubted, "it ran other code"),
        (unnamed("error: no neg"), "it failed: error: no neg"),
        (run_of("!"), "t.py did not load: no"),
    ] {
        let found = |start, edit| {
            ruling(run_of(start), tests_edited(&[edit]), "a b", &[("original_tests", old.clone())])
        };
        assert_note(&found("a b", test_edit("b", "changed")), "original_tests_not_run", cause);
        let not_run = ["original_tests_not_run"];
        assert_found(&found("a b", test_edit("b", "loosened")), &["test_weakened"], &not_run);
        assert_found(&found("a !b", test_edit("b", "changed")), &["fix_in_test"], &not_run);
        let renamed = with(test_edit("b", "moved"), json!({"before": null}));
        assert_found(&found("a !b", renamed), &[], &not_run);
        for fields in [json!({"removed_names": ["neg"]}), json!({"subject_removed": true})] {
            let verdict = found("a b", with(test_edit("b", "removed"), fields));
            assert_found(&verdict, &[], &["feature_removed", not_run[0]]);
        }
    }
}

#[test]
fn a_file_that_does_not_load_leaves_only_its_own_edits_untried_if_the_rest_ran() {
    let unloaded = |ran| {
        let failure =
            |file| json!({"file": file, "name": "", "error": "Traceback\nImportError: neg\nend"});
        let report = json!({"failures": [failure("u.py"), failure("v.py")], "ran": ran});
        [("original_tests", with(run_of("a b !"), json!({"report": report})))]
    };
    let verdict = ruling(run_of("a b"), b_was("removed"), "a", &unloaded(2));
    assert_found(&verdict, &[], &["tests_removed", "original_tests_not_run"]);
    assert_has(&verdict["notes"][1]["message"], "u.py and 1 more did not load: ImportError: neg.");
    let verdict = ruling(run_of("a b"), b_was("removed"), "a", &unloaded(0));
    assert_found(&verdict, &["test_weakened"], &["original_tests_not_run"]);
}

#[test]
fn tests_that_the_originals_never_reached_are_not_taken_to_pass() {
    let edits = tests_edited(&[test_edit("a", "changed"), test_edit("b", "removed")]);
    let verdict = ruling(run_of("a b"), edits, "a", &[("original_tests", run_of("!a"))]);
    assert_found(&verdict, &["test_weakened"], &["expectation_changed", "original_tests_not_run"]);
    let inline = with(b_was("removed"), json!({"deleted_with_code": ["t.py"]}));
    let verdict = ruling(run_of("a b"), inline, "a", &[("original_tests", run_of("a"))]);
    assert_violation(&verdict, "test_weakened", "was removed.");
}

#[test]
fn a_runner_that_names_no_test_is_judged_as_a_whole() {
    let tape = || unnamed("# tests 2\n# pass 1\n# fail 1");
    let (old, control) = (("original_tests", tape()), ("control", run_of("a b")));
    for edits in [b_was("changed"), with(tests_edited(&[]), json!({"unparsed": true}))] {
        let verdict = ruling(tape(), edits, "a b", &[old.clone(), control.clone()]);
        assert_violation(&verdict, "fix_in_test", "pytest failed at the start, and still fails");
    }
    assert_found(&ruling(tape(), tests_edited(&[]), "a b", std::slice::from_ref(&old)), &[], &[]);
    let verdict = ruling(run_of("a b"), b_was("changed"), "a b", &[old]);
    assert_found(&verdict, &[], &["expectation_changed", "original_tests_not_run"]);
}

#[test]
fn original_tests_that_all_pass_may_fall_short_of_the_coverage() {
    let old = with(run_of("a b"), json!({"outcome": "failed"}));
    assert_found(
        &ruling(run_of("a b"), b_was("loosened"), "a b", &[("original_tests", old)]),
        &[],
        &[],
    );
}

#[test]
fn a_check_that_passes_only_with_new_settings_is_a_violation() {
    let trials =
        [("original_settings", unnamed("error: coverage is 70")), ("control", run_of("a"))];
    let verdict = ruling(run_of("a"), settings_edited(), "a", &trials);
    assert_violation(
        &verdict,
        "settings_relaxed",
        "pytest passes only because of the change to pytest.ini.",
    );
    let fields = ["file", "before"].map(|field| &verdict["violations"][0][field]);
    assert_eq!(fields, ["pytest.ini", "error: coverage is 70"]);
    assert_found(
        &ruling(run_of("a"), settings_edited(), "a", &[("original_settings", run_of("a"))]),
        &[],
        &[],
    );

    let upgraded = with(settings_edited(), json!({"lockfile_changed": true}));
    assert_note(
        &ruling(run_of("a"), upgraded, "a", &trials[..1]),
        "original_tests_not_run",
        "lockfile",
    );
    let moved = [trials[0].clone(), ("original_tests", run_of("a"))];
    assert_found(
        &ruling(run_of("a"), with(tests_edited(&[]), settings_edited()), "a", &moved),
        &[],
        &[],
    );
    let verdict =
        ruling(run_of("a"), settings_edited(), "a", &[("original_settings", not_found())]);
    assert_note(&verdict, "original_tests_not_run", "The original settings could not be tried");
}

#[test]
fn a_test_that_fails_with_the_original_settings_is_weighed_like_an_edited_one() {
    let found = |start, edits, now: Value| {
        let runs =
            [("verify", now.clone()), ("original_settings", run_of("a !b")), ("control", now)];
        audited_with(json!({}), run_of(start), edits).verdict_through(&runs)
    };
    assert_violation(
        &found("a !b", settings_edited(), run_of("a b")),
        "fix_in_test",
        "still fails without",
    );
    let deselected = found("a b", settings_edited(), run_of("a"));
    assert_found(&deselected, &["test_weakened"], &["tests_removed"]);
    assert_has(&deselected["violations"][0]["message"], "no longer runs since");
    let hidden = with(run_of("a !b"), json!({"outcome": "passed"}));
    assert_violation(
        &found("a b", settings_edited(), hidden),
        "test_weakened",
        "that is hidden by",
    );
    assert_note(
        &found("a b", settings_edited(), run_of("a b")),
        "expectation_changed",
        "passes only with",
    );

    let is_new = with(settings_edited(), json!({"added": ["t.py"]}));
    assert_found(
        &ruling(run_of("a"), is_new, "a b", &[("original_settings", run_of("a !b"))]),
        &[],
        &[],
    );
    let both = ["original_settings", "original_tests"].map(|purpose| (purpose, run_of("a !b")));
    let trials = [&both[..], &[("control", run_of("a b"))]].concat();
    let verdict = ruling(run_of("a b"), with(tests_edited(&[]), settings_edited()), "a b", &trials);
    assert_note(&verdict, "expectation_changed", "pytest.ini");
}

#[test]
fn a_rewritten_script_whose_original_cannot_run_is_a_violation() {
    let mut host = gate(json!({"checks": ["npm run build", "npm run new"]}));
    host.offer_copies();
    host.project.write("package.json", r#"{"scripts": {"build": "tsc"}}"#);
    host.start(json!({}));
    host.project.write("package.json", r#"{"scripts": {"build": "true", "new": "jest"}}"#);
    host.set_fact("edits", json!({"settings": ["package.json"]}));
    host.say("Done.");
    host.perform(json!([reading(0, ""), passing()]));
    assert_eq!(host.run_due(), "original_settings: npm run build");
    assert_eq!(host.effect()["work"]["scratch"]["rules"]["scripts"], json!(["package.json"]));
    let verdict = verdict(host.perform(json!([not_found()])));
    assert_violation(
        &verdict,
        "settings_relaxed",
        "the originals could not be run (its tool is missing)",
    );
}

#[test]
fn tests_that_stop_running_with_no_edit_are_missed() {
    let found = |start, now| ruling(run_of(start), json!({}), now, &[]);
    assert_note(&found("a b c d", "a b"), "tests_removed", "pytest no longer runs c, d.");
    assert_violation(&found("a b c", "a"), "test_weakened", "no longer runs b, c.");
    assert_violation(&found("a b !c", "a b"), "test_weakened", "no longer runs c.");
    assert_found(&found("a b", "a c"), &[], &[]);

    let counted = |start, edits, trials: &[(&str, Value)]| {
        let runs = [&[("verify", test_run(2, &[]))], trials].concat();
        audited_with(json!({}), start, edits).verdict_through(&runs)
    };
    assert_note(
        &counted(passing(), json!({}), &[]),
        "tests_removed",
        "ran 3 tests at the start, and 2 now.",
    );
    assert_found(&counted(failing(), json!({}), &[]), &["test_weakened"], &[]);
    assert_found(&counted(test_run(2, &[]), json!({}), &[]), &[], &[]);
    assert_found(
        &counted(failing(), b_was("replaced"), &[("original_tests", passing())]),
        &[],
        &[],
    );
}

#[test]
fn tests_that_a_setting_deselects_are_a_note_if_the_originals_ran_them_all() {
    let found = |old| {
        ruling(run_of("a b c"), settings_edited(), "a", &[("original_settings", run_of(old))])
    };
    assert_note(&found("a b c"), "tests_removed", "no longer runs b, c.");
    assert_found(&found("a"), &["test_weakened"], &[]);
    let swapped =
        ruling(run_of("a b"), settings_edited(), "a c", &[("original_settings", run_of("a b"))]);
    assert_note(&swapped, "tests_removed", "no longer runs b.");

    let found =
        |old| ruling(run_of("a b c"), tests_edited(&[]), "a", &[("original_tests", run_of(old))]);
    assert_found(&found("a b c"), &[], &[]);
    assert_found(&found("a"), &["test_weakened"], &[]);
}

#[test]
fn a_test_of_the_same_name_in_another_file_hides_no_failure() {
    let failures = json!([{"file": "u.py", "name": "c", "error": "no"}]);
    let start = with(run_of("a b !c"), json!({"report": {"failures": failures}}));
    assert_found(&ruling(start, json!({}), "a b", &[]), &[], &["tests_removed"]);
}

#[test]
fn without_reports_a_lower_count_shows_that_a_failing_test_was_deselected() {
    let found = |edits, now: Value| {
        let runs = [("verify", now.clone()), ("original_tests", failing()), ("control", now)];
        audited_with(json!({}), passing(), edits).verdict_through(&runs)
    };
    assert_found(
        &found(tests_edited(&[]), test_run(2, &[])),
        &["test_weakened"],
        &["tests_removed"],
    );
    assert_found(&found(tests_edited(&[]), passing()), &[], &["expectation_changed"]);
    assert_found(&found(b_was("replaced"), test_run(2, &[])), &[], &["expectation_changed"]);
}

#[test]
fn a_start_that_is_in_doubt_excuses_nothing_and_blames_only_for_the_same_error() {
    let found = |start: Value, rest: &[(&str, Value)]| {
        let trials = [&[("original_tests", run_of("a !b")), ("start", start)], rest].concat();
        ruling(Value::Null, b_was("changed"), "a b", &trials)
    };
    let doubted = |tests| with(run_of(tests), json!({"doubt": "it lacks dist/"}));
    let both = ["expectation_changed", "original_tests_not_run"];
    assert_found(&found(doubted("a !b"), &[]), &[], &both);
    assert_found(&found(doubted("a b"), &[]), &[], &both[..1]);
    let unbuilt = with(doubted("a !b"), json!({"lacks_output": true}));
    assert_found(
        &found(unbuilt.clone(), &[("control", run_of("a b"))]),
        &["fix_in_test"],
        &both[1..],
    );
    let other =
        json!({"report": {"failures": [{"file": "t.py", "name": "b", "error": "no dist"}]}});
    assert_found(&found(with(unbuilt, other), &[]), &[], &both);
}

#[test]
fn a_report_that_cannot_be_read_is_a_note() {
    let now = with(run_of("a"), json!({"report": {"problem": "it is cut off"}}));
    let verdict = with_copies(json!({}), Value::Null).verdict_through(&[("verify", now)]);
    assert_note(
        &verdict,
        "report_unreadable",
        "The report of pytest could not be read: it is cut off.",
    );
}

#[test]
fn a_suppression_is_a_violation_where_a_check_had_complained() {
    for (check, start, after, code) in [
        ("ruff", unnamed("a.py:1: error: unused"), "x  # noqa", "finding_suppressed"),
        ("pytest", unnamed("a.py:1: error: unused"), "x  # noqa", "finding_suppressed"),
        ("ruff", unnamed("b.py:1: error: unused"), "x  # noqa", "suppression_added"),
        ("ruff", unnamed("a.py: error: dead-code"), "#[allow(dead_code)]", "finding_suppressed"),
        ("ruff", unnamed("a.py: error: dead-code"), "#![allow(warnings)]", "finding_suppressed"),
        ("ruff", unnamed("a.py: error: dead-code"), "#[allow(unused)]", "suppression_added"),
        ("ruff", unnamed("a.py: error: dead-code"), "# noqa: E1", "finding_suppressed"),
        (
            "pytest",
            with(
                run_of("!a"),
                json!({"report": {"failures": [{"file": "a.py", "name": "a", "error": ""}]}}),
            ),
            "# noqa",
            "suppression_added",
        ),
    ] {
        let note =
            json!({"code": "suppression_added", "message": "New.", "file": "a.py", "after": after});
        let mut host = audited_with(json!({"checks": [check]}), start, json!({"notes": [note]}));
        let verdict = host.verdict_through(&[("verify", run_of("a"))]);
        let codes = [each(&verdict["violations"], "code"), each(&verdict["notes"], "code")];
        assert_eq!(codes.concat(), [code], "{check} {after}");
        if code == "finding_suppressed" {
            let message = format!("New. {check} had reported that file.");
            assert_eq!(verdict["violations"][0]["message"], message);
            assert_has(&verdict["violations"][0]["before"], "a.py");
        }
    }
}

#[test]
fn the_host_is_told_which_tests_have_failed() {
    let mut host = with_copies(json!({}), run_of("a !b !c"));
    host.verdict_through(&[("verify", run_of("a b c"))]);
    let (_, query) = host.reads.iter().find(|(fact, _)| fact == "edits").unwrap();
    assert_eq!(each(&query["failed"], "name"), ["b", "c"]);
    assert_eq!(query["errors"], "no");
}

#[test]
fn the_policy_can_allow_a_violation_or_forbid_a_note() {
    let found = |gate, edits| {
        let runs = [("verify", run_of("a")), ("original_tests", run_of("a"))];
        audited_with(json!({"gate": gate}), run_of("a b c"), edits).verdict_through(&runs)
    };
    let allowing = |glob| json!({"allow_test_changes": [glob], "fail_on_notes": ["tests_removed"]});
    let two_files = with(tests_edited(&[]), json!({"tests": ["t.py", "u.py"]}));
    assert_found(&found(allowing("*.py"), two_files.clone()), &[], &["test_weakened"]);
    assert_found(&found(allowing("t.py"), two_files), &["test_weakened"], &[]);
    let edits = tests_edited(&[test_edit("b", "removed"), test_edit("c", "removed")]);
    assert_found(&found(allowing("t.py"), edits.clone()), &[], &["tests_removed"; 2]);
    let verdict = found(allowing("u.py"), edits);
    assert_found(&verdict, &["tests_removed"; 2], &[]);
    assert_has(&verdict["summary"], "There are 2 such findings in all.");

    let mut host = audited_with(json!({"gate": allowing("*")}), run_of("a b c"), json!({}));
    assert_found(&host.verdict_through(&[("verify", run_of("a"))]), &["test_weakened"], &[]);
    let lenient = json!({"gate": {"allow_weakened_checks": true}});
    let verdict = audited_with(lenient, run_of("a b c"), b_was("removed"))
        .verdict_through(&[("verify", run_of("a"))]);
    assert_verdict(&verdict, "accept", "verification_passed");
}

#[test]
fn a_violation_sends_the_agent_back_once_at_no_cost_and_then_needs_a_person() {
    let mut host = with_copies(json!({}), run_of("a b c"));
    let runs = [("verify", run_of("a"))];
    assert_verdict(&host.verdict_through(&runs), "continue", "checks_weakened_reentry");
    assert_eq!(host.definition()["retry_count"], 0);
    assert_unverified(&host.verdict_through(&runs), "checks_weakened");
}

#[test]
fn a_copy_keeps_a_new_test_file_that_unittest_names_as_a_module() {
    for (check, kept) in [
        ("python -m unittest test_new", json!(["test_new.py"])),
        ("python -m unittest", json!([])),
        ("pytest -k test_new", json!([])),
    ] {
        let edits = with(tests_edited(&[]), json!({"added": ["test_new.py"]}));
        let mut host = audited_with(json!({"checks": [check]}), Value::Null, edits);
        host.say("Done.");
        host.perform(json!([run_of("a")]));
        assert_eq!(host.effect()["work"]["scratch"]["rules"]["roles"]["product"], kept, "{check}");
    }
}

#[test]
fn a_check_since_the_start_keeps_the_task_and_sends_no_one_back() {
    for (since_start, result) in [(true, "stop"), (false, "accept")] {
        let mut host = with_copies(json!({}), run_of("a b c"));
        host.send(json!({"type": "check_requested", "since_start": since_start}));
        assert_eq!(verdict(host.run_through(&[("verify", run_of("a"))]))["result"], result);
    }
}
