//! Reads a Makefile's rules and variables, without evaluating its functions or conditions.

use crate::text::one_line;
use std::cell::Cell;

/// The files that `make` looks for, in its order.
pub const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const MAX_SUBSTITUTIONS: usize = 64;
const MAX_EXPANDED_BYTES: usize = 64 * 1024;
const MAX_CONDITION_CHARS: usize = 1024;
/// Bounds the time spent on a huge Makefile: the most rules and variables that all lookups together
/// may go through.
const MAX_SEARCHED: usize = 5_000_000;

pub struct Rule {
    pub file: String,
    pub targets: String,
    pub prerequisites: String,
    pub recipe: Vec<String>,
    /// The conditions around the rule and its recipe lines.
    pub conditions: String,
}

pub struct Variable {
    pub file: String,
    pub name: String,
    value: String,
    operator: Option<char>,
    pub is_exported: bool,
    /// The assignment and the conditions around it.
    pub definition: String,
}

#[derive(Default)]
pub struct Makefile {
    pub rules: Vec<Rule>,
    pub variables: Vec<Variable>,
    pub includes: Vec<String>,
    searched: Cell<usize>,
}

impl Makefile {
    pub fn add(&mut self, file: &str, text: &str) {
        let text = text.replace("\\\n", " ");
        let mut lines = text.lines();
        let mut open_conditions: Vec<String> = Vec::new();
        let mut conditions = String::new();
        let mut in_rule = false;
        while let Some(line) = lines.next() {
            if in_rule && let Some(command) = line.strip_prefix('\t') {
                self.add_command(command, &conditions);
                continue;
            }
            let code = one_line(line.split('#').next().unwrap_or(line));
            let (keyword, rest) = code.split_once([' ', '(']).unwrap_or((&code, ""));
            match keyword {
                "" => {}
                "ifeq" | "ifneq" | "ifdef" | "ifndef" | "else" | "endif" => {
                    match keyword {
                        "endif" => _ = open_conditions.pop(),
                        "else" => {
                            if let Some(open) = open_conditions.last_mut() {
                                *open += &code;
                            }
                        }
                        _ => open_conditions.push(code),
                    }
                    let open = open_conditions.iter().rev().flat_map(|open| open.chars());
                    conditions = open.take(MAX_CONDITION_CHARS).collect();
                }
                "include" | "-include" | "sinclude" => self.includes.push(rest.to_owned()),
                "define" => {
                    let body = lines.by_ref().take_while(|line| line.trim() != "endef");
                    let name = rest.trim_end_matches([' ', ':', '=']);
                    self.add_variable(
                        file,
                        name,
                        &body.collect::<Vec<_>>().join("\n"),
                        &conditions,
                    );
                    in_rule = false;
                }
                _ => in_rule = self.add_statement(file, &code, &conditions),
            }
        }
    }

    /// Adds an assignment or a rule, and says whether it was a rule.
    fn add_statement(&mut self, file: &str, code: &str, conditions: &str) -> bool {
        let rule = code.split_once(':').map(|(left, right)| (left, right.trim_start_matches(':')));
        match rule.filter(|(left, right)| !left.contains('=') && !right.starts_with('=')) {
            Some((targets, rest)) => {
                let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
                self.rules.push(Rule {
                    file: file.to_owned(),
                    targets: targets.to_owned(),
                    prerequisites: prerequisites.trim().to_owned(),
                    recipe: Vec::new(),
                    conditions: conditions.to_owned(),
                });
                self.add_command(command, conditions);
                true
            }
            None => {
                if let Some((left, value)) = code.split_once('=') {
                    self.add_variable(file, left, value.trim(), conditions);
                }
                false
            }
        }
    }

    fn add_command(&mut self, command: &str, conditions: &str) {
        let command = one_line(command);
        let is_comment = command.trim_start_matches('@').starts_with('#');
        if let Some(rule) = self.rules.last_mut().filter(|_| !command.is_empty() && !is_comment) {
            rule.recipe.push(command);
            rule.conditions += conditions;
        }
    }

    /// `left` is everything before the `=`, such as `export FLAGS +`.
    fn add_variable(&mut self, file: &str, left: &str, value: &str, conditions: &str) {
        let names = left.trim_end_matches([' ', ':', '?', '+', '!']);
        let operator = left.chars().last().filter(|c| "?+!".contains(*c));
        self.variables.push(Variable {
            file: file.to_owned(),
            name: names.rsplit(' ').next().unwrap_or(names).to_owned(),
            value: value.to_owned(),
            operator,
            is_exported: names.split(' ').any(|word| word == "export"),
            definition: format!("{conditions}\n{names}{}={value}", operator.unwrap_or(' ')),
        });
    }

    pub fn has_target(&self, target: &str) -> bool {
        // `test: FLAGS = -v` only sets a variable for the target.
        let builds = |rule: &&Rule| !rule.prerequisites.contains('=') || !rule.recipe.is_empty();
        self.rules
            .iter()
            .filter(builds)
            .flat_map(|rule| rule.targets.split(' '))
            .any(|name| name == target)
    }

    /// What a bare `make` builds.
    pub fn default_goal(&self) -> String {
        let mut targets = self.rules.iter().flat_map(|rule| rule.targets.split(' '));
        let first = targets.find(|target| !target.starts_with('.') && !target.contains('%'));
        self.value(".DEFAULT_GOAL").unwrap_or_else(|| first.unwrap_or_default().to_owned())
    }

    /// Charges a search through `items` rules or variables to `MAX_SEARCHED`. False once spent.
    pub fn may_search(&self, items: usize) -> bool {
        self.searched.set(self.searched.get().saturating_add(items));
        self.searched.get() <= MAX_SEARCHED
    }

    fn value(&self, name: &str) -> Option<String> {
        if !self.may_search(self.variables.len()) {
            return None;
        }
        let mut value = (name == "MAKE").then(|| "make".to_owned());
        for variable in self.variables.iter().filter(|variable| variable.name == name) {
            value = Some(match (value, variable.operator) {
                (Some(earlier), Some('+')) => earlier + " " + &variable.value,
                (Some(earlier), Some('?')) => earlier,
                _ => variable.value.clone(),
            });
        }
        value
    }

    /// The text with plain references to known variables replaced.
    pub fn expand(&self, text: &str) -> String {
        let mut expanded = String::new();
        let mut rest = text.to_owned();
        for _ in 0..MAX_SUBSTITUTIONS {
            let Some((before, after)) = rest.split_once('$') else { break };
            expanded += before;
            let reference = after.strip_prefix(['(', '{']).and_then(|r| r.split_once([')', '}']));
            rest = match reference.and_then(|(name, tail)| Some(self.value(name)? + tail)) {
                Some(substituted) if substituted.len() <= MAX_EXPANDED_BYTES => substituted,
                _ => {
                    expanded.push('$');
                    after.to_owned()
                }
            };
        }
        expanded + &rest
    }
}

/// The names of the variables that the text refers to.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    text.split('$').skip(1).filter_map(|after| {
        let inside = after.strip_prefix(['(', '{'])?;
        inside.trim_start_matches("call ").split([')', '}', ':', ',']).next()
    })
}

/// Whether a rule's target, which may be a pattern such as `test-%`, covers the goal.
pub fn covers(target: &str, goal: &str) -> bool {
    match target.split_once('%') {
        Some((start, end)) => goal.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => target == goal,
    }
}
