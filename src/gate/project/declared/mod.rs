//! Lists the tests that a source file declares and has not switched off.

mod braced;
mod indented;
mod javascript;
mod tokens;

use super::{normalized, paths::stem_and_extension};

/// Ends the name of a test whose whole file runs only on some condition, so that adding the
/// condition reads as a rename, and removing a test from such a file is still seen.
pub const CONDITIONAL: &str = " (conditional)";

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Go,
    JavaScript,
    Jvm,
    Python,
    Ruby,
    Rust,
    Shell,
}

const EXTENSIONS: [(Language, &str); 7] = [
    (Language::Go, "go"),
    (Language::JavaScript, "cjs cts js jsx mjs mts ts tsx"),
    (Language::Jvm, "java kt"),
    (Language::Python, "py"),
    (Language::Ruby, "rb"),
    (Language::Rust, "rs"),
    (Language::Shell, "bash bats sh zsh"),
];

/// The names in order, repeats included. A test that is skipped only on some condition is left
/// out too, since adding such a condition is one way to switch it off.
pub fn declared_tests(path: &str, text: &str) -> Vec<String> {
    let (stem, extension) = stem_and_extension(path);
    let Some(&(language, _)) = EXTENSIONS.iter().find(|(_, list)| among(extension, list)) else {
        return Vec::new();
    };
    let text = normalized(text);
    let tokens = tokens::tokens(&text, language);
    let names = match language {
        Language::Go if stem.starts_with(['_', '.']) => Vec::new(),
        Language::Go => braced::go(&tokens),
        Language::JavaScript => javascript::tests(&tokens),
        Language::Jvm => braced::jvm(&tokens),
        Language::Python => indented::python(&tokens),
        Language::Ruby => indented::ruby(&tokens),
        Language::Rust => braced::rust(&tokens),
        Language::Shell => indented::shell(&tokens),
    };
    let is_condition = |line: &str| match language {
        Language::Go => line.starts_with("//go:build "),
        Language::Python => !line.starts_with([' ', '\t', '#']) && line.contains("importorskip("),
        _ => false,
    };
    let suffix = if text.lines().any(is_condition) { CONDITIONAL } else { "" };
    names.into_iter().map(|name| format!("{name}{suffix}")).collect()
}

/// Whether `word` is in a space-separated list.
fn among(word: &str, list: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}
