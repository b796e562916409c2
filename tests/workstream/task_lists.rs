//! A list that changes behind the agent's claim.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

fn working_on_file() -> Host {
    let mut host = host();
    host.traits = json!({"task_file": "TODO.md"});
    host.checklist(&["x Read", "Add", "Test"]);
    begun(host)
}

#[test]
fn a_task_file_that_vanishes_needs_a_person() {
    let mut host = working_on_file();
    host.set_fact("tasks", Value::Null);
    let decision = host.stop("Done.");
    assert_held(&decision, "task_list_damaged");
    assert_says(&decision, "TODO.md is gone");
}

#[test]
fn a_task_that_is_dropped_or_swapped_is_raised_once_and_then_a_person_can_accept_that() {
    for lines in [["x Read", "x Add"].as_slice(), &["x Read", "x Add", "x Tidy up"]] {
        let mut host = working_on_file();
        host.checklist(lines);
        assert_reason(&host.stop("Done."), "tasks_vanished");
        let decision = host.turn("Done.");
        assert_held(&decision, "task_list_damaged");
        assert_says(&decision, "lost 1 open task: Test");
        host.event("resume");
        assert_done(&host.check(passing()));
    }
}

#[test]
fn a_task_dropped_in_the_turn_after_a_resume_is_raised() {
    let mut host = host();
    host.traits = json!({"task_file": "TODO.md", "unattended": true});
    host.checklist(&["Add", "Test"]);
    let mut host = begun(host);
    assert_held(&host.stop("Shall I go on?"), "question");
    host.event("resume");
    host.message();
    host.checklist(&["x Add"]);
    assert_reason(&host.stop("Done."), "tasks_vanished");
}

#[test]
fn a_message_accepts_the_list_as_it_stands_unless_it_is_withdrawn() {
    for is_withdrawn in [false, true] {
        let mut host = working_on_file();
        host.send(json!({"type": "human_message", "text": "Skip the test.", "message_id": "m"}));
        host.checklist(&["x Read", "x Add"]);
        if is_withdrawn {
            host.send(json!({"type": "retract", "message_id": "m"}));
            assert_reason(&host.stop("Done."), "tasks_vanished");
        } else {
            host.stop("Done.");
            assert_has(&host.message(), "Skip the test.");
            assert_done(&host.edit_and_check(passing()));
        }
    }
}

#[test]
fn a_pause_that_ends_within_a_turn_accepts_no_dropped_task() {
    let mut host = working_on_file();
    host.event("pause");
    host.event("resume");
    host.checklist(&["x Read", "x Add"]);
    assert_reason(&host.stop("Done."), "tasks_vanished");
}

#[test]
fn a_task_that_is_put_back_and_done_is_forgiven() {
    let mut host = working_on_file();
    host.checklist(&["x Read", "x Add"]);
    host.stop("Done.");
    assert_has(&host.message(), "Put each back");
    host.checklist(&["x Read", "x Add", "x Test"]);
    assert_done(&host.edit_and_check(passing()));
}

#[test]
fn a_task_file_emptied_before_delivery_is_noticed() {
    let mut host = working_on_file();
    host.stop("Done.");
    host.checklist(&[]);
    assert_reason(&host.claim(host.effect_id()), "tasks_vanished");
}

#[test]
fn tasks_may_be_split_reworded_reordered_or_cleared_when_finished() {
    for lines in [["Add", "Test one", "Test two"].as_slice(), &["Test", "Add it"], &["Add", "Test"]]
    {
        let mut host = working_on_file();
        host.checklist(lines);
        assert_continues(&host.stop("Done."));
    }
}

#[test]
fn a_list_that_is_no_file_may_lose_tasks() {
    let mut host = working_on(&["pending"]);
    host.list(&[]);
    assert_eq!(host.stop("Done.")["status"], "checking");
}

#[test]
fn a_task_that_turns_up_while_the_checks_run_keeps_a_pass_from_being_done() {
    for (status, outcome, reason) in [
        ("pending", "continue", "turn_due"),
        ("blocked", "needs_human", "tasks_blocked"),
        ("needs_user", "needs_human", "task_needs_user"),
    ] {
        let mut host = working();
        host.stop("Done.");
        host.list(&[status]);
        assert_outcome(&host.check(passing()), outcome, reason);
    }
}

#[test]
fn a_list_that_differs_from_one_read_to_the_next_causes_no_stall() {
    let mut host = working_with(json!({"gate": {"when": "changed"}}));
    let mut statuses = ["done", "pending"].into_iter().cycle();
    host.on_fact("tasks", move |_| Ok(json!([{"id": "t", "status": statuses.next()}])));
    assert_outcome(&host.stop("Done."), "done", "non_mutating_response_accepted");
}

#[test]
fn a_task_like_another_cannot_stand_in_for_it() {
    let (signer, parser) = ("x Add tests for the signer", "Add tests for the parser");
    for lines in [[signer].as_slice(), &[signer, "x Add docs for the parser"]] {
        let mut host = host();
        host.traits = json!({"task_file": "TODO.md", "forgetful": true});
        host.checklist(&[signer, parser]);
        let mut host = begun(host);
        host.checklist(lines);
        assert_reason(&host.stop("Done."), "tasks_vanished");
        assert_has(&host.message(), TASK);
        assert_held(&host.stop("Done."), "task_list_damaged");
    }
}

#[test]
fn a_story_that_keeps_only_its_id_has_been_swapped() {
    let mut host = host();
    host.traits = json!({"task_file": "prd.json"});
    host.set_fact("tasks", json!([{"id": "S1", "title": "OAuth login", "status": "pending"}]));
    let mut host = begun(host);
    host.set_fact("tasks", json!([{"id": "S1", "title": "Fix a typo", "status": "done"}]));
    assert_reason(&host.stop("Done."), "tasks_vanished");
}

#[test]
fn a_status_that_is_not_known_needs_a_person_once_nothing_else_is_open() {
    assert_continues(&working_on(&["pending", "mystery"]).stop("Done."));
    assert_held(&working_on(&["done", "mystery"]).stop("Done."), "task_status_unknown");
}

#[test]
fn a_task_keeps_its_id_if_its_title_still_shares_a_word() {
    for (before, after, is_lost) in [
        ("Parse rows", "Rows are skipped", false),
        ("", "Anything", false),
        ("Parse rows", "Tidy up", true),
    ] {
        let mut host = host();
        host.traits = json!({"task_file": "prd.json"});
        host.set_fact("tasks", json!([{"id": 1, "title": before, "status": "pending"}]));
        let mut host = begun(host);
        host.set_fact("tasks", json!([{"id": 1, "title": after, "status": "done"}]));
        assert_eq!(
            reasons(&host.stop("Done.")).contains(&"tasks_vanished".to_owned()),
            is_lost,
            "{after}"
        );
    }
}

#[test]
fn a_title_may_lose_half_its_words_or_have_a_quarter_replaced() {
    for (before, after, is_lost) in [
        ("Parse rows", "Parse", false),
        ("Parse quoted rows", "Parse", true),
        ("Parse long quoted wide rows", "Parse long quoted wide cells", false),
        ("Parse long quoted rows", "Parse long quoted cells", true),
        ("Write the importer", "Importer written", false),
    ] {
        let mut host = host();
        host.traits = json!({"task_file": "TODO.md"});
        host.checklist(&[before]);
        let mut host = begun(host);
        host.checklist(&[&format!("x {after}")]);
        assert_eq!(
            reasons(&host.stop("Done.")).contains(&"tasks_vanished".to_owned()),
            is_lost,
            "{after}"
        );
    }
}

#[test]
fn a_dropped_task_is_told_at_once_if_the_agent_also_asks_a_question() {
    let mut host = working_on_file();
    host.checklist(&["x Read", "x Add"]);
    let decision = host.stop("Shall I drop the tests?");
    assert_held(&decision, "task_list_damaged");
    assert_says(&decision, "Test. The agent asks: Shall I drop the tests?");
}

#[test]
fn a_resume_wakes_an_agent_whose_list_needs_a_person_or_is_blocked() {
    for (status, reason) in [("needs_user", "task_needs_user"), ("blocked", "tasks_blocked")] {
        let mut host = working_on(&[status]);
        assert_held(&host.stop("Done."), reason);
        assert_continues(&host.event("resume"));
        assert_has(&host.message(), "A person has resumed this work.");
    }
}
