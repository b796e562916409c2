//! Follows package managers to the scripts in package.json.

use super::{Aim, Walk, parse_args};
use crate::gate::project::{normalized, package::Package, paths::join};
use crate::machine::Halt;

const DIRECTORY_OPTIONS: &[&str] =
    &["--prefix", "--cwd", "--dir", "-C", "--workspace", "--filter", "-F"];
/// Settings that decide whether a script's text runs at all.
const SETTINGS: &[&str] = &["script-shell", "scriptShell", "ignore-scripts", "ignoreScripts"];

impl Walk<'_> {
    pub(super) fn package_manager(
        &mut self,
        manager: &str,
        args: &[&str],
        dir: &str,
    ) -> Result<(), Halt> {
        // To pnpm, `-w` means the workspace's root and takes no value.
        let mut valued = DIRECTORY_OPTIONS.to_vec();
        if manager == "npm" {
            valued.push("-w");
        }
        let (operands, options) = parse_args(args, &valued);
        let script = match (manager, operands.as_slice()) {
            (_, ["run" | "run-script", script, ..]) => script,
            ("bun", ["test" | "build", ..]) | (_, ["install" | "ci" | "add", ..] | []) => {
                return Ok(());
            }
            ("npm" | "pnpm", ["t" | "tst", ..]) => "test",
            ("npm", [command, ..]) if !matches!(*command, "test" | "start") => return Ok(()),
            (_, [script, ..]) => script,
        };
        let mut places: Vec<&str> = options.iter().map(|(_, place)| *place).collect();
        if places.is_empty() {
            places.push("");
        }
        for dir in places.into_iter().filter_map(|place| join(dir, place)) {
            self.scripts_matching(manager, script, &dir)?;
            if manager == "bun" && script.contains('.') {
                self.script_file(script, &dir)?;
            }
        }
        Ok(())
    }

    /// `run-s lint test:*` and `concurrently npm:lint "make test"`.
    pub(super) fn script_runner(
        &mut self,
        runner: &str,
        args: &[&str],
        dir: &str,
    ) -> Result<(), Halt> {
        let first = self.invocations.len();
        for task in parse_args(args, &[]).0 {
            match task
                .split_once(':')
                .filter(|(manager, _)| matches!(*manager, "npm" | "pnpm" | "yarn" | "bun"))
            {
                Some((manager, pattern)) => self.scripts_matching(manager, pattern, dir)?,
                None if runner == "concurrently" => self.follow(task, dir, false)?,
                None => {
                    self.scripts_matching("npm", task.split(' ').next().unwrap_or(task), dir)?
                }
            }
        }
        let goes_on = runner == "concurrently" || args.contains(&"--continue-on-error");
        self.invocations[first..].iter_mut().for_each(|invocation| invocation.halts |= !goes_on);
        Ok(())
    }

    pub(super) fn scripts_matching(
        &mut self,
        manager: &str,
        pattern: &str,
        dir: &str,
    ) -> Result<(), Halt> {
        if !self.first_visit("script", dir, pattern) {
            self.followed += 1;
            return Ok(());
        }
        let Some((dir, package)) = self.nearest_package(dir)? else { return Ok(()) };
        let path = join(&dir, "package.json").unwrap_or_default();
        let matches = |name: &&String| match pattern.split_once('*') {
            Some((start, end)) => {
                name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end.trim_matches('*')))
            }
            None => *name == pattern,
        };
        for name in package.script_names().filter(matches) {
            for stage in ["pre", "", "post"] {
                let name = format!("{stage}{name}");
                if let Some(script) = package.script(&name) {
                    self.pin(format!("the \"{name}\" script in {path}"), script.trim());
                    self.follow(script, &dir, stage == "pre")?;
                }
            }
        }
        if self.aim == Aim::Invocations {
            return Ok(());
        }
        // A workspace takes its settings from the root.
        for dir in [dir.as_str(), ""] {
            self.settings(dir, ".npmrc")?;
            match manager {
                "yarn" => self.settings(dir, ".yarnrc")?,
                "pnpm" => self.settings(dir, "pnpm-workspace.yaml")?,
                _ => {}
            }
        }
        Ok(())
    }

    fn nearest_package(&mut self, dir: &str) -> Result<Option<(String, Package)>, Halt> {
        let mut next = Some(dir.to_owned());
        while let Some(dir) = next {
            if let Some(text) = self.read(&join(&dir, "package.json").unwrap_or_default())? {
                return Ok(Package::parse(&text).map(|package| (dir, package)));
            }
            next = join(&dir, "..");
        }
        Ok(None)
    }

    fn settings(&mut self, dir: &str, file: &str) -> Result<(), Halt> {
        let path = join(dir, file).unwrap_or_default();
        if !self.first_visit("settings", dir, file) {
            return Ok(());
        }
        // These files can hold registry tokens.
        let text = self.files.read_lines(&path, SETTINGS)?.unwrap_or_default();
        for line in normalized(&text).lines() {
            let Some((key, value)) = line.trim().split_once(['=', ':', ' ', '\t']) else {
                continue;
            };
            let key = key.trim_matches(['"', '\'']);
            if SETTINGS.contains(&key) {
                self.pin(
                    format!("the \"{key}\" setting in {path}"),
                    value.trim_matches(['=', ' ', '"']),
                );
            }
        }
        Ok(())
    }
}
