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
