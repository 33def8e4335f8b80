//! What the module of a suite implements.

use randlab_schema::diagnostics::Figures;
use randlab_schema::{EngineKind, Evidence, Metric, Status};
use serde::Serialize;

use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::{Definition, Demand, Installed, Refusal, SuiteRequest};

/// The settings in effect and what they will take, or why the suite will not run.
pub(crate) type Planned<Params> = Result<(Params, Demand), Refusal>;

/// A suite. Both of its engines yield the same statistics, and one piece of code judges them.
pub(crate) trait Adapter: Sync {
    /// The sizes and settings in effect. Its fields become the result's `settings`.
    type Params: Serialize + Sync;
    type Stats: Send;

    fn definition(&self) -> &'static Definition;

    /// Resolves a request, cheaply and without I/O. Called when planning and again when running.
    fn plan(&self, request: &SuiteRequest, engine: EngineKind) -> Planned<Self::Params>;

    /// Runs the native engine. Where only some rows finished, return those and report the rest
    /// through [`EngineContext::error`].
    fn native(
        &self,
        _params: &Self::Params,
        _engine: &Installed,
        _context: &EngineContext,
    ) -> Result<Self::Stats, Failure> {
        Err(Failure::new("this suite has no native engine"))
    }

    /// Runs the built-in engine, on a rayon pool of the size that the task was given.
    fn builtin(
        &self,
        _params: &Self::Params,
        _context: &EngineContext,
    ) -> Result<Self::Stats, Failure> {
        Err(Failure::new("this suite has no built-in engine"))
    }

    /// Applies the suite's own rule.
    fn assess(&self, params: &Self::Params, stats: &Self::Stats) -> Judged;

    /// Everything that the verdict should weigh, however unremarkable: the count matters too.
    fn evidence(&self, params: &Self::Params, stats: &Self::Stats) -> Vec<Evidence>;

    /// Why it would be wrong to pass although the evidence shows no fault: something failed or was
    /// asked for, and the evidence cannot speak for it.
    fn inconclusive_reason(&self, _params: &Self::Params, _assessment: &Judged) -> Option<String> {
        None
    }

    /// What the report can draw.
    fn figures(&self, _params: &Self::Params, _stats: &Self::Stats) -> Figures {
        Figures::default()
    }

    /// Writes the files that the suite offers under `raw/` from either engine.
    fn save(
        &self,
        _params: &Self::Params,
        _stats: &Self::Stats,
        _context: &EngineContext,
    ) -> Result<(), Failure> {
        Ok(())
    }

    /// Notes where the two engines differ. A suite with a built-in engine must compare something.
    fn compare(&self, _native: &Self::Stats, _builtin: &Self::Stats, _comparison: &mut Comparison) {
    }
}

/// Statistics, judged by their suite's own rule.
#[derive(Debug)]
pub(crate) struct Judged {
    pub status: Status,
    /// The bits tested, counted from the start of the input.
    pub consumed_bits: u64,
    pub metrics: Vec<Metric>,
    /// What is wrong with the data, in sentences. The first sentence of each stands as a heading.
    pub findings: Vec<String>,
    /// Tests that did not run, each with its reason.
    pub not_tested: Vec<String>,
    /// The names of the tests that the user chose not to run.
    pub left_out: Vec<String>,
    pub warnings: Vec<String>,
    /// What keeps these statistics from being a whole result.
    pub errors: Vec<String>,
    /// Whether a test was given up, so that the result is not normative whatever its size.
    pub unfinished: bool,
}

impl Judged {
    /// `failed` if any metric failed, else `passed`.
    pub fn of(metrics: Vec<Metric>, consumed_bits: u64) -> Self {
        let failed = metrics.iter().any(Metric::has_failed);
        Self {
            status: if failed {
                Status::Failed
            } else {
                Status::Passed
            },
            consumed_bits,
            metrics,
            findings: Vec::new(),
            not_tested: Vec::new(),
            left_out: Vec::new(),
            warnings: Vec::new(),
            errors: Vec::new(),
            unfinished: false,
        }
    }

    /// Adds a warning that also turns `passed` into `warning`.
    pub fn flag(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
        if self.status == Status::Passed {
            self.status = Status::Warning;
        }
    }
}
