//! gjrand's `mcp`, which runs thirteen programs from the `bin/` of its working directory.

mod notes;

use fs_err::File;
use notes::PROGRAM;
use randlab_parsers::gjrand::parse;
use randlab_schema::stats::gjrand::{Report, Subtest};
use randlab_schema::text::counted;
use randlab_schema::{EngineKind, Evidence, Log10P, Metric};
use randlab_system::Stdin;
use serde::Serialize;

use crate::adapter::{Adapter, Judged, Planned};
use crate::context::{EngineContext, Failure};
use crate::external::{TailQuality, finished_rows};
use crate::{Definition, Demand, Installed, SuiteRequest};

/// The first is also about the least that the `z9` subtest accepts.
const PROFILE_BYTES: [u64; 3] = [10 << 20, 100 << 20, 1 << 30];
const PROFILE_FLAGS: [&str; 3] = ["--tiny", "--small", "--standard"];
/// For the engine's report and lock. It takes only short, plain names.
const REPORT_FOLDER: &str = "out";
const FAILURE: f64 = 1e-6;
const WARNING: f64 = 0.1;

pub(crate) struct Mcp;

#[derive(Serialize)]
pub(crate) struct Params {
    bytes: u64,
}

impl Adapter for Mcp {
    type Params = Params;
    type Stats = Report;

    fn definition(&self) -> &'static Definition {
        &notes::MCP
    }

    fn plan(&self, request: &SuiteRequest, _: EngineKind) -> Planned<Params> {
        let available = request.supply.whole_bytes();
        let bytes = request.size(PROFILE_BYTES, PROFILE_BYTES[0], available);
        request.require_bytes(bytes)?;
        let demand = Demand {
            bytes,
            size: counted(bytes, "byte"),
            normative: bytes >= PROFILE_BYTES[1],
            // Fitted to 0.6, 2.4 and 16 s for the three profiles on one core of an AMD EPYC. Those
            // runs were of a reconstruction of `mcp`, not of the published program.
            seconds: 0.5 + bytes as f64 / 65e6,
            memory_bytes: 16 << 20,
            ..Demand::default()
        };
        Ok((Params { bytes }, demand))
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Report, Failure> {
        randlab_system::files::symlink(engine.folder.join("bin"), context.scratch().join("bin"))?;
        fs_err::create_dir(context.scratch().join(REPORT_FOLDER))?;
        let mut named_sizes = PROFILE_BYTES.into_iter().zip(PROFILE_FLAGS);
        let size = named_sizes
            .find(|&(bytes, _)| bytes == params.bytes)
            .map_or(params.bytes.to_string(), |(_, flag)| flag.to_owned());
        let mut command = engine.command(PROGRAM);
        command.args([&size, "-d", REPORT_FOLDER]);
        // It rewinds for each subtest, which silently fails on a pipe.
        let child = context.run(command, Stdin::File(File::open(context.input_path()?)?), "")?;
        let parsed = parse(&child.stdout, &child.stderr, params.bytes);
        Ok(finished_rows(parsed, &child, |error| context.error(error)))
    }

    fn assess(&self, _: &Params, report: &Report) -> Judged {
        let overall = report.overall.iter().map(|overall| {
            Metric::new("overall_p_value")
                .real(overall.p_value)
                .p_value(overall.p_value)
                .passed(overall.p_value > FAILURE)
                .detail("assessment", &overall.assessment)
        });
        let metrics = overall.chain(report.subtests.iter().map(metric)).collect();
        let bytes = report.subtests.iter().map(|subtest| subtest.bytes).max();
        let mut assessment = Judged::of(metrics, 8 * bytes.unwrap_or(0));
        let low = (report.subtests.iter()).filter(|subtest| subtest.p_value <= WARNING);
        let low: Vec<&str> = low.map(|subtest| subtest.name).collect();
        if !low.is_empty() {
            let low = low.join(", ");
            assessment.flag(format!("P is at most {WARNING} in {low}; chance alone does that to 1 or 2 of the 13 subtests"));
        }
        if (report.overall.as_ref()).is_some_and(|overall| overall.p_value <= WARNING) {
            assessment.flag(format!("the overall P is at most {WARNING}"));
        }
        assessment
    }

    /// The overall P only restates the smallest of these.
    fn evidence(&self, _: &Params, report: &Report) -> Vec<Evidence> {
        let weigh = |subtest: &Subtest| {
            let p_value = Log10P::of(subtest.p_value);
            let note = format!("gjrand gave a P of {p_value}");
            Evidence::new(subtest.name, TailQuality::Rough.bound(p_value), note)
        };
        report.subtests.iter().map(weigh).collect()
    }
}

/// By the suite's rule a low subtest neither passes nor fails: only the overall P can fail.
fn metric(subtest: &Subtest) -> Metric {
    Metric::new(subtest.name)
        .p_value(subtest.p_value)
        .passed((subtest.p_value > WARNING).then_some(true))
        .detail("bytes", subtest.bytes)
}
