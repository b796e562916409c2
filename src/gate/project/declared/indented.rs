//! Tests whose extent shows in their indentation: Python, Ruby and shell.

use super::among;
use super::tokens::Token::{self, Code, Line, Text};
use super::tokens::nesting;

const PYTHON_SKIPS: &str = "skip skipif skipIf skipUnless xfail expectedFailure";

enum Statement<'a> {
    Test(&'a str),
    /// Opens a block that a skip inside applies to.
    Group,
    /// Opens a block in which nothing runs as a test.
    Inert,
    /// Switches off the test or group that it is in.
    Skip,
    Other,
}

struct Block {
    indent: usize,
    /// How many tests came before it.
    start: usize,
    is_skipped: bool,
    in_test: bool,
}

/// Collects the tests, given what each line is. With `joins`, a line goes on while a bracket is open.
fn collect<'a>(
    tokens: &[Token<'a>],
    joins: bool,
    classify: &mut dyn FnMut(&[Token<'a>]) -> Statement<'a>,
) -> Vec<&'a str> {
    let mut depth = 0;
    let lines = tokens.chunk_by(|token, next| {
        depth += nesting(token);
        joins && depth > 0 || !matches!(next, Line(_))
    });
    let mut names = Vec::new();
    let mut blocks: Vec<Block> = Vec::new();
    let mut file_is_skipped = false;
    for line in lines {
        let &[Line(indent), _, ..] = line else { continue };
        while let Some(block) = blocks.pop_if(|block| block.indent >= indent) {
            if block.is_skipped {
                names.truncate(block.start);
            }
        }
        let in_test = blocks.last().is_some_and(|outer| outer.in_test);
        let block = Block { indent, start: names.len(), is_skipped: false, in_test };
        match classify(line.get(1..).unwrap_or_default()) {
            Statement::Test(name) => {
                // Runners do not look inside a test for more.
                names.extend((!in_test).then_some(name));
                blocks.push(Block { in_test: true, ..block });
            }
            Statement::Group => blocks.push(block),
            Statement::Inert => blocks.push(Block { is_skipped: true, ..block }),
            Statement::Skip => match blocks.last_mut() {
                Some(block) => block.is_skipped = true,
                None => file_is_skipped = true,
            },
            Statement::Other => {}
        }
    }
    let first_skipped = blocks.iter().find(|block| block.is_skipped).map(|block| block.start);
    names.truncate(if file_is_skipped { 0 } else { first_skipped.unwrap_or(names.len()) });
    names
}

fn mentions(line: &[Token], words: &str) -> bool {
    line.iter().any(|token| matches!(token, Code(word) if among(word, words)))
}

pub fn python<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let mut decorated_off = false;
    collect(tokens, true, &mut |line| {
        if let [Code("@"), decorator @ ..] = line {
            // A mark among the arguments is for one case only.
            let name =
                decorator.split(|token| matches!(token, Code("("))).next().unwrap_or_default();
            decorated_off |= mentions(name, PYTHON_SKIPS) || mentions(name, "fixture");
            return Statement::Other;
        }
        let is_off = std::mem::take(&mut decorated_off);
        match line {
            [Code("def"), Code(name), ..] | [Code("async"), Code("def"), Code(name), ..] => {
                if name.starts_with("test") && !is_off {
                    Statement::Test(name)
                } else {
                    Statement::Inert
                }
            }
            [Code("class"), ..] if is_off => Statement::Inert,
            [Code("class"), ..] => Statement::Group,
            [Code("pytestmark"), ..] if mentions(line, PYTHON_SKIPS) => Statement::Skip,
            [Code("pytest" | "self"), Code("."), Code("skip" | "xfail" | "skipTest"), ..]
            | [Code("__test__"), Code("="), Code("False")] => Statement::Skip,
            [Code("raise"), ..] if mentions(line, "SkipTest") => Statement::Skip,
            _ => Statement::Other,
        }
    })
}

pub fn ruby<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    collect(tokens, false, &mut |line| {
        let line = if let [Code("RSpec"), Code("."), rest @ ..] = line { rest } else { line };
        let [Code(keyword), rest @ ..] = line else { return Statement::Other };
        let is_on = mentions(rest, "do {") && !mentions(rest, "skip pending");
        match (*keyword, rest) {
            ("def", [Code(name), ..]) if name.starts_with("test_") => Statement::Test(name),
            (
                "it" | "specify" | "scenario" | "test",
                [Text(name), ..] | [Code("("), Text(name), ..],
            ) if is_on => Statement::Test(name),
            ("describe" | "context" | "feature", _) if is_on => Statement::Group,
            ("skip" | "pending", [Code("=" | ":"), ..]) => Statement::Other,
            ("skip" | "pending", _) if !mentions(rest, "do") => Statement::Skip,
            _ if among(
                keyword,
                "def it specify scenario test describe context feature skip pending xit xspecify xdescribe xcontext",
            ) =>
            {
                Statement::Inert
            }
            _ => Statement::Other,
        }
    })
}

pub fn shell<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    collect(tokens, false, &mut |line| match line {
        [Code("@"), Code("test"), Text(name), ..] => Statement::Test(name),
        [Code("function"), Code(name), ..] | [Code(name), Code("("), Code(")"), ..] => {
            if name.starts_with("test_") { Statement::Test(name) } else { Statement::Inert }
        }
        [Code("skip")] | [Code("skip"), Text(_)] => Statement::Skip,
        _ => Statement::Other,
    })
}
