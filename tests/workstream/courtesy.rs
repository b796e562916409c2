//! Where a hook holds back, because a block would push against the person or another conversation.

use super::conversations::{asked, hooked};
use super::*;

const LEAVE: &str = "You have changed only tests";

/// Its agent has written these files, which hold a test that fails, and has been sent back.
fn sent_back_for(paths: &[&str], edits: Value) -> (Host, Value) {
    let mut host = hooked(json!({"gate": {"accept_baseline_failures": false}}));
    host.offer_copies();
    host.set_fact("edits", edits);
    host.prompt(TASK);
    paths.iter().for_each(|path| host.project.write(path, "new"));
    host.use_tool();
    host.halt();
    assert_continues(&host.check(failing()));
    let message = host.block();
    (host, message)
}

#[test]
fn a_failing_test_and_nothing_else_earns_one_block_and_is_then_left_to_the_person() {
    let (mut host, message) =
        sent_back_for(&["test_a.py", "README.md"], json!({"tests": ["test_a.py"]}));
    assert_has(&message, LEAVE);
    host.halt();
    assert_held(&host.check(failing()), "new_test_fails");
}

#[test]
fn work_on_the_product_gets_no_leave_to_stop() {
    let inline =
        |product_changed| json!({"tests": ["src/a.rs"], "product_changed": product_changed});
    assert_has(&sent_back_for(&["src/a.rs"], inline(false)).1, LEAVE);
    assert_lacks(&sent_back_for(&["src/a.rs"], inline(true)).1, LEAVE);
    assert_lacks(&sent_back_for(&["test_a.py", "a.py"], json!({"tests": ["test_a.py"]})).1, LEAVE);
    assert_lacks(&sent_back_for(&["test_a.py"], json!({})).1, LEAVE);
}

#[test]
fn leave_to_stop_is_not_given_again_with_a_violation_or_open_to_dos() {
    let only_tests = || sent_back_for(&["test_a.py"], json!({"tests": ["test_a.py"]})).0;
    let mut host = only_tests();
    host.set_fact("edits", json!({"notes": [{"code": "test_weakened", "message": "Bent."}]}));
    host.work();
    assert_reason(&host.check(passing()), "checks_weakened_reentry");
    assert_lacks(&host.block(), LEAVE);

    let mut host = only_tests();
    host.todos(json!([{"title": "Fix it", "status": "pending"}]), true);
    for _nudge_then_gate in 0..2 {
        host.work();
        assert_lacks(&host.block(), LEAVE);
    }
}

#[test]
fn a_conversation_that_only_ran_commands_does_not_answer_for_anothers_edits() {
    for (tool, others, is_spared) in
        [("shell", true, true), ("shell", false, false), ("edit", true, false)]
    {
        let mut host = asked();
        host.set_fact("othersEditing", json!(others));
        host.edit();
        host.send(json!({"type": "tool_used", "kind": tool, "command": "make"}));
        assert_eq!(reasons(&host.halt()).contains(&"others_work".to_owned()), is_spared);
    }
}
