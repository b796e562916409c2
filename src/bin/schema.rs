//! Prints the JSON Schema of `afterturn.yaml`, for editors.

use afterturn::policy::Policy;
use schemars::generate::SchemaSettings;

fn main() {
    // Draft 7 is the one that every editor's YAML support reads.
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Policy>();
    schema.insert("title".into(), "afterturn.yaml".into());
    // A file that holds only comments is null.
    schema.insert("type".into(), ["object", "null"].into());
    println!("{:#}", schema.as_value());
}
