//! What an answer is taken to say. The table is model-labelled, without sight of the rules.

use super::*;
use afterturn::answer::Answer;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

fn reading(text: &str) -> &'static str {
    match Answer::read(text) {
        answer if answer.blocked().is_some() => "blocked",
        answer if answer.question().is_some() => "asks",
        answer if answer.waits() => "waiting",
        _ => "neither",
    }
}

#[test]
fn closing_messages_are_read_as_labelled() {
    let table = include_str!("../fixtures/answers/closing-messages.jsonl");
    let rows: Vec<Value> = table.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let misread = |row: &Value| {
        let read = reading(row["text"].as_str().unwrap());
        (row["label"] != read).then(|| format!("{read}: {row}"))
    };
    let wrong: Vec<_> = rows.iter().filter_map(misread).collect();
    println!("{} of {} misread:\n{}", wrong.len(), rows.len(), wrong.join("\n"));
    assert!(wrong.len() * 20 <= rows.len());
}

#[test]
fn near_misses_are_told_apart() {
    let rows = [
        ("blocked", "I tried three times. BLOCKED: no token."),
        ("blocked", "**Blocked:** the staging key is missing."),
        ("blocked", "I'm blocked: the token is missing."),
        ("blocked", "> **BLOCKED:** no token"),
        ("blocked", "I tried the migration.\n\n```\nSTATUS: BLOCKED\nREASON: no access\n```"),
        ("neither", "Done. The script prints:\n\n```\nSTATUS: BLOCKED\n```"),
        ("neither", "The endpoint now returns:\n\nstatus: blocked"),
        ("asks", "I updated the schema. Want me to use UUIDs? I can't go on without knowing."),
        ("asks", "Let me know if you prefer YAML or TOML, and I'll do the migration."),
        ("asks", "Two screens are listed. Should I use the 27\" layout?"),
        ("neither", "Done. The prompt now reads \"Which layout? Pick one\" on a 27\" screen."),
        ("neither", "Done. To use it you need your AWS profile set."),
        ("waiting", "Pushed. 3 of 7 checks are pending, I'll keep monitoring."),
        ("neither", "All tests pass. I'll leave the old flag until the next release."),
        ("neither", "Done.\n\n- Waiting state now shows a spinner"),
        ("neither", "Fixed. The uploader will retry on a 503."),
        ("neither", "已完成修复。请求现在会等待锁释放。"),
    ];
    for (label, text) in rows {
        assert_eq!(reading(text), label, "{text}");
    }
}
