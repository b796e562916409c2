//! Names and literals in source text of any language. These serve hints; tests are read by a parser.

use regex_lite::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

const DEFINING: &[&str] =
    &["class", "def", "enum", "fn", "func", "function", "interface", "struct", "trait", "type"];

static LITERAL: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#""[^"]*"|'[^']*'|\b\d+(\.\d+)?\b"#).ok());

pub(super) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

/// The names that are followed by an argument list.
pub(super) fn called(text: &str) -> impl Iterator<Item = &str> {
    let before_each = text.rsplit('(').skip(1);
    before_each
        .filter_map(|before| before.rsplit(|c| !is_word_char(c)).next())
        .filter(|name| !name.is_empty())
}

/// The functions, types and exports that a file defines.
pub(super) fn defined(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        // A Go method's name follows its receiver.
        if let Some(rest) = line.strip_prefix("func (") {
            return words(rest.split_once(')')?.1).next();
        }
        match words(line).take(6).collect::<Vec<_>>().as_slice() {
            ["export" | "pub", "const" | "let" | "static", name, ..] if *name != "fn" => Some(name),
            ["exports", name, ..] | ["module", "exports", name, ..] => Some(name),
            start => start.windows(2).find(|pair| DEFINING.contains(&pair[0])).map(|pair| pair[1]),
        }
    })
}

/// Numbers, and strings without their quotes.
pub(super) fn literals(text: &str) -> HashSet<&str> {
    let found = LITERAL.iter().flat_map(|pattern| pattern.find_iter(text));
    found.map(|literal| literal.as_str().trim_matches(['"', '\''])).collect()
}

pub(super) fn without_literals(text: &str) -> String {
    LITERAL.iter().map(|pattern| pattern.replace_all(text, "")).collect()
}
