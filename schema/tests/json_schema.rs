//! The JSON Schemas under `docs/schema/` are generated from the types. To write them again:
//! `UPDATE_SCHEMAS=1 cargo test -p randlab-schema --test json_schema`.

use std::fs;
use std::path::Path;

use randlab_schema::assessment::Assessment;
use randlab_schema::{Manifest, StudySummary, Summary};
use schemars::schema_for;

#[test]
fn the_published_schemas_match_the_types() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/schema");
    for (name, schema) in [
        ("manifest", schema_for!(Manifest)),
        ("summary", schema_for!(Summary)),
        ("assessment", schema_for!(Assessment)),
        ("study", schema_for!(StudySummary)),
    ] {
        let path = folder.join(format!("{name}.schema.json"));
        let generated = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, &generated).unwrap();
        }
        assert!(
            fs::read_to_string(&path).unwrap() == generated,
            "{name}: set UPDATE_SCHEMAS=1"
        );
    }
}
