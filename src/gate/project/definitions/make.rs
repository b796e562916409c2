//! Follows `make` to the recipes and variables of its goals.

use super::{Walk, parse_args};
use crate::gate::project::makefile::{self, Makefile, covers, references};
use crate::gate::project::paths::join;
use crate::machine::Halt;

/// These change how every recipe runs, though none mentions them.
const GLOBAL_VARIABLES: &[&str] = &["SHELL", ".SHELLFLAGS", "MAKEFLAGS", "GNUMAKEFLAGS"];
const GLOBAL_TARGETS: [&str; 2] = [".IGNORE", ".ONESHELL"];

impl Walk<'_> {
    pub(super) fn make(&mut self, args: &[&str], dir: &str) -> Result<(), Halt> {
        let (operands, options) =
            parse_args(args, &["-C", "--directory", "-f", "--file", "--makefile"]);
        let mut dir = dir.to_owned();
        let mut names = makefile::NAMES.to_vec();
        for (option, value) in options {
            if matches!(option, "-C" | "--directory") {
                let Some(inner) = join(&dir, value) else { return Ok(()) };
                dir = inner;
            } else {
                names = vec![value];
            }
        }
        if !self.first_visit("make", &dir, &args.join(" ")) {
            self.followed += 1;
            return Ok(());
        }
        let makefile = self.load_makefile(&names, &dir)?;
        // A number is the value of `-j`.
        let is_goal =
            |word: &&str| !word.contains('=') && !word.bytes().all(|b| b.is_ascii_digit());
        let mut goals: Vec<String> =
            operands.into_iter().filter(is_goal).map(str::to_owned).collect();
        if goals.is_empty() {
            goals.push(makefile.expand(&makefile.default_goal()));
        }
        goals.extend(GLOBAL_TARGETS.map(str::to_owned));
        let used = self.recipes(&makefile, goals, &dir)?;
        self.variables(&makefile, used);
        Ok(())
    }

    /// The first of `names` that exists, with the files that it includes.
    fn load_makefile(&mut self, names: &[&str], dir: &str) -> Result<Makefile, Halt> {
        let mut makefile = Makefile::default();
        let mut loaded = Vec::new();
        for path in names.iter().filter_map(|name| join(dir, name)) {
            if let Some(text) = self.read(&path)? {
                makefile.add(&path, &text);
                loaded.push(path);
                break;
            }
        }
        while let Some(include) = makefile.includes.pop() {
            for path in makefile.expand(&include).split(' ').filter_map(|name| join(dir, name)) {
                // Compilers write `.d` files, and `.env` holds one person's settings.
                let is_local = path.ends_with(".d") || path.contains(".env");
                if !is_local
                    && !loaded.contains(&path)
                    && let Some(text) = self.read(&path)?
                {
                    makefile.add(&path, &text);
                    loaded.push(path);
                }
            }
        }
        Ok(makefile)
    }

    /// Pins the goals and all that they depend on. Returns the variables that those use.
    fn recipes(
        &mut self,
        makefile: &Makefile,
        mut goals: Vec<String>,
        dir: &str,
    ) -> Result<Vec<String>, Halt> {
        let targets: Vec<String> =
            makefile.rules.iter().map(|rule| makefile.expand(&rule.targets)).collect();
        let (mut used, first) = (Vec::new(), self.invocations.len());
        while let Some(goal) = goals.pop().filter(|_| makefile.may_search(targets.len())) {
            // A catch-all pattern would otherwise claim every source file.
            let is_for_goal = |target: &&str| *target != "%" && covers(target, &goal);
            let mut content = String::new();
            let (mut name, before) = (None, self.invocations.len());
            for (rule, targets) in makefile.rules.iter().zip(&targets) {
                let Some(target) = targets.split(' ').find(is_for_goal) else { continue };
                if name.is_none()
                    && !self.first_visit("goal", &format!("{dir} {}", rule.file), &goal)
                {
                    break;
                }
                name.get_or_insert_with(|| format!("the \"{target}\" recipe in {}", rule.file));
                content += &[&rule.conditions, &rule.prerequisites, &rule.recipe.join("\n"), "\0"]
                    .join("\n");
                if !goal.starts_with('.') || goal.contains('/') {
                    let prerequisites = makefile.expand(&rule.prerequisites);
                    goals.extend(prerequisites.split_terminator(' ').map(str::to_owned));
                }
                for command in &rule.recipe {
                    let command = makefile.expand(command);
                    self.follow(command.trim_start_matches(['@', '-', '+']), dir, true)?;
                }
            }
            // A goal is met before its prerequisites, but runs after them.
            let added = self.invocations.len() - before;
            self.invocations[first..].rotate_right(added);
            if let Some(name) = name {
                used.extend(references(&content).map(str::to_owned));
                self.pin(name, &content);
            }
        }
        Ok(used)
    }

    fn variables(&mut self, makefile: &Makefile, mut used: Vec<String>) {
        let global = makefile
            .variables
            .iter()
            .filter(|v| v.is_exported || GLOBAL_VARIABLES.contains(&v.name.as_str()));
        used.extend(global.map(|variable| variable.name.clone()));
        while let Some(name) = used.pop().filter(|_| makefile.may_search(makefile.variables.len()))
        {
            let mut assignments = makefile.variables.iter().filter(|v| v.name == name).peekable();
            let Some(file) = assignments.peek().map(|first| &first.file) else { continue };
            if self.first_visit("variable", file, &name) {
                let content: String = assignments.map(|v| v.definition.as_str()).collect();
                used.extend(references(&content).map(str::to_owned));
                self.pin(format!("the \"{name}\" variable in {file}"), &content);
            }
        }
    }
}
