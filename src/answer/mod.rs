//! What an agent's answer says. It is read as Markdown, once, and each rule works on its lines.
//!
//! What always holds:
//! - Quoted, fenced and struck-out text is not the speaker's own, and triggers no rule. The
//!   exception is a `BLOCKED:` in a fence that is the whole answer or a closing status block.
//! - Any text can be read, in time that grows with its length.
//!
//! The rules on prose go by wording. To teach them another wording or language, start in `phrases`.

mod blocked;
mod closing;
mod markdown;
mod phrases;
mod sentence;

pub use markdown::{Answer, Block, Kind};
pub use sentence::{Sentence, sentences};
