//! What is asked of an assessment, as plain data.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use randlab_adapters::{Engine, MIN_ENTROPY, Tools, suite};
use randlab_input::{BitOrder, Decoding, reverse_if};
use randlab_options::Command::{Assess, Extract, Health};
use randlab_options::options;
use randlab_options::parse::{by, one_of, path, switch};
use randlab_schema::assessment::{Conditioner, ConditionerInput};
use randlab_schema::stats::entropy::Track;
use randlab_system::places;

use super::samples::Bits;
use crate::request::{Engine as EngineChoice, Request};

/// 2^-20, the health tests' chance of a false alarm in the standard's examples (4.4).
const DEFAULT_ALPHA: f64 = 1.0 / (1 << 20) as f64;

options! {
    /// The data of a noise source, and what is claimed of it.
    #[derive(Clone, Debug)]
    pub struct AssessRequest in "Options" for &[Assess], methods assess_methods {
        /// The min-entropy that is claimed, in bits a sample
        #[option(claim(f64), "H", by(entropy), resume: same, commands: &[Assess, Health, Extract])]
        claim: Option<f64>,
        /// 1,000 restarts of 1,000 samples, in the captures' format: one file, or a folder with a file
        /// for each restart
        #[option(restart(path), "FILE|FOLDER", path::<PathBuf>(), resume: same)]
        restart: Option<PathBuf>,
        /// `iid` claims that the samples are independent and identically distributed, and tests that
        /// [default: non-iid]
        #[option(track(text), "TRACK", one_of::<Track>(), resume: same)]
        track: Track = Track::NonIid,
        /// The health tests' chance of a false alarm [default: 2^-20]
        #[option(alpha(f64), "P", by(alpha), resume: same, commands: &[Assess, Health])]
        alpha: f64 = DEFAULT_ALPHA,
        /// A conditioning component's bits in, bits out and narrowest width inside: `512,256,256`
        #[option(conditioner(text), "N_IN,N_OUT,WIDTH", by(conditioner), resume: same)]
        conditioner: Option<Conditioner>,
        /// What goes into that component: `whole` samples, or only the `kept` bits [default: whole]
        #[option(conditioner_input(text), "WHAT", one_of::<ConditionerInput>(), resume: same)]
        conditioner_input: ConditionerInput,
        /// That component's output, if it is not a vetted one
        #[option(conditioned(path), "FILE", path::<PathBuf>(), resume: same)]
        conditioned: Option<PathBuf>,
        /// Find which bits of each sample to keep. Samples wider than 8 bits get this anyway
        #[option(sweep(), "", switch(), resume: same)]
        sweep: bool,
    }
    nested {
        /// The raw captures, their decoding, `--bytes`, the engine and the cores.
        data: Request,
    }
    other {
        /// The bits that a sweep may not choose.
        dropped_bits: u64,
    }
}

impl AssessRequest {
    /// How the captures are read. Samples are read whole, and `--keep-bits` is applied later, since
    /// the bits that are dropped show hum and drift.
    pub fn decoding(&self) -> Decoding {
        (self.data.decoding.clone().values_as_they_are()).with_whole_samples()
    }

    pub(crate) fn reverses(&self) -> bool {
        self.data.decoding.bit_order == Some(BitOrder::Lsb)
    }

    /// Where `bits` lie in samples of this `width` once they are read, and the other way round.
    pub(crate) fn as_read(&self, bits: Bits, width: u32) -> Bits {
        Bits(reverse_if(self.reverses(), bits.0, width))
    }

    /// The bits that `--keep-bits` names, in samples of this `width`.
    pub(crate) fn kept_bits(&self, width: u32) -> Result<Option<Bits>> {
        let kept = self.data.decoding.keep_bits.map(|it| Bits(it.bits()));
        if let Some(bits) = kept.filter(|bits| bits.0.unbounded_shr(width) != 0) {
            bail!(
                "`--keep-bits {bits}` names a bit that {width}-bit samples lack; give their `--bit-width`"
            );
        }
        Ok(kept)
    }

    /// Refuses what no data could make right, and finds the engines. The built-in one gives the same
    /// figures as NIST's tool in a small part of the time, so `auto` takes it.
    pub(super) fn engines(&self) -> Result<Vec<Engine>> {
        ensure!(
            !self.data.inputs.is_empty(),
            "name the raw captures: `randlab assess FILE...`"
        );
        ensure!(
            !(self.sweep && self.data.decoding.keep_bits.is_some()),
            "`--sweep` chooses the bits itself; give either it or `--keep-bits`"
        );
        ensure!(
            self.conditioned.is_none() || self.conditioner.is_some(),
            "`--conditioned` needs the component's sizes: `--conditioner N_IN,N_OUT,WIDTH`"
        );
        let native = || {
            let program = suite(MIN_ENTROPY.0)
                .definition()
                .native
                .context("there is no native engine")?;
            let tools = Tools {
                root: places::tools_root(self.data.tools_root.clone())?,
            };
            let installed = tools.find(program).with_context(|| {
                format!(
                    "NIST's tool is not installed; run `{}`",
                    program.install_command()
                )
            })?;
            anyhow::Ok(Engine::Native(Box::new(installed)))
        };
        Ok(match self.data.engine {
            EngineChoice::Auto | EngineChoice::Builtin => vec![Engine::Builtin],
            EngineChoice::Native => vec![native()?],
            EngineChoice::Both => vec![native()?, Engine::Builtin],
        })
    }
}

/// An amount of entropy in bits.
pub fn entropy(text: &str) -> Result<f64> {
    let bits = text
        .parse()
        .ok()
        .filter(|&bits: &f64| bits.is_finite() && bits > 0.0);
    bits.context("give a number of bits above zero, such as `0.8`")
}

/// `2^-20` or `1e-6`.
pub(crate) fn chance(text: &str) -> Option<f64> {
    match text.strip_prefix("2^").or(text.strip_prefix("2**")) {
        Some(power) => power.parse().map(f64::exp2).ok(),
        None => text.parse().ok(),
    }
}

fn alpha(text: &str) -> Result<f64> {
    let alpha = chance(text).filter(|alpha| (1e-100..=0.01).contains(alpha));
    alpha.context("give a chance from 1e-100 to 0.01; the standard suggests `2^-20` to `2^-40`")
}

/// `N_IN,N_OUT,WIDTH`, in bits.
pub fn conditioner(text: &str) -> Result<Conditioner> {
    let sizes: Option<Vec<u32>> = text
        .split(',')
        .map(|size| size.trim().parse().ok())
        .collect();
    match sizes.as_deref() {
        Some(sizes @ &[n_in, n_out, nw]) if !sizes.contains(&0) => {
            Ok(Conditioner { n_in, n_out, nw })
        }
        _ => bail!(
            "give the bits going in, the bits coming out and the narrowest width inside, such as `512,256,256`"
        ),
    }
}
