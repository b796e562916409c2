//! Interjecting, following up and cancelling.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

fn interject(text: &str) -> Value {
    json!({"type": "interject", "text": text})
}

fn done() -> Host {
    let mut host = working();
    assert_done(&host.edit_and_check(passing()));
    host
}

#[test]
fn an_interjection_waits_out_a_pause_and_arrives_whole() {
    let mut host = working_on(&["pending"]);
    host.event("pause");
    host.stop("Done.");
    let long = format!("{}The end.", "Mind this. ".repeat(1_000));
    assert_quiet(&host.send(interject(&long)));
    assert_eq!(host.summary()["status"], "paused");
    assert_continues(&host.event("resume"));
    assert_has(&host.message(), &long);
}

#[test]
fn a_question_during_a_pause_is_shown_and_a_resume_does_not_answer_it() {
    let mut host = working();
    host.event("pause");
    host.stop("Should I drop the old table?");
    assert_says(&host.summary(), "drop the old table?");
    assert_held(&host.event("resume"), "question");
}

#[test]
fn an_interjection_after_the_end_is_refused_and_a_follow_up_keeps_the_task() {
    let mut host = done();
    assert_eq!(host.try_send(interject("And the docs.")).unwrap_err().code, ErrorCode::Stale);
    host.send(json!({"type": "follow_up", "text": "And the docs."}));
    assert_eq!(host.summary()["title"], TASK);
    let message = host.message();
    assert_has(&message, TASK);
    assert_has(&message, "And the docs.");
}

#[test]
fn a_cancel_ends_whatever_is_under_way_and_nothing_wakes_it() {
    let checking = || {
        let mut host = working();
        host.edit();
        host.stop("Done.");
        host.claim(host.effect_id());
        host
    };
    let held = || {
        let mut host = working();
        host.stop("BLOCKED: no key");
        host
    };
    for mut host in [working(), checking(), held(), failed(), working_on(&["pending"])] {
        assert_outcome(
            &host.send_from_elsewhere(json!({"type": "cancel"})),
            "cancelled",
            "cancelled",
        );
        host.tick();
        assert_eq!((host.effects().len(), host.due_at()), (0, None));
        assert_quiet(&host.stop("Done."));
        assert_quiet(&host.news("The build broke."));
        assert_quiet(&host.tick_after(600 * MINUTE));
        assert_eq!(host.summary()["status"], "cancelled");
    }
}

#[test]
fn a_cancel_leaves_finished_work_done() {
    let mut host = done();
    assert_quiet(&host.event("cancel"));
    assert_eq!(host.summary()["status"], "done");
}

#[test]
fn work_after_a_cancel_is_checked_like_any_other() {
    let mut host = working();
    host.edit();
    host.event("cancel");
    host.send(json!({"type": "follow_up", "text": "Go on after all."}));
    host.take_turn();
    assert_continues(&host.edit_and_check(failing()));
}
