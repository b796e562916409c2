//! Go: modules, and the workspaces of go.work.

use super::{Ecosystem, PLAIN, tool};
use crate::gate::discover::Candidate;
use crate::gate::discover::project::{Project, path_of};
use crate::gate::discover::tool::Tool;
use crate::gate::discover::workspace::{self, Member, Package};
use crate::gate::output::CheckKind::{Lint, Test};
use crate::gate::project::join;
use crate::machine::{self, Halt};

pub const GO: Ecosystem = Ecosystem {
    manifests: &["go.mod"],
    globs: &["**/go.mod"],
    tools: &[
        Tool::new("go test", Test).unsafe_with(&["-update"]).for_one_package(),
        Tool::new("go vet", Lint).for_one_package(),
        Tool::new("golangci-lint run", Lint).for_one_package(),
        Tool::new("staticcheck", Lint).for_one_package(),
    ],
    installers: &["go"],
    members,
    propose,
    ..PLAIN
};

/// gofmt lists the files that it would change, but exits with 0 all the same.
const GOFMT: &str = "! gofmt -l . | grep -v ^vendor/";

/// The words of a go.mod or go.work, which name modules and folders and little else.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter_map(|line| line.split("//").next());
    code.flat_map(str::split_whitespace).map(|word| word.trim_matches(['"', '(', ')']))
}

fn members(project: &Project) -> Result<Vec<Package>, Halt> {
    let work = project.text("", "go.work")?;
    let used: Vec<_> = words(&work).filter_map(|word| join("", word)).collect();
    let dirs = project.folders_of("go.mod").filter(|dir| used.iter().any(|one| one == dir));
    let members = machine::all([""].into_iter().chain(dirs).map(|dir| {
        let manifest = project.text(dir, "go.mod")?;
        let mut names = words(&manifest).skip_while(|word| *word != "module").skip(1);
        let name = names.next().unwrap_or_default().to_owned();
        Ok(Member { dir: dir.to_owned(), name, dependencies: names.map(str::to_owned).collect() })
    }))?;
    let mut packages = workspace::packages(&members);
    // In a workspace, a module may import another without requiring it.
    let named = members.iter().filter(|member| !member.name.is_empty() && !packages.is_empty());
    let named: Vec<_> = named.collect();
    let search = |member: &&Member| project.files_with(&format!("\"{}", member.name), "**/*.go");
    for (member, importers) in named.iter().zip(machine::all(named.iter().map(search))?) {
        let imports_it = |one: &&mut Package| {
            let is_inside = |path: &String| path.starts_with(&format!("{}/", one.dir));
            one.dir != member.dir && importers.iter().any(is_inside)
        };
        packages.iter_mut().filter(imports_it).for_each(|one| one.needs.push(member.dir.clone()));
    }
    Ok(packages)
}

fn propose(project: &Project, dir: &str) -> Result<Vec<Candidate>, Halt> {
    if !project.exists(dir, "go.mod")? {
        return Ok(Vec::new());
    }
    let mut candidates =
        tool(project, "go vet ./...; go test ./...", dir, &path_of(dir, "go.mod"))?;
    candidates.iter_mut().for_each(|candidate| candidate.check.optional = false);
    let settings = project.first("", &[".golangci.yml", ".golangci.yaml", ".golangci.toml"])?;
    if let Some(source) = settings.or(project.workflows.naming("golangci-lint")) {
        candidates.extend(tool(project, "golangci-lint run", dir, source)?);
    }
    if let Some(source) = project.workflows.naming("staticcheck") {
        candidates.extend(tool(project, "staticcheck ./...", dir, source)?);
    }
    let formats = project.workflows.naming("gofmt").or(project.workflows.naming("go fmt"));
    candidates.extend(formats.map(|source| Candidate::new(GOFMT, dir, Lint, source)));
    Ok(candidates)
}
