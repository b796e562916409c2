//! Follows a check's command to the scripts and recipes that decide what it does.

mod make;
mod recipes;
mod scripts;

use std::collections::{BTreeMap, BTreeSet};

use super::invocation::{Invocation, without_launchers, without_wrappers};
use super::paths::{file_name, is_built, is_check_script, is_test_file, join, stem_and_extension};
use super::shell::{self, Step};
use super::{Files, normalized};
use crate::gate::output::CheckKind;
use crate::machine::Halt;
use crate::text::digest;

const MAX_DEPTH: usize = 12;
const MAX_FILES: usize = 40;
/// Commands, recipes and variables followed for one check.
const MAX_VISITS: usize = 1000;

const SHELLS: &[&str] = &[".", "bash", "dash", "sh", "source", "zsh"];
const INTERPRETERS: &[&str] =
    &["bun", "deno", "node", "perl", "php", "pwsh", "python", "ruby", "ts-node", "tsx"];

/// The scripts, recipes, variables and settings that the command uses when it is run from `dir`.
/// Each maps from a name for people to a digest of its text, which changes if it is edited.
pub fn definitions(
    command: &str,
    dir: &str,
    files: &dyn Files,
) -> Result<BTreeMap<String, String>, Halt> {
    Ok(Walk::over(command, dir, files, Aim::Definitions)?.found)
}

/// A definition is named `the "test" script in package.json`, or by its path alone.
pub fn file_of(definition: &str) -> &str {
    definition.rsplit(" in ").next().unwrap_or(definition)
}

/// What a command comes down to.
pub struct Expansion {
    /// In the order in which they run.
    pub invocations: Vec<Invocation>,
    /// The scripts and recipes on the way, named as by [`definitions`].
    pub through: BTreeSet<String>,
}

pub fn expand(command: &str, dir: &str, files: &dyn Files) -> Result<Expansion, Halt> {
    let walk = Walk::over(command, dir, files, Aim::Invocations)?;
    Ok(Expansion { invocations: walk.invocations, through: walk.found.into_keys().collect() })
}

/// Records hold definitions, so the way to find them cannot change. Invocations follow more tools.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    Definitions,
    Invocations,
}

/// The state of following one check's command.
struct Walk<'a> {
    files: &'a dyn Files,
    /// The files read so far, by path. `None` for one that does not exist.
    texts: BTreeMap<String, Option<String>>,
    /// The kind, place and name of everything followed so far.
    visited: BTreeSet<(&'static str, String, String)>,
    depth: usize,
    found: BTreeMap<String, String>,
    aim: Aim,
    invocations: Vec<Invocation>,
    /// How often a command has led to a script or a recipe, seen before or not.
    followed: usize,
}

impl<'a> Walk<'a> {
    fn over(command: &str, dir: &str, files: &'a dyn Files, aim: Aim) -> Result<Self, Halt> {
        let (texts, visited, found, invocations) = Default::default();
        let mut walk =
            Walk { files, texts, visited, depth: 0, found, aim, invocations, followed: 0 };
        if let Some(dir) = join("", dir) {
            walk.command_line(command, &dir, false)?;
        }
        Ok(walk)
    }

    fn read(&mut self, path: &str) -> Result<Option<String>, Halt> {
        if let Some(text) = self.texts.get(path) {
            return Ok(text.clone());
        }
        if self.texts.len() == MAX_FILES {
            return Ok(None);
        }
        let text = self.files.read(path)?.map(|text| normalized(&text));
        self.texts.insert(path.to_owned(), text.clone());
        Ok(text)
    }

    /// Adds a definition to the result.
    fn pin(&mut self, name: String, content: &str) {
        self.found.insert(name, digest(content));
    }

    /// False for a repeat, which ends cycles, and once the walk has gone on too long.
    fn first_visit(&mut self, kind: &'static str, place: &str, name: &str) -> bool {
        self.visited.len() < MAX_VISITS
            && self.visited.insert((kind, place.to_owned(), name.to_owned()))
    }

    /// Goes into the text of a script or a recipe.
    fn follow(&mut self, line: &str, dir: &str, is_strict: bool) -> Result<(), Halt> {
        self.followed += 1;
        self.command_line(line, dir, is_strict)
    }

    /// `is_strict` is for a line whose failure keeps the lines after it from running.
    fn command_line(&mut self, line: &str, dir: &str, is_strict: bool) -> Result<(), Halt> {
        if self.depth == MAX_DEPTH || !self.first_visit("command", dir, line) {
            return Ok(());
        }
        self.depth += 1;
        // `None` once the line has moved outside the project.
        let mut here = Some(dir.to_owned());
        let mut outer_dirs = Vec::new();
        let (script, first) = (shell::split(line), self.invocations.len());
        for step in script.steps {
            match step {
                Step::EnterSubshell => outer_dirs.push(here.clone()),
                Step::LeaveSubshell => here = outer_dirs.pop().unwrap_or(here),
                Step::Run(words) => {
                    let words: Vec<&str> = words.iter().map(String::as_str).collect();
                    match (without_wrappers(&words), &here) {
                        // The target is unknown. It is usually the project's root, as in
                        // `cd "$(dirname "$0")/.."`, so assume that nothing moved.
                        (["cd", .., target], _) if target.contains(['$', '`']) => {}
                        (["cd", .., target], Some(dir)) => here = join(dir, target),
                        (_, Some(dir)) if self.aim == Aim::Invocations => {
                            self.invoke(&words, line, dir)?
                        }
                        ([program, args @ ..], Some(dir)) => self.program(program, args, dir)?,
                        _ => {}
                    }
                }
            }
        }
        let is_strict = is_strict || ["&&", "set -e", "errexit"].iter().any(|s| line.contains(s));
        for invocation in &mut self.invocations[first..] {
            invocation.halts |= is_strict;
            invocation.is_opaque |= script.has_hidden_effects;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Follows a simple command, or else notes it as it stands.
    fn invoke(&mut self, words: &[&str], line: &str, dir: &str) -> Result<(), Halt> {
        let [program, args @ ..] = without_launchers(words) else { return Ok(()) };
        let invocation = Invocation::new(words, line, dir);
        let (before, first) = (self.followed, self.invocations.len());
        match file_name(program) {
            _ if !invocation.scripts_of_members().is_empty() => {}
            "just" => self.just(args, dir)?,
            "task" => self.task(args, dir)?,
            _ => self.program(program, args, dir)?,
        }
        let parts = &mut self.invocations[first..];
        if self.followed == before {
            self.invocations.push(invocation.without_package_manager());
        } else if parts.iter().all(|part| CheckKind::of(&part.name()) == CheckKind::Runtime) {
            parts.iter_mut().for_each(|part| part.part_of = Some(invocation.name()));
        }
        Ok(())
    }

    fn program(&mut self, program: &str, args: &[&str], dir: &str) -> Result<(), Halt> {
        let name = file_name(program);
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        match (name, args) {
            ("make" | "gmake", _) => self.make(args, dir),
            ("npm" | "pnpm" | "yarn" | "bun", _) => self.package_manager(name, args, dir),
            ("node", ["--run", script, ..]) => self.scripts_matching(name, script, dir),
            ("npm-run-all" | "run-p" | "run-s" | "concurrently", _) => {
                self.script_runner(name, args, dir)
            }
            _ if SHELLS.contains(&name) => self.shell(args, dir),
            _ if INTERPRETERS.contains(&unversioned) => self.interpreter(args, dir),
            _ if program.contains('/') || name.ends_with(".py") => self.script_file(program, dir),
            _ => Ok(()),
        }
    }

    fn shell(&mut self, args: &[&str], dir: &str) -> Result<(), Halt> {
        let mut takes_command = false;
        for arg in args {
            match arg.strip_prefix('-') {
                Some(letters) => {
                    takes_command |= !letters.starts_with('-') && letters.contains('c')
                }
                None if matches!(*arg, "errexit" | "nounset" | "pipefail") => {}
                None if takes_command => return self.follow(arg, dir, false),
                None => return self.script_file(arg, dir),
            }
        }
        Ok(())
    }

    fn interpreter(&mut self, args: &[&str], dir: &str) -> Result<(), Halt> {
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            match *arg {
                // What follows is code, a module or a list of tests, and not a script.
                _ if ["-c", "-e", "-m", "-p", "--eval", "--test", "test"].contains(arg) => break,
                _ if ["-r", "-I", "-W", "-X", "--import", "--loader", "--require"]
                    .contains(arg) =>
                {
                    _ = args.next()
                }
                _ if arg.starts_with('-') || *arg == "run" => {}
                _ => return self.script_file(arg, dir),
            }
        }
        Ok(())
    }

    fn script_file(&mut self, path: &str, dir: &str) -> Result<(), Halt> {
        let Some(path) = join(dir, path).filter(|path| is_check_script(path)) else {
            return Ok(());
        };
        let (_, extension) = stem_and_extension(&path);
        if is_built(&path) || !self.first_visit("file", dir, &path) {
            return Ok(());
        }
        let Some(text) = self.read(&path)? else { return Ok(()) };
        // A compiled test program is left out, since it changes with the code under test.
        let is_compiled = text.contains('\0');
        // A file of tests is left out too: the gate watches those test by test.
        if is_compiled || is_test_file(&path) && text.lines().any(opens_test) {
            return Ok(());
        }
        let first_line = text.lines().next().unwrap_or_default();
        if matches!(extension, "bash" | "sh" | "zsh")
            || first_line.starts_with("#!") && first_line.contains("sh")
        {
            self.follow(&text, dir, first_line.contains(" -e"))?;
        }
        self.pin(path, text.trim_end());
        Ok(())
    }
}

/// Whether the line starts a test that a runner collects, which a plain script has none of.
fn opens_test(line: &str) -> bool {
    const OPENINGS: &[&str] = &[
        "test(",
        "test.",
        "it(",
        "it.",
        "it \"",
        "it '",
        "describe(",
        "Deno.test(",
        "def test",
        "async def test",
        "@test ",
        "function test",
    ];
    let line = line.trim_start().trim_start_matches("await ");
    OPENINGS.iter().any(|opening| line.starts_with(opening))
        || line.starts_with("test") && line.contains("() {")
}

/// Separates the operands from the options. Those in `valued` come with their value.
fn parse_args<'a>(args: &[&'a str], valued: &[&str]) -> (Vec<&'a str>, Vec<(&'a str, &'a str)>) {
    let (mut operands, mut options) = (Vec::new(), Vec::new());
    let mut args = args.iter().copied().take_while(|arg| *arg != "--");
    while let Some(arg) = args.next() {
        if !arg.starts_with('-') {
            operands.push(arg);
        } else if valued.contains(&arg) {
            options.push((arg, args.next().unwrap_or_default()));
        } else if let Some(option) = arg.split_once('=').or_else(|| arg.split_at_checked(2)) {
            options.extend(valued.contains(&option.0).then_some(option));
        }
    }
    (operands, options)
}
