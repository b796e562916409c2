//! Reads a justfile's recipes, without evaluating its expressions.

pub const NAMES: [&str; 3] = ["justfile", "Justfile", ".justfile"];

/// The recipe's commands, after a `just` command for each recipe that it depends on.
pub fn commands(text: &str, recipe: &str) -> Option<Vec<String>> {
    let text = text.replace("\\\n", " ");
    let mut lines = text.lines();
    let (parameters, dependencies) = lines.find_map(|line| {
        let (head, dependencies) = line.trim_start_matches('@').split_once(':')?;
        let parameters = head.strip_prefix(recipe)?;
        let is_it = parameters.is_empty() || parameters.starts_with(' ');
        (is_it && !dependencies.starts_with('=')).then_some((parameters, dependencies))
    })?;
    let dependencies = dependencies.split('#').next()?.split([' ', '(', ')']);
    let is_name = |word: &&str| word.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let mut commands: Vec<_> =
        dependencies.filter(is_name).map(|name| format!("just {name}")).collect();
    for line in lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t'])) {
        let mut command = line.trim().trim_start_matches(['@', '-']).to_owned();
        // A parameter such as `*args` is empty, since a check passes none.
        for name in parameters.split(' ').filter_map(|word| word.strip_prefix('*')) {
            let name = name.split('=').next()?;
            command = command.replace(&format!("{{{{{name}}}}}"), "");
            command = command.replace(&format!("{{{{ {name} }}}}"), "");
        }
        commands.push(command);
    }
    Some(commands)
}
