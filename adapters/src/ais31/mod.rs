//! BSI AIS 31 V1: three procedures, each with the standard's one repeat.

mod assess;
mod compare;
mod evidence;
mod notes;
mod passes;
#[cfg(test)]
mod tests;
mod v3;

use passes::{Params, Stats, allows_repeat, readings};
use randlab_schema::stats::ais31::{P2_BITS, Pass, Procedure, Setup};
use randlab_schema::text::counted;
use randlab_schema::{EngineKind, Evidence};
use randlab_system::Stdin;
pub(crate) use v3::V3;

use crate::adapter::{Adapter, Judged, Planned};
use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::external::finished_rows;
use crate::{Definition, Demand, Installed, Refusal, SuiteRequest, Supply};

pub(crate) static T0: Ais31 = Ais31(Procedure::T0);
pub(crate) static T1_T5: Ais31 = Ais31(Procedure::T1T5);
pub(crate) static P2: Ais31 = Ais31(Procedure::P2);

/// The most bits a sample that BSI's program accepts.
const WIDEST_SAMPLE: u64 = 256;

pub(crate) struct Ais31(Procedure);

/// Runs a pass from byte 0 and, if the standard and the input allow, the repeat. `run` takes the
/// first byte and a prefix for its files, and says whether the engine got to the end.
fn with_repeat(
    params: &Params,
    context: &EngineContext,
    run: impl Fn(u64, &str) -> Result<(Pass, bool), Failure>,
) -> Result<Stats, Failure> {
    let (first, ended) = run(0, "")?;
    let repeat_start = params.repeat_start(&first);
    let fits = 8 * repeat_start + params.setup.bits() <= params.available_bits;
    let mut repeat = None;
    if ended && fits && allows_repeat(&first) {
        match run(repeat_start, "repeat-") {
            Ok((pass, _)) => repeat = Some(pass),
            Err(Failure(error)) => context.error(format!("the repeat broke: {error}")),
        }
    }
    Ok(Stats { first, repeat })
}

impl Adapter for Ais31 {
    type Params = Params;
    type Stats = Stats;

    fn definition(&self) -> &'static Definition {
        match self.0 {
            Procedure::T0 => &notes::T0,
            Procedure::T1T5 => &notes::T1_T5,
            Procedure::P2 => &notes::P2,
        }
    }

    fn plan(&self, request: &SuiteRequest, engine: EngineKind) -> Planned<Params> {
        let mut setup = Setup {
            procedure: self.0,
            bit_width: request.bit_width.into(),
        };
        if self.0 == Procedure::P2 {
            // P2 ignores the width, but BSI's program still checks it.
            setup.bit_width = setup.bit_width.min(WIDEST_SAMPLE);
        }
        if !(1..=WIDEST_SAMPLE).contains(&setup.bit_width) {
            return Err(Refusal::Unsupported(format!(
                "AIS 31 takes samples of 1 to {WIDEST_SAMPLE} bits"
            )));
        }
        request.require_bits(setup.bits())?;
        let twice = |bits: u64| bits.next_multiple_of(8) + bits;
        let available_bits = match request.supply {
            Supply::Endless => twice(setup.bits()),
            Supply::Bits(bits) if bits < twice(setup.bits()) => bits.min(setup.max_bits()),
            Supply::Bits(bits) => bits.min(twice(setup.max_bits())),
        };
        let builtin = engine == EngineKind::Builtin;
        let demand = Demand {
            bytes: available_bits.div_ceil(8),
            size: match available_bits >= twice(setup.bits()) {
                true => counted(setup.bits(), "bit") + ", with room for a repeat",
                false => counted(setup.bits(), "bit"),
            },
            normative: true,
            // BSI's program was timed on one core of an AMD EPYC, Java's start included. The figure
            // for the built-in engine is a guess.
            seconds: match (builtin, self.0) {
                (true, _) => 0.02,
                (false, Procedure::T0) => 1.1,
                (false, Procedure::T1T5) => 4.6,
                (false, Procedure::P2) => 1.8,
            },
            memory_bytes: if builtin { 8 << 20 } else { 200 << 20 },
            parallel: builtin && self.0 == Procedure::T1T5,
            ..Demand::default()
        };
        let params = Params {
            setup,
            available_bits,
        };
        Ok((params, demand))
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Stats, Failure> {
        let setup = params.setup;
        with_repeat(params, context, |offset, prefix| {
            // The engine writes a file beside its input, and slowly reads all that it is given.
            let file = format!("{prefix}input.bin");
            context.private_copy(&file, offset, setup.bits().div_ceil(8))?;
            let mut command = engine.command(notes::LAUNCHER);
            command.args([
                file,
                setup.procedure.to_string(),
                setup.bit_width.to_string(),
            ]);
            let finished = context.run(command, Stdin::Empty, prefix)?;
            let parsed = randlab_parsers::ais31::parse(&finished.stdout, setup)
                .map_err(|error| finished.require_success().err().unwrap_or(error.into()))?;
            let ended = parsed.error.is_none() && finished.reason.is_success();
            Ok((
                finished_rows(parsed, &finished, |error| context.error(error)),
                ended,
            ))
        })
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Stats, Failure> {
        let setup = params.setup;
        with_repeat(params, context, |offset, _| {
            // T8 reads on only in whole bytes, so that it never takes padding for data.
            let readable = (params.available_bits / 8 - offset).min(setup.max_bits() / 8);
            let mut bytes = vec![0; readable.max(setup.bits().div_ceil(8)) as usize];
            context.read_at(offset, &mut bytes)?;
            let pass = randlab_batteries::ais31::run(setup, &bytes);
            let pass = pass.ok_or_else(|| Failure::new("the input is too short"))?;
            if let Some(last) = readings(&pass).last()
                && let Some(needed) = assess::bits_that_t8_lacks(last)
            {
                let message = format!(
                    "T8 has too little data: T6 and T7 took more than usual of the {}, so it needs {}",
                    counted(P2_BITS, "bit"),
                    counted(offset + needed.div_ceil(8), "byte"),
                );
                // Two failures are final whatever T8 would say, and so is one without a repeat.
                if pass.failures() > 0 {
                    context.warn(message)
                } else {
                    context.error(message)
                }
            }
            Ok((pass, true))
        })
    }

    fn assess(&self, params: &Params, stats: &Stats) -> Judged {
        assess::of(params, stats)
    }

    fn evidence(&self, params: &Params, stats: &Stats) -> Vec<Evidence> {
        evidence::of(params.setup, stats)
    }

    fn compare(&self, native: &Stats, builtin: &Stats, comparison: &mut Comparison) {
        compare::stats(native, builtin, comparison);
    }
}
