//! Ruby: RSpec, Rake and RuboCop.

use super::{Ecosystem, Launches, PLAIN, tool};
use crate::gate::discover::Candidate;
use crate::gate::discover::project::{Project, path_of};
use crate::gate::discover::tool::Tool;
use crate::gate::output::CheckKind::{Lint, Test};
use crate::gate::project::Invocation;
use crate::machine::Halt;

const CORRECTING: &[&str] =
    &["-a", "-A", "-x", "--autocorrect", "--autocorrect-all", "--auto-correct", "--fix-layout"];

pub const RUBY: Ecosystem = Ecosystem {
    manifests: &["Gemfile"],
    globs: &["*/Gemfile", "**/spec/**/*_spec.rb"],
    tools: &[
        Tool::new("rspec", Test),
        Tool::new("rails test", Test),
        Tool::new("rake test", Test),
        Tool::new("rake spec", Test),
        Tool::new("rubocop", Lint).unsafe_with(CORRECTING),
        Tool::new("standardrb", Lint),
    ],
    installers: &["bundle", "gem"],
    watchers: &["guard"],
    launch,
    propose,
    ..PLAIN
};

fn launch(project: &Project, invocation: &Invocation, words: Vec<String>) -> Launches {
    let launcher = if project.exists(&invocation.dir, "Gemfile")? { "bundle exec " } else { "" };
    Ok(vec![(launcher.to_owned() + &words.join(" "), invocation.dir.clone())])
}

fn propose(project: &Project, dir: &str) -> Result<Vec<Candidate>, Halt> {
    let specs = path_of(dir, "spec") + "/";
    let has_specs =
        project.listed.iter().any(|path| path.starts_with(&specs) && path.ends_with(".rb"));
    let mut lines = Vec::new();
    if project.exists(dir, ".rspec")? {
        lines.push(("rspec", ".rspec"));
    } else if has_specs {
        lines.push(("rspec", "spec"));
    } else if project.exists(dir, "Rakefile")? && project.exists(dir, "test")? {
        lines.push(("rake test", "Rakefile"));
    }
    if project.exists(dir, ".rubocop.yml")? {
        lines.push(("rubocop", ".rubocop.yml"));
    }
    let candidates = lines.iter().map(|(line, file)| tool(project, line, dir, &path_of(dir, file)));
    Ok(crate::machine::all(candidates)?.concat())
}
