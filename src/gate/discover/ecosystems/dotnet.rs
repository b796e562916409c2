//! .NET: a solution, or else its test projects.

use super::{Ecosystem, PLAIN, tool};
use crate::gate::discover::Candidate;
use crate::gate::discover::project::{Project, is_sample};
use crate::gate::discover::tool::Tool;
use crate::gate::output::CheckKind::{Lint, Test};
use crate::gate::project::{shell, stem_and_extension};
use crate::machine::{self, Halt};

pub const DOTNET: Ecosystem = Ecosystem {
    globs: &["**/*.{sln,slnx,csproj,fsproj}"],
    tools: &[
        // CI builds in a step of its own. Here, these would test what was built before the work.
        Tool::new("dotnet test", Test).unsafe_with(&["--no-build", "--no-restore", "watch"]),
        Tool::new("dotnet format", Lint).checks_with(&["--verify-no-changes"]),
    ],
    propose,
    ..PLAIN
};

fn propose(project: &Project, _: &str) -> Result<Vec<Candidate>, Halt> {
    let with = |extensions: [&'static str; 2]| {
        let has_it = move |path: &&String| extensions.contains(&stem_and_extension(path).1);
        project.listed.iter().filter(has_it).filter(|path| !is_sample(path))
    };
    let solution = with(["sln", "slnx"]).min_by_key(|path| path.len());
    let is_tested = |path: &&String| !path.contains('/') || path.to_lowercase().contains("test");
    let targets: Vec<_> = match solution {
        Some(solution) => vec![solution],
        None => with(["csproj", "fsproj"]).filter(is_tested).collect(),
    };
    let test =
        |path: &String| tool(project, &format!("dotnet test {}", shell::quote(path)), "", path);
    Ok(machine::all(targets.into_iter().map(test))?.concat())
}
