//! The two machines of our own board, with the test as their host.

#[path = "board/chains.rs"]
mod chains;
#[path = "board/landing.rs"]
mod landing;
#[path = "board/slots.rs"]
mod slots;
mod support;

use serde_json::{Value, json};
use support::*;

/// Acknowledges each open `send`, and gives their work.
fn sent(host: &mut Host) -> Vec<Value> {
    let mut sends = host.effects();
    sends.retain(|effect| effect["work"]["type"] == "send");
    for effect in &sends {
        let id = effect["id"].as_u64().unwrap();
        host.claim(id);
        host.finish(id, json!(null));
    }
    sends.iter().map(|effect| effect["work"].clone()).collect()
}

fn slot_event(chain: &str, number: u32, wanted: bool) -> Value {
    json!({"ticket": {"chain": chain, "number": number}, "wanted": wanted})
}
