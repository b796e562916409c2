//! Which checks run.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

const CARGO: (&str, &str) = ("Cargo.toml", "[package]");

fn plan(command: &str) -> String {
    format!("# Plan\n\n## Verification Commands\n\n- `{command}`\n")
}

fn by_folder() -> Value {
    json!([
        {"command": "npm test", "dir": "web", "paths": ["web"], "timeout_seconds": 30},
        {"command": "pytest", "paths": ["api/**/*.py"]},
    ])
}

#[test]
fn the_first_source_with_any_commands_is_used() {
    let chosen = |task: Value| {
        let mut host = gate(json!({}));
        host.project.write(CARGO.0, CARGO.1);
        host.start(task);
        host.edit("sum.rs");
        host.checks_on_claim()
    };
    let mut plans =
        json!({"verification_plan": plan("make verify"), "implementation_plan": plan("make all")});
    assert_eq!(chosen(json!({"checks": ["pytest"], "plan": plans})), ["pytest"]);
    assert_eq!(chosen(json!({"plan": plans})), ["make verify"]);
    plans["verification_plan"] = json!("# Plan\n\nLook at it.");
    assert_eq!(chosen(json!({"plan": plans})), ["make all"]);
    assert_eq!(chosen(json!({})), ["cargo test"]);
}

#[test]
fn a_task_adds_to_the_checks_of_the_policy_without_repeats() {
    let mut host = gate(json!({"checks": ["pytest"]}));
    host.start(json!({"checks": ["ruff check", "pytest"]}));
    host.edit("sum.py");
    assert_eq!(host.checks_on_claim(), ["pytest", "ruff check"]);
}

#[test]
fn a_later_plan_only_adds_checks() {
    let mut host = started_in(&[CARGO], json!({}));
    host.project.write("sum.rs", "");
    host.verdict_after(&[failing()]);
    host.send(json!({"type": "planned", "verification_plan": plan("make lint")}));
    assert_eq!(host.checks_on_claim(), ["cargo test", "make lint"]);
}

#[test]
fn a_check_planned_while_others_run_is_not_passed_over() {
    let mut host = edited(json!(["pytest"]));
    host.say("Done.");
    host.send(json!({"type": "planned", "verification_plan": plan("make lint")}));
    assert_eq!(verdict(host.perform(json!([passing()]))), Value::Null);
    assert_eq!(host.running(), ["pytest", "make lint"]);
}

#[test]
fn project_checks_can_be_gained_but_not_lost() {
    let mut host = started_in(&[CARGO], json!({}));
    host.project.remove("Cargo.toml");
    host.edit("pytest.ini");
    assert_eq!(host.checks_on_claim(), ["cargo test", "python3 -m pytest -q"]);
}

#[test]
fn a_policy_changed_during_the_task_drops_no_check() {
    let mut host = edited(json!(["pytest"]));
    host.policy = json!({"checks": ["true"]});
    assert_eq!(host.checks_on_claim(), ["pytest"]);
}

#[test]
fn the_last_resort_looks_at_three_touched_files_by_quoted_name() {
    let mut host = started(json!([]));
    for path in ["a b.py", "c;d", "e", "f"] {
        host.edit(path);
    }
    let expected =
        ["test -f 'a b.py'", "python3 -m py_compile 'a b.py'", "test -f 'c;d'", "test -f e"];
    assert_eq!(host.checks_on_claim(), expected);
}

#[test]
fn the_last_resort_does_not_ask_for_a_deleted_file() {
    let mut host = started_in(&[("old.txt", "")], json!({}));
    host.project.remove("old.txt");
    host.edit("new.txt");
    assert_eq!(host.checks_on_claim(), ["test -f new.txt"]);
}

#[test]
fn a_command_that_the_agent_ran_is_never_run_as_a_check() {
    let mut host = started(json!([]));
    host.shell("python manage.py migrate");
    host.shell("pytest -q");
    assert_eq!(each(&host.verdict_at_once()["observations"], "status"), ["missing"]);
}

#[test]
fn changes_outside_the_project_leave_nothing_to_check() {
    let touching = |path: &str| {
        let mut host = gate(json!({}));
        host.project.write(CARGO.0, CARGO.1);
        host.start(json!({"root": "/project"}));
        host.tool(json!({"kind": "write", "paths": [path]}));
        reasons(&host.say("Done."))
    };
    for outside in ["/tmp/notes", "/project-two/a.rs", "/project/../a.rs", "../a.rs"] {
        assert_eq!(touching(outside), ["non_mutating_response_accepted"], "{outside}");
    }
    assert_eq!(touching("/project/a.rs"), ["verification_pending"]);
}

#[test]
fn a_check_with_paths_runs_only_for_a_change_under_them() {
    let mut host = started(by_folder());
    host.edit("web/src/app.ts");
    assert_eq!(host.checks_on_claim(), ["npm test"]);
    host.edit("api/sum.py");
    assert_eq!(host.checks_on_claim(), ["npm test", "pytest"]);
}

#[test]
fn a_change_that_no_check_covers_is_accepted_unchecked() {
    let mut host = started(by_folder());
    host.edit("website/index.md");
    let verdict = host.verdict_at_once();
    assert_eq!(verdict["reason"], "non_mutating_response_accepted");
    assert_eq!(each(&verdict["provenance"], "source"), ["work_tree"]);
}

#[test]
fn every_check_runs_when_it_is_unknown_what_changed() {
    let untraceable = [
        json!({"kind": "shell", "command": "./generate"}),
        json!({"kind": "patch"}),
        json!({"kind": "edit", "paths": ["/somewhere/web/app.ts"]}),
    ];
    for tool in untraceable {
        let mut host = without_fingerprint(by_folder());
        host.edit("notes.md");
        host.tool(tool);
        assert_eq!(host.checks_on_claim(), ["npm test", "pytest"]);
    }
}

#[test]
fn without_a_fingerprint_the_named_files_choose_the_checks() {
    let mut host = without_fingerprint(by_folder());
    host.edit("api/sum.py");
    assert_eq!(host.checks_on_claim(), ["pytest"]);
}

#[test]
fn a_shell_command_alone_makes_every_check_run_without_a_fingerprint() {
    let mut host = without_fingerprint(by_folder());
    host.shell("./generate");
    assert_eq!(host.checks_on_claim(), ["npm test", "pytest"]);
}

#[test]
fn a_check_runs_from_the_root_with_the_shared_timeout_unless_it_has_its_own() {
    let mut host = started_in(&[], json!({"checks": by_folder(), "gate": {"timeout_seconds": 90}}));
    host.edit("web/app.ts");
    host.edit("api/sum.py");
    host.say("Done.");
    let checks = host.effect()["work"]["checks"].take();
    assert_eq!(each(&checks, "dir"), ["web", ""]);
    assert_eq!([&checks[0]["timeout_seconds"], &checks[1]["timeout_seconds"]], [30, 90]);
}

#[test]
fn a_check_that_failed_runs_again_even_once_no_change_is_under_its_paths() {
    let mut host = started(by_folder());
    host.project.write("web/app.ts", "");
    host.verdict_after(&[failing()]);
    host.project.remove("web/app.ts");
    host.edit("api/sum.py");
    assert_eq!(host.checks_on_claim(), ["npm test", "pytest"]);
}

#[test]
fn a_tool_used_during_the_checks_does_not_spoil_their_rerun() {
    let mut host = without_fingerprint(json!(["pytest"]));
    host.edit("sum.py");
    host.say("Done.");
    host.edit("sum.py");
    assert_eq!(verdict(host.perform(json!([passing()]))), Value::Null);
    assert_verdict(&verdict(host.perform(json!([passing()]))), "accept", "verification_passed");
}

#[test]
fn the_scripts_of_a_hundred_packages_are_read_in_as_few_rounds_as_those_of_one() {
    let halts_with = |packages: usize| {
        let check = |n| json!({"command": "npm test", "dir": format!("packages/{n}")});
        let checks: Vec<_> = (0..packages).map(check).collect();
        let mut host = Host::new("gate/a", json!({"checks": checks}));
        for n in 0..packages {
            let manifest = r#"{"scripts": {"test": "node --test"}}"#;
            host.project.write(&format!("packages/{n}/package.json"), manifest);
        }
        host.send(json!({"type": "task_started", "task": "Fix it"}));
        assert!(host.reads.len() > packages);
        host.halts
    };
    assert_eq!(halts_with(100), halts_with(1));
}

#[test]
fn a_task_can_name_100_checks_and_no_more() {
    let start = |count| {
        let checks: Vec<_> = (0..count).map(|n| format!("check {n}")).collect();
        gate(json!({})).try_send(json!({"type": "task_started", "task": TASK, "checks": checks}))
    };
    assert!(start(100).is_ok());
    assert_eq!(start(101).unwrap_err().code, ErrorCode::TooLarge);
}

#[test]
fn a_host_that_cannot_list_changes_still_knows_that_equal_trees_have_none() {
    let mut host = started(json!([{"command": "pytest", "paths": ["src"]}]));
    host.withdraw_fact("changes");
    host.shell("make");
    assert_verdict(&host.verdict_at_once(), "accept", "non_mutating_response_accepted");
}

#[test]
fn the_schema_takes_a_check_as_a_command_or_as_settings() {
    let schema = json!(schemars::schema_for!(afterturn::gate::CheckSpec));
    assert_eq!(schema["title"], "CheckSpec");
    assert_eq!(schema["anyOf"][0], json!({"type": "string"}));
}
