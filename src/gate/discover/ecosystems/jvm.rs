//! Java, Kotlin and Scala: Maven and Gradle.

use super::{Ecosystem, PLAIN};
use crate::gate::discover::Candidate;
use crate::gate::discover::project::{Project, path_of};
use crate::gate::output::CheckKind::Test;
use crate::machine::Halt;

const GRADLE: [&str; 4] =
    ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

pub const JVM: Ecosystem = Ecosystem {
    manifests: &["pom.xml", "build.gradle", "build.gradle.kts"],
    globs: &["*/{pom.xml,build.gradle,build.gradle.kts}"],
    propose,
    ..PLAIN
};

fn propose(project: &Project, dir: &str) -> Result<Vec<Candidate>, Halt> {
    let candidate = if project.exists(dir, "pom.xml")? {
        let maven = if project.exists(dir, "mvnw")? { "./mvnw" } else { "mvn" };
        let command = format!("{maven} -B test --fail-at-end");
        let mut candidate = Candidate::new(command, dir, Test, &path_of(dir, "pom.xml"));
        candidate.check.report = Some("**/target/surefire-reports/TEST-*.xml".to_owned());
        candidate
    } else if let Some(file) = project.first(dir, &GRADLE)? {
        let gradle = if project.exists(dir, "gradlew")? { "./gradlew" } else { "gradle" };
        // `check` adds the linters, and `build` includes it.
        let is_named = |task| project.workflows.naming(&format!("gradlew {task}")).is_some();
        let task = if is_named("check") || is_named("build") { "check" } else { "test" };
        Candidate::new(format!("{gradle} {task} --continue"), dir, Test, &path_of(dir, file))
    } else {
        return Ok(Vec::new());
    };
    Ok(vec![candidate])
}
