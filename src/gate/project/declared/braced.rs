//! Tests that are functions with a body in braces: Rust, Java, Kotlin and Go.

use super::among;
use super::tokens::Token::{self, Code, Text};
use super::tokens::split_group;

pub fn rust<'a>(mut tokens: &[Token<'a>]) -> Vec<&'a str> {
    let mut names = Vec::new();
    let (mut is_test, mut is_off) = (false, false);
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        match (token, rest) {
            (Code("#"), [Code("["), ..]) => {
                let attribute;
                (attribute, tokens) = split_group(rest);
                let mut path =
                    attribute.iter().take_while(|token| !matches!(token, Code("(" | "=")));
                is_test |= path
                    .any(|token| matches!(token, Code("test" | "rstest" | "wasm_bindgen_test")));
                is_off |= switches_off(attribute);
            }
            (Code("fn"), [Code(name), ..]) if is_test && !is_off => names.push(*name),
            (Code("mod"), [_, Code("{"), ..]) if is_off => {
                tokens = split_group(rest.get(1..).unwrap_or_default()).1;
                is_off = false;
            }
            (Code("{" | "}" | ";"), _) => (is_test, is_off) = (false, false),
            _ => {}
        }
    }
    names
}

fn switches_off(attribute: &[Token]) -> bool {
    match attribute {
        [_, Code("ignore"), ..] => true,
        [_, Code("cfg_attr"), rest @ ..] => {
            rest.iter().any(|token| matches!(token, Code("ignore")))
        }
        [_, Code("cfg"), _, condition @ .., _, _] => matches!(
            condition,
            [Code("false" | "FALSE")] | [Code("any"), _, _] | [Code("not"), _, Code("test"), _]
        ),
        _ => false,
    }
}

pub fn jvm<'a>(mut tokens: &[Token<'a>]) -> Vec<&'a str> {
    let mut names = Vec::new();
    let (mut is_test, mut is_off) = (false, false);
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        match (token, rest) {
            (Code("@"), _) => {
                while let [_, Code("."), unqualified @ ..] = tokens {
                    tokens = unqualified;
                }
                let [Code(name), after @ ..] = tokens else { continue };
                is_test |= among(name, "Test ParameterizedTest RepeatedTest TestFactory");
                is_off |= name.starts_with("Disabled") || *name == "Ignore";
                tokens = if let [Code("("), ..] = after { split_group(after).1 } else { after };
            }
            (Code(name) | Text(name), [Code("("), ..]) if is_test && !is_off => {
                names.push(*name);
                is_test = false;
            }
            (Code("{" | ";" | "="), _) => {
                if is_off && matches!(token, Code("{")) {
                    tokens = after_block(rest);
                }
                (is_test, is_off) = (false, false);
            }
            _ => {}
        }
    }
    names
}

/// What follows the block whose opening brace came just before `tokens`.
fn after_block<'a, 't>(mut tokens: &'a [Token<'t>]) -> &'a [Token<'t>] {
    loop {
        match tokens {
            [Code("}"), rest @ ..] => return rest,
            [] => return tokens,
            _ => tokens = split_group(tokens).1,
        }
    }
}

pub fn go<'a>(mut tokens: &[Token<'a>]) -> Vec<&'a str> {
    let mut names = Vec::new();
    while let [_, rest @ ..] = tokens {
        tokens = match tokens {
            [Code("func"), Code(name), signature @ ..] if is_go_test(name) => {
                let (body, after) = split_group(split_group(signature).1);
                let skips = |call: &[Token]| {
                    matches!(call, [Code("."), Code("Skip" | "Skipf" | "SkipNow"), Code("(")])
                };
                if !body.windows(3).any(skips) {
                    names.push(*name);
                }
                after
            }
            _ => rest,
        };
    }
    names
}

fn is_go_test(name: &str) -> bool {
    name.strip_prefix("Test")
        .is_some_and(|rest| rest != "Main" && !rest.starts_with(|c: char| c.is_ascii_lowercase()))
}
