//! The parts of a package.json that bear on checks.

use serde_json::Value;

pub struct Package(Value);

impl Package {
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(Value::is_object).map(Self)
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.0.get("scripts")?.get(name)?.as_str()
    }

    pub fn script_names(&self) -> impl Iterator<Item = &String> {
        self.0.get("scripts").and_then(Value::as_object).into_iter().flat_map(|all| all.keys())
    }

    /// The package manager that it asks for. This becomes a command, so it must be a known one.
    pub fn manager(&self) -> Option<&'static str> {
        let name = self.0.get("packageManager")?.as_str()?.split('@').next()?;
        ["npm", "pnpm", "yarn", "bun"].into_iter().find(|known| *known == name)
    }
}
