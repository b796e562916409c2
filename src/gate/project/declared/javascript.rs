//! Tests that are calls, as in Jest, Vitest, Mocha, Playwright and `node:test`.

use super::among;
use super::tokens::Token::{self, Code, Text};
use super::tokens::{nesting, split_group};

const TESTS: &str = "test it specify fit xit xtest";
const SUITES: &str = "describe suite context fdescribe xdescribe xcontext";
const SKIPS: &str =
    "skip skipIf runIf todo fixme fail fails failing ignore xit xtest xdescribe xcontext";
const FOCUSES: &str = "only fit fdescribe";
const NEUTRAL_MODIFIERS: &str = "each for concurrent sequential serial parallel";

#[derive(Default)]
struct Call {
    is_suite: bool,
    is_skipped: bool,
    is_focused: bool,
}

/// A test or suite whose arguments are still being read.
struct Scope {
    depth: isize,
    is_focused: bool,
    /// How many tests came before it.
    start: usize,
    is_skipped: bool,
}

pub fn tests<'a>(mut tokens: &[Token<'a>]) -> Vec<&'a str> {
    let mut found: Vec<(&str, bool)> = Vec::new();
    let mut scopes: Vec<Scope> = Vec::new();
    let mut depth = 0;
    while let [token, rest @ ..] = tokens {
        if let Some((call, arguments)) = call(tokens) {
            tokens = arguments;
            let Some(name) = title(arguments) else { continue };
            let is_focused = call.is_focused || scopes.last().is_some_and(|outer| outer.is_focused);
            scopes.push(Scope {
                depth,
                is_focused,
                start: found.len(),
                is_skipped: call.is_skipped,
            });
            found.extend((!call.is_suite).then_some((name, is_focused)));
            continue;
        }
        depth += nesting(token);
        if let Some(scope) = scopes.last_mut() {
            scope.is_skipped |= skips(tokens, depth - scope.depth);
        }
        if let Some(scope) = scopes.pop_if(|scope| depth <= scope.depth)
            && scope.is_skipped
        {
            found.truncate(scope.start);
        }
        tokens = match tokens {
            [Code("t" | "Deno"), Code("."), member @ ..]
                if matches!(member, [Code("test"), ..]) =>
            {
                member
            }
            // `pattern.test("text")` declares nothing.
            [Code("."), Code(name), after @ ..] if among(name, TESTS) || among(name, SUITES) => {
                after
            }
            _ => rest,
        };
    }
    // Once a test is focused, the others in its file do not run.
    let any_focused = found.iter().any(|(_, is_focused)| *is_focused);
    found
        .into_iter()
        .filter(|(_, is_focused)| *is_focused == any_focused)
        .map(|(name, _)| name)
        .collect()
}

/// Reads a callee such as `test.concurrent.each([…])`, and returns the tokens that follow it.
fn call<'a, 't>(tokens: &'a [Token<'t>]) -> Option<(Call, &'a [Token<'t>])> {
    let [Code(first), rest @ ..] = tokens else { return None };
    if !among(first, TESTS) && !among(first, SUITES) {
        return None;
    }
    // Playwright's `test.skip()` applies to the test around it.
    if let [Code("."), Code("skip" | "fixme"), Code("("), Code(")"), ..] = rest {
        return None;
    }
    let (mut word, mut rest) = (first, rest);
    let mut call = Call::default();
    loop {
        call.is_suite |= among(word, SUITES);
        call.is_skipped |= among(word, SKIPS);
        call.is_focused |= among(word, FOCUSES);
        if among(word, "each for skipIf runIf") {
            rest = split_group(after_type_arguments(rest)).1;
        }
        match rest {
            [Code("."), Code(next), after @ ..]
                if [SUITES, SKIPS, FOCUSES, NEUTRAL_MODIFIERS]
                    .iter()
                    .any(|list| among(next, list)) =>
            {
                (word, rest) = (next, after);
            }
            _ => return Some((call, rest)),
        }
    }
}

fn after_type_arguments<'a, 't>(mut tokens: &'a [Token<'t>]) -> &'a [Token<'t>] {
    if let [Code("<"), ..] = tokens {
        while !matches!(tokens, [] | [Code("(") | Text(_), ..]) {
            tokens = split_group(tokens).1;
        }
    }
    tokens
}

fn title<'t>(arguments: &[Token<'t>]) -> Option<&'t str> {
    match arguments {
        [Code("("), Text(name), Code("," | "+" | "."), ..]
        | [Code("("), Code(name), Code("," | "."), ..] => Some(name),
        _ => None,
    }
}

/// An option such as `{ skip: true }`, or a call such as `t.skip()` in the body.
fn skips(tokens: &[Token], depth_in_call: isize) -> bool {
    match tokens {
        [Code("{" | ","), Code("skip" | "todo"), Code(":"), value, ..] => {
            depth_in_call == 2 && !matches!(value, Code("false"))
        }
        [
            Code("t" | "this" | "ctx" | "test"),
            Code("."),
            Code("skip" | "todo" | "fixme"),
            Code("("),
            ..,
        ] => true,
        _ => false,
    }
}
