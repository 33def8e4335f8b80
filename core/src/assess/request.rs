//! What is asked of an assessment, as plain data.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use randlab_adapters::{Engine, MIN_ENTROPY, Tools, suite};
use randlab_input::{BitOrder, Decoding};
use randlab_schema::assessment::Conditioner;
use randlab_schema::stats::entropy::Track;
use randlab_system::places;

use crate::request::{Engine as EngineChoice, Request};

/// 2^-20, the health tests' chance of a false alarm in the standard's examples (4.4).
pub const DEFAULT_ALPHA: f64 = 1.0 / (1 << 20) as f64;

/// The data of a noise source, and what is claimed of it.
#[derive(Clone, Debug)]
pub struct AssessRequest {
    /// The raw captures, their decoding, `--bytes`, the engine and the cores.
    pub data: Request,
    /// In bits a sample.
    pub claim: Option<f64>,
    /// A file of 1,000 restarts, or a folder with a file for each. Decoded as the captures are.
    pub restart: Option<PathBuf>,
    pub track: Track,
    pub alpha: f64,
    pub conditioner: Option<Conditioner>,
    /// The output of a conditioner that is not vetted.
    pub conditioned: Option<PathBuf>,
    pub sweep: bool,
}

impl AssessRequest {
    /// How the captures are read. Samples are read whole, and `--keep-bits` is applied later, since
    /// the bits that are dropped show hum and drift. Only reversed samples are left to the decoder.
    pub fn decoding(&self) -> Decoding {
        let decoding = self.data.decoding.clone().values_as_they_are();
        match decoding.bit_order {
            Some(BitOrder::Lsb) => decoding,
            _ => decoding.with_whole_samples(),
        }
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
