//! Stands in for a suite whose adapter is not written yet. It refuses every request.

use randlab_schema::EngineKind;

use crate::{Definition, Demand, Engine, NativeEngine, Outcome, Refusal, Request, Site, Suite};

pub(crate) struct Pending;

impl Suite for Pending {
    fn definition(&self) -> &'static Definition {
        &Definition {
            title: "Not written yet",
            about: "",
            rule: "",
            has_builtin: false,
            native: &NativeEngine {
                name: "none",
                dependency: "none",
                programs: &["randlab-none"],
                companions: &[],
                version_probe: None,
            },
            settings: &[],
            tests: &[],
            headline_metrics: &[],
        }
    }

    fn demand(&self, _: &Request, _: EngineKind) -> Result<Demand, Refusal> {
        Err(Refusal::Unsupported(
            "its adapter is not written yet".to_owned(),
        ))
    }

    fn execute(&self, _: &Request, _: &[Engine], _: &Site<'_>) -> Vec<Outcome> {
        Vec::new()
    }
}
