//! JavaScript and TypeScript: the scripts in package.json, and npm, pnpm, Yarn and Bun workspaces.

use super::{Ecosystem, Launches};
use crate::gate::discover::project::{Project, entries, is_sample, path_of, texts};
use crate::gate::discover::tool::Tool;
use crate::gate::discover::workspace::{self, Member, Package};
use crate::gate::discover::{Candidate, Standing};
use crate::gate::output::CheckKind::{self, Build, Lint, Test, Typecheck};
use crate::gate::project::{Invocation, shell};
use crate::machine::{self, Halt};
use serde_json::Value;

const UPDATING: &[&str] = &["-u", "--update", "--updateSnapshot", "--update-snapshots"];

pub const NODE: Ecosystem = Ecosystem {
    manifests: &["package.json"],
    globs: &["**/package.json"],
    tools: &[
        Tool::new("vitest", Test).unsafe_with(&["-u", "--update", "-w", "watch", "dev", "--ui"]),
        Tool::new("jest", Test).unsafe_with(UPDATING).bails_with(&["-b"]),
        Tool::new("node --test", Test).unsafe_with(&["--test-update-snapshots"]),
        Tool::new("bun test", Test).unsafe_with(UPDATING),
        Tool::new("mocha", Test).unsafe_with(&["-w"]).bails_with(&["-b"]).for_one_package(),
        Tool::new("ava", Test).unsafe_with(&["-u", "--update-snapshots", "-w"]).for_one_package(),
        Tool::new("tsc", Typecheck).unsafe_with(&["-w"]).for_one_package(),
        Tool::new("tsgo", Typecheck).for_one_package(),
        Tool::new("vue-tsc", Typecheck).unsafe_with(&["-w"]).for_one_package(),
        Tool::new("svelte-check", Typecheck).for_one_package(),
        Tool::new("tsd", Typecheck).for_one_package(),
        Tool::new("eslint", Lint),
        Tool::new("oxlint", Lint).unsafe_with(&["--fix-suggestions", "--fix-dangerously"]),
        Tool::new("biome", Lint).unsafe_with(&["--unsafe"]),
        Tool::new("prettier", Lint)
            .checks_with(&["--check", "-c", "--list-different", "-l"])
            .unsafe_with(&["-w"]),
        Tool::new("oxfmt", Lint).checks_with(&["--check", "--list-different"]),
        Tool::new("dprint check", Lint),
        Tool::new("knip", Lint),
        Tool::new("standard", Lint),
        Tool::new("stylelint", Lint),
        Tool::new("xo", Lint),
    ],
    installers: &["bun", "npm", "playwright", "pnpm", "yarn"],
    watchers: &["chokidar", "nodemon", "onchange"],
    builders: &[
        "api-extractor",
        "astro",
        "babel",
        "bunchee",
        "del",
        "esbuild",
        "microbundle",
        "nest",
        "next",
        "ng",
        "nuxt",
        "parcel",
        "pkgroll",
        "premove",
        "publint",
        "rimraf",
        "rolldown",
        "rollup",
        "swc",
        "tsdown",
        "tsup",
        "unbuild",
        "vite",
        "webpack",
    ],
    installs_its_tools: true,
    launch,
    members,
    propose,
};

/// Of each list, the first script that can be run counts.
const SCRIPTS: &[(CheckKind, &[&str])] = &[
    (Build, &["build", "compile"]),
    (Test, &["test", "test:ci", "test:run", "test:unit", "tests"]),
    (
        Typecheck,
        &[
            "typecheck",
            "type-check",
            "check-types",
            "check:types",
            "types:check",
            "test:types",
            "lint:types",
            "types",
            "tsc",
        ],
    ),
    (Lint, &["lint:check", "lint", "check"]),
    (Lint, &["format:check", "fmt:check", "check:format", "prettier:check", "format-check"]),
];

fn manager(project: &Project, dir: &str) -> Result<&'static str, Halt> {
    let locks = ["pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "bun.lock", "bun.lockb"];
    for dir in [dir, ""] {
        let manifest = project.data(dir, "package.json")?;
        let named = manifest["packageManager"].as_str().or(project.first(dir, &locks)?);
        // This becomes a command, so it must be a known one.
        let known = ["npm", "pnpm", "yarn", "bun"];
        let is_named = |manager: &&str| named.is_some_and(|name| name.starts_with(manager));
        if let Some(manager) = known.into_iter().find(is_named) {
            return Ok(manager);
        }
    }
    Ok("npm")
}

fn launch(project: &Project, invocation: &Invocation, words: Vec<String>) -> Launches {
    let launcher = match manager(project, &invocation.dir)? {
        _ if matches!(invocation.program(), "node" | "bun") => "",
        "pnpm" => "pnpm exec ",
        "yarn" => "yarn run ",
        "bun" => "bun run ",
        _ => "npx --no-install ",
    };
    Ok(vec![(format!("{launcher}{}", words.join(" ")), invocation.dir.clone())])
}

fn members(project: &Project) -> Result<Vec<Package>, Halt> {
    let (root, pnpm) =
        (project.data("", "package.json")?, project.data("", "pnpm-workspace.yaml")?);
    let listed = [&root["workspaces"], &root["workspaces"]["packages"], &pnpm["packages"]];
    let globs: Vec<_> = listed.into_iter().flat_map(texts).collect();
    let dirs = project.folders_of("package.json").filter(|dir| workspace::is_member(&globs, dir));
    let members = machine::all([""].into_iter().chain(dirs).map(|dir| {
        let manifest = project.data(dir, "package.json")?;
        let lists = entries(&manifest).filter(|(key, _)| key.ends_with("ependencies"));
        // A dependency may be known by another name: `workspace:core@*` or `file:../core`.
        let spellings = |(name, range): (&String, &Value)| {
            let (protocol, target) =
                range.as_str().and_then(|it| it.split_once(':')).unwrap_or_default();
            let alias = target.rsplit_once('@').map_or(target, |(name, _)| name);
            let is_path = matches!(protocol, "file" | "link" | "portal") || target.starts_with('.');
            [
                name.clone(),
                if is_path { format!("./{}", path_of(dir, target)) } else { alias.to_owned() },
            ]
        };
        let dependencies = lists.flat_map(|(_, list)| entries(list)).flat_map(spellings);
        Ok(Member {
            dir: dir.to_owned(),
            name: manifest["name"].as_str().unwrap_or_default().to_owned(),
            dependencies: dependencies.filter(|name| !name.is_empty()).collect(),
        })
    }))?;
    Ok(workspace::packages(&members))
}

fn script(project: &Project, dir: &str, name: &str) -> Result<Option<String>, Halt> {
    if !project.data(dir, "package.json")?["scripts"][name].is_string() {
        return Ok(None);
    }
    let name = name.split(':').map(shell::quote).collect::<Vec<_>>().join(":");
    Ok(Some(format!("{} run {name}", manager(project, dir)?)))
}

fn propose(project: &Project, dir: &str) -> Result<Vec<Candidate>, Halt> {
    let (path, manifest) = (path_of(dir, "package.json"), project.data(dir, "package.json")?);
    if !manifest.is_object() && project.exists(dir, "package.json")? {
        // It does not parse. Running its `test` script will show the agent why.
        return Ok(vec![Candidate::new("npm run test", dir, Test, &path)]);
    }
    let mut candidates = Vec::new();
    for (kind, names) in SCRIPTS.iter().filter(|(kind, _)| *kind == Test || !is_sample(dir)) {
        let present = names.iter().filter(|name| manifest["scripts"].get(name).is_some());
        for (at, name) in present.enumerate() {
            let Some(command) = script(project, dir, name)? else { continue };
            let source = format!("the \"{name}\" script in {path}");
            let candidate = Candidate::new(command, dir, *kind, &source);
            let standing = if at == 0 { Standing::Named } else { Standing::Fallback };
            candidates.push(Candidate { standing, ..candidate });
        }
    }
    Ok(candidates)
}

/// `pnpm test --coverage` as this project's package manager runs that script, with no arguments.
pub fn script_command(project: &Project, invocation: &Invocation) -> Result<Option<String>, Halt> {
    let words: Vec<_> = invocation.words.iter().map(String::as_str).collect();
    let name = match words.as_slice() {
        _ if !invocation.scripts_of_members().is_empty() => return Ok(None),
        ["npm", "t", ..] => "test",
        ["bun", "test", ..] | ["npm", "ci", ..] => return Ok(None),
        ["npm" | "pnpm" | "yarn" | "bun", "run" | "run-script", name, ..]
        | ["node", "--run", name, ..]
        | ["npm" | "pnpm" | "yarn" | "bun" | "nr", name, ..] => name,
        _ => return Ok(None),
    };
    script(project, &invocation.dir, name)
}

/// For `pnpm -r test` and its kin: that script in each package that has it.
pub fn scripts_of_members(
    project: &Project,
    invocation: &Invocation,
    origin: &Candidate,
) -> Result<Vec<Candidate>, Halt> {
    let mut candidates = Vec::new();
    for name in invocation.scripts_of_members().into_iter().filter(|_| invocation.dir.is_empty()) {
        let kind = Some(CheckKind::of(name)).filter(|kind| *kind != CheckKind::Runtime);
        let kind = if name == "test" { Test } else { kind.unwrap_or(origin.check.kind) };
        for dir in project.members_of(&NODE).filter(|dir| kind == Test || !is_sample(dir)) {
            let package = project.data(dir, "package.json")?;
            let names = [dir, package["name"].as_str().unwrap_or_default()];
            let command = script(project, dir, name)?.filter(|_| is_selected(invocation, &names));
            candidates.extend(command.map(|command| origin.becoming(command, dir, kind)));
        }
    }
    Ok(candidates)
}

/// Whether it is a `tsc` that writes its output.
pub fn emits(project: &Project, invocation: &Invocation) -> Result<bool, Halt> {
    if invocation.program() != "tsc" || invocation.has_option(&["--noEmit"]) {
        return Ok(false);
    }
    let named = invocation.operands().find(|operand| operand.ends_with(".json"));
    let own = project.data(&invocation.dir, named.unwrap_or("tsconfig.json"))?;
    let base = project.data(&invocation.dir, own["extends"].as_str().unwrap_or("tsconfig.json"))?;
    Ok([own, base].iter().find_map(|one| one["compilerOptions"]["noEmit"].as_bool()) != Some(true))
}

/// Whether the `--filter` options of the command, if it has any, leave the package in.
fn is_selected(invocation: &Invocation, names: &[&str]) -> bool {
    let words = invocation.words.iter().flat_map(|word| word.splitn(2, '='));
    let filters =
        words.clone().zip(words.skip(1)).filter(|(it, _)| matches!(*it, "--filter" | "-F"));
    let matches = |glob: &str| {
        let glob =
            glob.trim_start_matches(['!', '{']).trim_matches(['.', '}']).trim_start_matches('/');
        glob == "*" || names.iter().any(|name| glob_match::glob_match(glob, name))
    };
    let (excluding, including): (Vec<_>, Vec<_>) =
        filters.map(|(_, glob)| glob).partition(|glob| glob.starts_with('!'));
    !excluding.into_iter().any(matches)
        && (including.is_empty() || including.into_iter().any(matches))
}
