//! Input that is not a well-formed board.

use super::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use afterturn::error::ErrorCode;

#[test]
fn a_malformed_card_is_named_and_costs_only_itself() {
    let flaws = [
        ("status", json!(null)),
        ("title", json!(7)),
        ("completed_at", json!("today")),
        ("completed_at", json!(-1)),
        ("comments", json!("none")),
        ("id", json!("B\nsupervisor-key: x")),
        ("id", json!("B\u{85}")),
    ];
    for (field, value) in flaws {
        let plan =
            Board::new(&[with(root("B", "c1"), json!({field: value})), root("A", "c1")]).plan();
        assert_eq!(each(&plan["actions"], "target"), ["A"]);
        assert_has(&plan["warnings"][0], "skipping card \"B");
        assert_has(&plan["warnings"][0], field);
    }
}

#[test]
fn an_item_that_is_no_card_is_skipped() {
    let plan = Board::new(&[json!(null), json!("A"), root("", "c1"), root("A", "c1")]).plan();
    assert_eq!(each(&plan["actions"], "target"), ["A"]);
    assert_eq!(plan["warnings"].as_array().unwrap().len(), 3);
}

#[test]
fn unknown_fields_and_odd_comments_are_passed_over() {
    let extra = json!({"priority": 3, "tenant": null, "comments": [{"author": null, "body": 1}]});
    assert_eq!(outcome(&[with(root("A", "c1"), extra)]), "review");
}

#[test]
fn a_board_of_over_a_million_cards_is_refused() {
    let (mut planner, card) = (Planner::default(), json!({"id": "A", "status": "todo"}));
    (0..1_000_000).for_each(|_| planner.add(&card).unwrap());
    assert_eq!(planner.add(&card).unwrap_err().code, ErrorCode::TooLarge);
}

#[test]
fn a_damaged_ledger_is_reported_so_that_it_can_be_set_aside() {
    let planned = Planner::default().plan(Some("{\"format"), PlanOptions::default());
    assert_eq!(planned.err().unwrap().code, ErrorCode::DamagedRecord);
}
