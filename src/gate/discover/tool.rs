//! What is known about a test runner, linter, type checker or compiler.

use super::ecosystems::{ECOSYSTEMS, Ecosystem};
use super::vet::is_inert;
use crate::gate::output::CheckKind;
use crate::gate::project::{Invocation, is_one_of};

type Options = &'static [&'static str];

/// With any program, these rewrite files or watch.
pub(super) const WRITING: Options =
    &["--apply", "--apply-unsafe", "--fix", "--in-place", "--write"];
pub(super) const WATCHING: Options = &["--watch", "--watchAll", "--watch-all", "--watch-path"];
const BAILING: Options = &["--bail", "--fail-fast", "--failfast", "-failfast"];
/// These only make reports for CI. Each may be followed by a value.
const REPORTING: Options = &[
    "--cov",
    "--cov-config",
    "--cov-fail-under",
    "--cov-report",
    "--junit-xml",
    "--junitxml",
    "--output-file",
    "--output-format",
    "--outputFile",
    "-covermode",
    "-coverpkg",
    "-coverprofile",
];

pub(super) struct Tool {
    /// The program, and its subcommand if it has one.
    pub name: &'static str,
    pub kind: CheckKind,
    /// It rewrites files unless it has one of these. The first is the one to add.
    pub checks_with: Options,
    /// Its own options that rewrite files or watch.
    pub unsafe_with: Options,
    /// Its own options that end the run at the first failure.
    pub bails_with: Options,
    /// It ends the run at the first failure unless it has this.
    pub goes_on_with: Option<&'static str>,
    /// Run at the root, it also checks the packages below.
    pub is_recursive: bool,
}

impl Tool {
    pub const fn new(name: &'static str, kind: CheckKind) -> Self {
        let (checks_with, unsafe_with, bails_with): (Options, Options, Options) = (&[], &[], &[]);
        let (goes_on_with, is_recursive) = (None, true);
        Self { name, kind, checks_with, unsafe_with, bails_with, goes_on_with, is_recursive }
    }

    pub const fn checks_with(self, checks_with: Options) -> Self {
        Self { checks_with, ..self }
    }

    pub const fn unsafe_with(self, unsafe_with: Options) -> Self {
        Self { unsafe_with, ..self }
    }

    pub const fn bails_with(self, bails_with: Options) -> Self {
        Self { bails_with, ..self }
    }

    pub const fn goes_on_with(self, option: &'static str) -> Self {
        Self { goes_on_with: Some(option), ..self }
    }

    pub const fn for_one_package(self) -> Self {
        Self { is_recursive: false, ..self }
    }

    pub fn of(invocation: &Invocation) -> Option<(&'static Ecosystem, &'static Tool)> {
        let is_it = |tool: &&Tool| {
            let mut name = tool.name.split(' ');
            name.next() == Some(invocation.program())
                && name.all(|word| match word.starts_with('-') {
                    true => invocation.has_option(&[word]),
                    false => invocation.operands().take(2).any(|operand| operand == word),
                })
        };
        ECOSYSTEMS.iter().find_map(|one| Some((*one, one.tools.iter().find(is_it)?)))
    }

    pub fn is_unsafe(&self, invocation: &Invocation) -> bool {
        [WRITING, WATCHING, self.unsafe_with].iter().any(|options| invocation.has_option(options))
            || !self.checks_with.is_empty() && !invocation.has_option(self.checks_with)
    }

    /// The invocation as shell words that only check, and that go on after a failure.
    pub fn checking_form(&self, invocation: &Invocation) -> Vec<String> {
        let dropped = [WRITING, WATCHING, BAILING, self.unsafe_with, self.bails_with].concat();
        let mut form = vec![invocation.program().to_owned()];
        let mut words = invocation.words.iter().zip(&invocation.spellings).skip(1).peekable();
        while let Some((word, spelling)) = words.next() {
            let is_reporting = is_one_of(word, REPORTING);
            if !is_reporting && !is_one_of(word, &dropped) {
                form.push(spelling.clone());
            } else if !word.contains('=') {
                words.next_if(|(value, _)| {
                    is_reporting && !value.starts_with('-') || value.parse::<u32>().is_ok()
                });
            }
        }
        let wanted = self.checks_with.first().filter(|_| !invocation.has_option(self.checks_with));
        let added = wanted.copied().into_iter().chain(self.goes_on_with);
        for option in added.filter(|option| !invocation.has_option(&[option])) {
            let last_of_name = self.name.rsplit(' ').next().unwrap_or_default();
            let at = form.iter().position(|word| word == last_of_name).unwrap_or(0);
            form.insert(at + 1, option.to_owned());
        }
        form
    }
}

/// What the program checks, going by its name if it is not a known tool.
pub fn kind_of(invocation: &Invocation) -> CheckKind {
    match Tool::of(invocation) {
        Some((_, tool)) => tool.kind,
        None => CheckKind::of(&invocation.name()),
    }
}

pub fn stops_at_first_failure(invocation: &Invocation) -> bool {
    let by_tool = |(_, tool): (_, &Tool)| {
        invocation.has_option(tool.bails_with)
            || tool.goes_on_with.is_some_and(|option| !invocation.has_option(&[option]))
    };
    invocation.has_option(BAILING) || Tool::of(invocation).is_some_and(by_tool)
}

/// What the known tools among them check. Tests and a linter together count as tests.
pub(super) fn kind_of_tools(invocations: &[Invocation]) -> Option<CheckKind> {
    let has = |kind: &CheckKind| {
        invocations.iter().filter_map(Tool::of).any(|(_, tool)| tool.kind == *kind)
    };
    [CheckKind::Test, CheckKind::Typecheck, CheckKind::Lint].into_iter().find(has)
}

/// A name such as `check` says less than the tools behind it, if they are all known.
pub(super) fn kind_behind(name: CheckKind, invocations: &[Invocation]) -> CheckKind {
    let are_known = invocations.iter().all(|one| Tool::of(one).is_some() || is_inert(one));
    kind_of_tools(invocations).filter(|_| are_known && name != CheckKind::Build).unwrap_or(name)
}
