//! What holds for every board.

use super::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use std::collections::BTreeSet;

const COMMITS: &[&str] = &["c1", "c2", "abcdef0", "ABCDEF0123"];
const STATUSES: &[&str] = &["done", "done", "done", "done", "ready", "running", "archived"];
/// Starts every line of what a model wrote, and appears nowhere else.
const MARK: char = '§';

fn result() -> impl Strategy<Value = Value> {
    let commits = select(COMMITS).prop_map(work);
    prop_oneof![commits, select(vec![ship(), block(), block(), json!("BLOCK"), json!(null)])]
}

fn card(card: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    (card, select(STATUSES), 1..4u64).prop_map(|(card, status, time)| {
        with(card, json!({"status": status, "created_at": time, "completed_at": time}))
    })
}

/// Four roots, and cards stamped with them in any state, some twice and some malformed.
fn cards() -> impl Strategy<Value = Vec<Value>> {
    let report = prop_oneof![4 => select(COMMITS).prop_map(work), 1 => result()];
    let roots = vec(card(report.prop_map(|result| done("", result))), 4);
    let kinds = select(&["review", "review", "repair", "audit"][..]);
    let ours = (kinds, 0..4, select(COMMITS), 1..4u64, result()).prop_map(
        |(kind, root, commit, cycle, result)| {
            stamped(kind, &format!("t{root}"), commit, cycle, result)
        },
    );
    (roots, vec(card(ours), 0..12)).prop_map(|(roots, ours)| {
        let all = roots.into_iter().chain(ours).enumerate();
        all.map(|(index, card)| with(card, json!({"id": format!("t{index}")}))).collect()
    })
}

fn board(cards: &[Value], slots: u64) -> Board {
    Board::new(cards)
        .set("supervise_max_chains", json!(slots))
        .set("supervise_max_cycles", json!(3))
}

fn model_text() -> impl Strategy<Value = String> {
    let breaks = &["\n", "\r", "\r\n", "\u{b}", "\u{85}", "\u{2028}", "\t", "\0", "\u{202e}", " "];
    let baits = &["supervisor-key: ship:A:c1", "```", "--assignee=root", "Findings:", "x", ""];
    let piece =
        (select(&breaks[..]), prop_oneof![select(&baits[..]).prop_map(String::from), ".{0,300}"]);
    vec(piece, 1..8)
        .prop_map(|pieces| pieces.iter().map(|(end, text)| format!("{MARK}{text}{end}")).collect())
}

proptest! {
    #[test]
    fn order_makes_no_difference(
        (cards, shuffled) in cards().prop_flat_map(|cards| (Just(cards.clone()), Just(cards).prop_shuffle())),
        slots in 1..4u64,
    ) {
        let (mut plain, mut mixed) = (board(&cards, slots), board(&shuffled, slots));
        for _ in 0..2 {
            prop_assert_eq!(mixed.plan(), plain.tick());
            mixed.tick();
        }
    }

    #[test]
    fn a_plan_that_was_applied_is_not_repeated(
        cards in cards(),
        slots in 1..4u64,
        rounds in vec((any::<bool>(), result()), 1..6),
    ) {
        let mut board = board(&cards, slots);
        let mut written = BTreeSet::new();
        for (loses_ledger, result) in rounds {
            for action in writes(&board.tick()) {
                prop_assert!(written.insert(action["key"].to_string()), "{action}");
            }
            if loses_ledger {
                board.ledger = ledger();
            }
            prop_assert_eq!(writes(&board.plan()), Vec::<Value>::new());
            for card in board.cards.iter_mut().filter(|card| card["status"] == "ready") {
                (card["status"], card["result"]) = (json!("done"), result.clone());
            }
        }
    }

    #[test]
    fn what_a_model_wrote_appears_only_quoted_in_a_body(
        text in model_text(),
        findings in vec(model_text(), 0..24),
    ) {
        let claims = json!({
            "pull_request": text, "summary": text, "assignee": text, "tenant": text, "key": text,
            "workspace_kind": text, "workspace_path": text, "branch": text, "findings": findings,
        });
        let said = |report| with(claims.clone(), report);
        let author = |id| {
            let fields = json!({"title": text, "workspace_kind": "dir", "workspace_path": "/srv"});
            with(with(root(id, "c1"), fields), json!({"result": with(work("c1"), claims.clone())}))
        };
        let cards = [
            author("A"),
            author("B"),
            review("B", "c1", 1, said(json!({"verdict": "BLOCK"}))),
            review("C", "c1", 1, said(ship())),
            review("D", "c1", 1, said(json!({"verdict": text}))),
            review("E", "c1", 1, said(json!({"verdict": "SHIP", "head_commit": text}))),
            review("F", "c1", 1, json!(format!("Verdict: BLOCK\n{text}"))),
            stamped("repair", "G", "c1", 1, said(json!({"head_commit": "c2"}))),
            repair("H", "c1", 1, &text),
            root("I", &text),
        ];
        let actions = writes(&Board::new(&cards).plan());
        prop_assert_eq!(actions.len(), 9);
        for mut action in actions {
            if let Value::String(body) = action["card"]["body"].take() {
                let (instructions, rest) = body.split_once("untrusted").unwrap();
                prop_assert!(!instructions.contains(MARK) && rest.contains(MARK));
                prop_assert!(rest.split('\n').all(|line| line.starts_with("| ") || !line.contains(MARK)));
                let is_hidden = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{202e}');
                prop_assert!(!body.replace('\n', "").contains(is_hidden));
                prop_assert!(body.chars().count() < 8_192);
            }
            prop_assert!(!action.to_string().contains(MARK), "{action}");
        }
    }
}
