//! Follows `just` and Task to the commands of their recipes.

use super::{Walk, parse_args};
use crate::gate::project::paths::join;
use crate::gate::project::{justfile, taskfile};
use crate::machine::Halt;

impl Walk<'_> {
    pub(super) fn just(&mut self, args: &[&str], dir: &str) -> Result<(), Halt> {
        for path in justfile::NAMES.iter().filter_map(|name| join(dir, name)) {
            let Some(text) = self.read(&path)? else { continue };
            let commands = |name: &str| justfile::commands(&text, name);
            return self.named_recipes(args, &path, dir, &commands);
        }
        Ok(())
    }

    pub(super) fn task(&mut self, args: &[&str], dir: &str) -> Result<(), Halt> {
        for path in taskfile::NAMES.iter().filter_map(|name| join(dir, name)) {
            let Some(data) = self.files.read_data(&path)? else { continue };
            let commands = |name: &str| taskfile::commands(&data, name);
            return self.named_recipes(args, &path, dir, &commands);
        }
        Ok(())
    }

    fn named_recipes(
        &mut self,
        args: &[&str],
        path: &str,
        dir: &str,
        commands_of: &dyn Fn(&str) -> Option<Vec<String>>,
    ) -> Result<(), Halt> {
        for name in parse_args(args, &[]).0 {
            let Some(commands) = commands_of(name) else { continue };
            self.followed += 1;
            self.pin(format!("the \"{name}\" recipe in {path}"), &commands.join("\n"));
            for command in commands {
                self.follow(&command, dir, true)?;
            }
        }
        Ok(())
    }
}
