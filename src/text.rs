//! Handling for text that agents, tools and users wrote.
//!
//! Such text can be of any length, and can imitate our own. Before it goes into a reason or a prompt
//! it passes through [`label`], to stand in a sentence, or [`quote`], to stand as a block. No cut
//! splits a character. Records hold the results of [`digest`], so its algorithm cannot change.

use sha2::{Digest, Sha256};

/// Characters that break a line or change how the text around them is shown.
pub fn is_hidden(c: char) -> bool {
    matches!(c,
        '\0'..='\u{1f}' | '\u{7f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// The text on one line, with each run of spaces and hidden characters made a single space.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || is_hidden(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Text from outside, without angle brackets or hidden characters other than tabs and line ends.
pub fn without_markup(text: &str) -> String {
    let shown = |c| if is_hidden(c) && !matches!(c, '\t' | '\r' | '\n') { ' ' } else { c };
    let plain: String = text.chars().filter(|c| !matches!(c, '<' | '>')).map(shown).collect();
    plain.trim_matches(is_space).to_owned()
}

/// At most `max` characters, the last being `…` if any were cut.
pub fn cut_chars(text: &str, max: usize) -> String {
    if text.chars().nth(max).is_none() {
        return text.to_owned();
    }
    text.chars().take(max.saturating_sub(1)).chain(['…']).collect()
}

/// At most `max` bytes, ending on a whole character and in `…` if any were cut.
pub fn cut_bytes(text: &str, max: usize) -> String {
    if text.len() <= max {
        return text.to_owned();
    }
    match max.checked_sub('…'.len_utf8()) {
        Some(room) => format!("{}…", &text[..text.floor_char_boundary(room)]),
        None => String::new(),
    }
}

/// Prefixes every line, so that the text cannot forge a header or close a fence.
pub fn quote(text: &str) -> String {
    let visible = |c: char| if c != '\t' && (c.is_control() || is_hidden(c)) { ' ' } else { c };
    let quoted = |line: &str| format!("| {}", line.chars().map(visible).collect::<String>());
    text.lines().map(quoted).collect::<Vec<_>>().join("\n")
}

pub fn sort_unique(list: &mut Vec<String>) {
    list.sort();
    list.dedup();
}

/// `1 task`, `2 tasks`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first 16 hex digits of the text's SHA-256.
pub fn digest(text: &str) -> String {
    Sha256::digest(text).iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

/// The text on one line of at most `max` characters.
pub fn cut_line(text: &str, max: usize) -> String {
    cut_chars(&one_line(text), max)
}

/// Untrusted text made fit to stand inside a sentence.
pub fn label(text: &str) -> String {
    cut_line(text, 240)
}

/// `45 s`, `5 min`, `2 h`.
pub fn duration(ms: u64) -> String {
    match ms.div_ceil(1000) {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h", seconds / 3600),
    }
}

/// The first few names and how many more there are.
pub fn some_of(names: &[String], shown: usize) -> String {
    let listed = names.iter().take(shown).map(|name| label(name)).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(shown) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

/// Unicode's white space, and the four separators that Python's `strip` removes too.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{1c}'..='\u{1f}')
}

/// Whether the text ends in a question mark, but for space and Markdown emphasis.
pub fn ends_in_question(text: &str) -> bool {
    text.trim_end_matches(|c| is_space(c) || matches!(c, '*' | '_')).ends_with(['?', '？', '؟'])
}
