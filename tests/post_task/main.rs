//! Post-task work, driven as a harness would drive it.

#[path = "../support/mod.rs"]
mod support;

#[cfg(not(target_arch = "wasm32"))]
mod arbitrary;
mod backlog;
mod consolidation;
#[cfg(not(target_arch = "wasm32"))]
mod fuzz;
mod lifecycle;
mod promotion;
mod provider;
mod reflection;
mod replies;
mod stages;
mod waits;
mod world;

use afterturn::machine::LEASE_MS;
use serde_json::{Value, json};
use support::*;
use world::*;

/// Every paid step, in order, with what an interruption in it skips.
const PAID: [(&str, &str); 6] = [
    ("summarise", "scratchpad_consolidation,reflection,promotion"),
    ("compress", "reflection,promotion"),
    ("reflect", "promotion"),
    ("patterns", "promotion"),
    ("groom", ""),
    ("choose", ""),
];

fn paid_steps() -> Vec<&'static str> {
    PAID.map(|(step, _)| step).to_vec()
}

fn says(text: impl ToString) -> Value {
    json!({"text": text.to_string(), "input_tokens": 100, "output_tokens": 10})
}

fn refusal(status: u32) -> Value {
    json!({"error": {"message": "no", "status": status}})
}

fn coded(code: &str) -> Value {
    json!({"error": {"message": "no", "codes": [code]}})
}

fn reflection(candidates: Value, actions: Value) -> Value {
    says(format!("Slow.\nBACKLOG_CANDIDATES_JSON: {candidates}\nMEMORY_ACTIONS_JSON: {actions}"))
}

fn idea(summary: &str) -> Value {
    json!({"summary": summary, "evidence": "three reruns", "context": "in the shop"})
}

fn id_of(summary: &str) -> String {
    let digest = afterturn::text::digest(&format!("{summary} | process | execution_reflection"));
    format!("ibl-{}", &digest[..12])
}

/// An item as an earlier task left it.
fn item(summary: &str) -> String {
    let id = id_of(summary);
    format!(
        "### {id}\n- status: open\n- count: 1\n- source: execution_reflection\n- category: process\n\
         - fingerprint: {}\n- summary: {summary}\n\n",
        &id[4..]
    )
}

fn items(count: usize) -> String {
    (0..count).map(|n| item(&format!("idea {n}"))).collect()
}

fn keeping(count: usize) -> Value {
    says(json!({"keep": (0..count).map(|n| id_of(&format!("idea {n}"))).collect::<Vec<_>>()}))
}

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}
