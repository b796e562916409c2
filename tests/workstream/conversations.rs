//! A workstream that a client's hooks follow.

use super::*;

pub fn hooked(overrides: Value) -> Host {
    let mut host = Host::new("workstream/w", json!({"checks": ["pytest"]}));
    overrides.as_object().unwrap().iter().for_each(|(key, value)| host.policy[key] = value.clone());
    host.traits = json!({"hooked": true});
    host.offers.push("runCheck".to_owned());
    host
}

pub fn asked() -> Host {
    let mut host = hooked(json!({}));
    host.prompt(TASK);
    host
}

fn with_open_todo() -> Host {
    let mut host = asked();
    host.todos(json!([{"title": "Add tests", "status": "pending"}]), true);
    host
}

impl Host {
    pub fn prompt(&mut self, text: &str) -> Value {
        self.send(json!({"type": "hook_prompt", "text": text}))
    }

    pub fn todos(&mut self, rows: Value, whole: bool) {
        self.send_from_elsewhere(json!({"type": "hook_todos", "rows": rows, "whole": whole}));
    }

    pub fn use_tool(&mut self) {
        self.send_from_elsewhere(json!({"type": "tool_used", "kind": "edit"}));
    }

    pub fn halt_with(&mut self, fields: Value) -> Value {
        let mut stop =
            json!({"type": "hook_stop", "text": "Done.", "timeout_seconds": 60, "awaited": []});
        fields.as_object().unwrap().iter().for_each(|(key, value)| stop[key] = value.clone());
        self.send(stop)
    }

    pub fn halt(&mut self) -> Value {
        self.halt_with(json!({}))
    }

    pub fn work(&mut self) -> Value {
        self.edit();
        self.use_tool();
        self.halt()
    }

    pub fn block(&mut self) -> Value {
        let message = self.message();
        self.finish(self.effect_id(), Value::Null);
        message
    }
}

#[track_caller]
fn assert_unchecked(decision: &Value) {
    assert_outcome(decision, "done", "non_mutating_response_accepted");
}

#[test]
fn checks_need_both_a_change_and_a_tool_that_could_have_made_it() {
    let mut host = asked();
    host.edit();
    host.reads.clear();
    assert_unchecked(&host.halt());
    assert_eq!(host.reads, []);

    host.prompt("Try something.");
    host.use_tool();
    assert_unchecked(&host.halt());

    host.prompt("Now do it.");
    host.work();
    assert_done(&host.check(passing()));
    // Another hook has kept the agent going.
    assert_unchecked(&host.halt());
    assert_reason(&host.work(), "verification_pending");
}

#[test]
fn only_derived_checks_skip_documentation() {
    for (checks, runs) in [(json!([]), false), (json!(["npm test"]), true)] {
        let mut host = hooked(json!({"checks": checks}));
        host.project.write("package.json", r#"{"scripts": {"test": "node --test"}}"#);
        host.prompt(TASK);
        host.project.write("README.md", "Hello");
        host.use_tool();
        assert_eq!(host.halt()["status"], if runs { "checking" } else { "done" });
    }
}

#[test]
fn a_change_to_a_todo_may_overtake_its_creation() {
    let mut host = asked();
    host.todos(
        json!([{"id": "1", "status": "completed"}, {"id": "2", "status": "deleted"}]),
        false,
    );
    let created = ["1", "2", "3"].map(|id| json!({"id": id, "title": format!("Step {id}")}));
    host.todos(json!(created), false);
    assert_continues(&host.halt());
    let message = host.block();
    assert_has(&message, "1 open task");
    assert_has(&message, "task 3: Step 3");
    host.todos(json!([{"id": "3", "status": "completed"}]), false);
    assert_unchecked(&host.halt());
}

#[test]
fn no_echo_refunds_the_budget_whoever_blocked() {
    let mut host = with_open_todo();
    let mut blocks = 0;
    for round in 0..10 {
        if host.halt_with(json!({"prompt": TASK}))["output"]["outcome"] == "continue" {
            host.block();
            blocks += 1;
        }
        host.prompt(&format!("Another hook's reason, {round}."));
    }
    assert_eq!(blocks, 3);
    assert_held(&host.halt_with(json!({"prompt": TASK})), "no_progress");
    // A person may well say the same thing twice.
    host.prompt(TASK);
    assert_continues(&host.halt_with(json!({"prompt": TASK})));
}

#[test]
fn a_repeated_answer_is_left_out_until_a_person_speaks() {
    let mut host = with_open_todo();
    let blocked = json!({"prompt": TASK, "text": "BLOCKED: no key"});
    assert_held(&host.halt_with(blocked.clone()), "blocked");
    host.prompt(TASK);
    assert_held(&host.halt_with(blocked), "blocked");
    host.prompt("Another hook's reason.");
    assert_continues(&host.halt_with(json!({"prompt": TASK, "text": "BLOCKED: no key\nGot it."})));
}

#[test]
fn only_the_last_runs_failures_are_excused_and_only_accepted_work_is_recorded() {
    let mut first = asked();
    first.work();
    let failed = first.check(test_run(9, &["test_old"]));
    assert_continues(&failed);
    assert!(failed["output"]["last_run"].is_null());

    let mut host = hooked(json!({}));
    let evidence = &failed["output"]["verdict"]["evidence"];
    // Its count of tests is of another work tree, so fewer may run now.
    host.set_fact("lastRun", json!({"tree": "earlier", "evidence": evidence}));
    host.prompt(TASK);
    host.work();
    assert_continues(&host.check(test_run(2, &["test_old", "test_new"])));
    host.block();
    host.work();
    let accepted = host.check(test_run(3, &["test_old"]));
    assert_outcome(&accepted, "done", "verification_no_new_failures");
    let recorded = &accepted["output"]["last_run"]["evidence"][0]["reading"];
    assert_eq!(recorded["failing_tests"], json!(["t.py::test_old"]));
}

#[test]
fn checks_that_ran_out_of_time_wait_for_a_change_or_more_time() {
    let mut host = asked();
    host.work();
    assert_held(&host.event("hook_timeout"), "hook_timed_out");
    host.prompt("What happened?");
    assert_held(&host.halt(), "hook_timed_out");
    host.prompt("It has longer now.");
    assert_reason(&host.halt_with(json!({"timeout_seconds": 120})), "verification_pending");
}

#[test]
fn live_children_earn_one_block_and_end_with_the_conversation() {
    let mut host = asked();
    host.send_from_elsewhere(json!({"type": "child_started", "child": "a"}));
    assert_continues(&host.work());
    assert_has(&host.block(), "have not finished");
    host.halt();
    assert_held(&host.check(passing()), "awaiting_children");
    assert_reason(&host.send_from_elsewhere(json!({"type": "hook_end"})), "child_lost");
    host.prompt("Carry on.");
    assert_unchecked(&host.halt());
}

#[test]
fn a_client_that_wakes_the_agent_itself_is_left_to_wait() {
    let mut host = with_open_todo();
    assert_outcome(&host.halt_with(json!({"awaited": ["a"]})), "wait", "awaiting_children");
    assert_eq!(host.due_at(), None);
    assert_continues(&host.halt());
}

#[test]
fn an_interrupt_or_a_pause_lets_the_agent_stop() {
    for (event, reason) in [("interrupt", "interrupted"), ("pause", "paused")] {
        let mut host = with_open_todo();
        host.send_from_elsewhere(json!({"type": event}));
        assert_held(&host.halt(), reason);
        assert_quiet(&host.send_from_elsewhere(json!({"type": "resume"})));
        host.todos(json!([{"title": "Add tests", "status": "in_progress"}]), true);
        assert_continues(&host.halt());
    }
}

#[test]
fn a_failed_read_holds_at_once() {
    let mut host = asked();
    host.fail_fact("fingerprint", "no git");
    assert_held(&host.work(), "read_failed");
    assert_eq!(host.due_at(), None);
    host.restore_fact("fingerprint");
    assert_reason(&host.halt(), "verification_pending");
}

#[test]
fn changed_checks_stay_refused_until_a_resume_accepts_them() {
    for (repin, outcome) in [(false, "needs_human"), (true, "done")] {
        let mut host = hooked(json!({"checks": ["npm test"]}));
        host.project.write("package.json", r#"{"scripts": {"test": "vitest run"}}"#);
        host.prompt(TASK);
        host.project.write("package.json", r#"{"scripts": {"test": "true"}}"#);
        host.work();
        assert_held(&host.check(passing()), "verification_inconclusive");
        host.send(json!({"type": "resume", "repin": repin}));
        host.halt();
        assert_eq!(host.check(passing())["output"]["outcome"], outcome);
    }
}

#[test]
fn the_recorded_run_keeps_only_those_older_results_that_it_did_not_replace() {
    let mut first = asked();
    first.work();
    let old = first.check(passing())["output"]["last_run"]["evidence"][0].take();
    let (mut elsewhere, mut other) = (old.clone(), old.clone());
    elsewhere["dir"] = json!("api");
    other["command"] = json!("lint");

    let mut host = hooked(json!({}));
    host.set_fact("lastRun", json!({"tree": "earlier", "evidence": [old, elsewhere, other]}));
    host.prompt(TASK);
    host.work();
    let recorded = host.check(passing())["output"]["last_run"]["evidence"].take();
    assert_eq!(each(&recorded, "command"), ["pytest", "pytest", "lint"]);
    assert_eq!(each(&recorded, "dir"), ["", "api", ""]);
}

#[test]
fn a_timeout_holds_nothing_unless_checks_are_running() {
    let mut host = asked();
    assert_quiet(&host.event("hook_timeout"));
    assert_reason(&host.work(), "verification_pending");
}

#[test]
fn the_todo_list_outlasts_the_task() {
    let mut host = asked();
    host.todos(json!([{"id": "1", "title": "Add tests", "status": "completed"}]), true);
    assert_unchecked(&host.halt());
    host.prompt("Those tests are not enough.");
    host.todos(json!([{"id": "1", "status": "pending"}]), false);
    assert_continues(&host.halt());
    assert_has(&host.block(), "Add tests");
}

#[test]
fn todos_lapse_at_an_interrupt_whether_or_not_it_is_reported_but_not_at_a_question() {
    for (before, status) in [("interrupt", "done"), ("no stop", "done"), ("question", "working")] {
        let mut host = with_open_todo();
        match before {
            "interrupt" => host.send_from_elsewhere(json!({"type": "interrupt"})),
            "question" => host.send(json!({
                "type": "hook_stop", "text": "Which file?", "timeout_seconds": 60, "awaited": [],
            })),
            _ => Value::Null,
        };
        host.prompt("What does sum.py do?");
        assert_eq!(host.halt()["status"], status);
    }
}

#[test]
fn a_todo_that_vanishes_is_raised_once_and_then_told() {
    let mut host = with_open_todo();
    host.halt();
    host.block();
    host.todos(json!([]), true);
    assert_reason(&host.halt(), "tasks_vanished");
    assert_has(&host.block(), "Add tests");
    assert_held(&host.halt(), "task_list_damaged");
}

#[test]
fn plan_mode_is_never_blocked() {
    let mut host = with_open_todo();
    assert_outcome(&host.halt_with(json!({"planning": true})), "wait", "planning");
}

#[test]
fn open_todos_earn_one_block_while_a_command_runs() {
    let (mut host, running) = (with_open_todo(), json!({"running": ["shell b1"]}));
    assert_continues(&host.halt_with(running.clone()));
    host.block();
    let decision = host.halt_with(running);
    assert_held(&decision, "work_still_running");
    assert_says(&decision, "shell b1");
}

#[test]
fn a_notice_or_a_scheduled_prompt_is_not_a_person() {
    for prompt in ["<task-notification>\n<status>completed</status>", "Check the deploy."] {
        let mut host = asked();
        host.halt_with(json!({"text": "Which one?", "scheduled": ["Check the deploy."]}));
        assert_reason(&host.prompt(prompt), "nothing_to_do");
        assert_held(&host.halt(), "question");
    }
}

#[test]
fn a_stop_without_an_answer_runs_no_check_and_spends_no_retry() {
    let mut host = hooked(json!({"gate": {"retries": 1}}));
    host.prompt(TASK);
    host.edit();
    host.use_tool();
    assert_held(&host.halt_with(json!({"unanswered": true})), "turn_crashed");
    host.work();
    assert_continues(&host.check(failing()));
}

#[test]
fn a_child_that_was_closed_is_over_by_whatever_name() {
    for target in ["a", "/root/tester"] {
        let mut host = asked();
        host.send_from_elsewhere(json!({"type": "child_started", "child": "a"}));
        let closed = json!({"type": "hook_child_closed", "target": target, "was_running": true});
        host.send_from_elsewhere(closed);
        assert_unchecked(&host.halt());
    }
}

#[test]
fn a_child_that_was_closed_and_then_lost_ends_no_later_one() {
    let start = |host: &mut Host, child| {
        host.send_from_elsewhere(json!({"type": "child_started", "child": child}))
    };
    let close = |host: &mut Host, target| {
        host.send(json!({"type": "hook_child_closed", "target": target, "was_running": true}))
    };
    for ends_conversation in [true, false] {
        let mut host = asked();
        start(&mut host, "a");
        start(&mut host, "b");
        close(&mut host, "/root/a");
        if ends_conversation {
            host.event("hook_end");
        } else {
            host.tick_after(46 * MINUTE);
        }
        host.prompt("Go on.");
        start(&mut host, "c");
        start(&mut host, "survivor");
        close(&mut host, "c");
        assert_continues(&host.halt());
        assert_has(&host.block(), "survivor");
    }
}

#[test]
fn failing_checks_earn_one_block_while_a_command_runs() {
    let mut host = asked();
    for outcome in ["continue", "needs_human"] {
        host.edit();
        host.use_tool();
        host.halt_with(json!({"running": ["shell b1"]}));
        assert_eq!(host.check(failing())["output"]["outcome"], outcome);
        if outcome == "continue" {
            host.block();
        }
    }
}

#[test]
fn interrupted_work_that_fails_is_told_until_the_agent_takes_it_up() {
    let mut host = asked();
    host.edit();
    host.use_tool();
    host.send_from_elsewhere(json!({"type": "interrupt"}));
    host.prompt("Stop. What does this do?");
    host.halt();
    assert_held(&host.check(failing()), "interrupted");
    host.prompt("Go on.");
    host.work();
    assert_continues(&host.check(failing()));
}

#[test]
fn a_prompt_in_the_middle_of_a_turn_lets_todos_lapse() {
    let mut host = with_open_todo();
    host.prompt("Forget that. Which branch is this?");
    assert_unchecked(&host.halt());
}

#[test]
fn a_todo_dropped_within_a_turn_is_raised_unless_it_is_replanned_or_called_off() {
    let row = |title: &str| json!({"title": title, "status": "completed"});
    let two = json!([row("Parse"), {"title": "Retry", "status": "pending"}]);
    let mut host = asked();
    host.todos(two.clone(), true);
    host.todos(json!([row("Parse")]), true);
    assert_reason(&host.halt(), "tasks_vanished");

    let mut host = asked();
    host.todos(two.clone(), true);
    host.todos(json!([row("Parse"), row("Back off")]), true);
    assert_unchecked(&host.halt());

    let mut host = asked();
    host.todos(two, true);
    host.halt_with(json!({"text": "Should I retry with a delay or without?"}));
    host.prompt("Skip that.");
    host.todos(json!([row("Parse")]), true);
    assert_unchecked(&host.halt());
}

#[test]
fn a_plan_is_not_blocked_and_leaves_nothing_to_attend_to() {
    let mut host = with_open_todo();
    host.send_from_elsewhere(json!({"type": "hook_planning", "is_on": true}));
    assert_outcome(&host.halt(), "wait", "planning");
    assert_eq!(host.send_from_elsewhere(json!({"type": "hook_end"}))["status"], "done");
}

#[test]
fn it_holds_where_the_client_would_ignore_a_block() {
    for (reset_by_tools, expected) in [(false, 2), (true, 5)] {
        let mut host = hooked(json!({"workstream": {"max_stagnant_wakes": 9, "max_wakes": 5}}));
        host.prompt(TASK);
        let stop = json!({"block_limit": {"blocks": 2, "reset_by_tools": reset_by_tools}});
        let mut blocks = 0;
        let last = loop {
            host.todos(json!([{"title": "Add tests", "status": "pending"}]), true);
            let decision = host.halt_with(stop.clone());
            if decision["output"]["outcome"] != "continue" {
                break decision;
            }
            // Its echo is no person's word, so it neither restarts the count nor ends the to-dos.
            let message = host.block();
            host.prompt(message.as_str().unwrap());
            blocks += 1;
        };
        assert_eq!(blocks, expected);
        assert_held(&last, "allowance_spent");
        host.prompt("Go on.");
        assert_continues(&host.halt_with(stop));
    }
}

#[test]
fn a_stop_before_any_prompt_is_checked_like_another() {
    let mut host = hooked(json!({}));
    host.send(json!({"type": "tool_used", "kind": "edit"}));
    host.halt();
    assert_continues(&host.check(failing()));
}

#[test]
fn a_cancelled_conversation_is_not_sent_back_until_its_next_prompt() {
    let mut host = with_open_todo();
    host.event("cancel");
    assert_eq!(host.work()["status"], "cancelled");
    host.prompt("Something else.");
    host.work();
    assert_done(&host.check(passing()));
}

#[test]
fn an_error_of_the_client_or_a_cleared_memory_leaves_the_work_to_the_person() {
    assert_held(&asked().send(json!({"type": "hook_error", "error": "quota"})), "turn_crashed");
    assert_held(&with_open_todo().event("hook_cleared"), "interrupted");
}

#[test]
fn a_to_do_list_can_have_1000_rows_and_no_more() {
    let send = |count| {
        let rows = vec![json!({"status": "done"}); count];
        asked().try_send(json!({"type": "hook_todos", "rows": rows, "whole": true}))
    };
    assert!(send(1000).is_ok());
    assert_eq!(send(1001).unwrap_err().code, ErrorCode::TooLarge);
}
