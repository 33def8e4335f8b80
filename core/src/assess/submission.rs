//! `submission/`: what a lab uploads to NIST's Entropy Source Validation server. Nothing is sent.

use std::path::{Path, PathBuf};

use anyhow::Result;
use randlab_batteries::sp800_90b::{self, Samples};
use randlab_schema::Verdict;
use randlab_schema::assessment::{Assessment, Conditioning, SubmittedFile};
use randlab_schema::stats::entropy::{RESTARTS, Track};
use randlab_schema::text::grouped;
use randlab_system::files;
use ring::digest;
use serde_json::{Value, json};

use super::samples::BLOCK;

pub const FOLDER: &str = "submission";

const HASHES: &str = "SHA256SUMS";
const REGISTRATION: &str = "registration.json";
const RESULTS: &str = "results.csv";
const UPLOADS: &str = "uploads.json";

const UNSUPPORTED: &str = "a figure from an assessment that passes";

/// A submission that is being gathered in a scratch folder.
pub struct Submission {
    draft: PathBuf,
    pub files: Vec<SubmittedFile>,
}

impl Submission {
    pub fn begin(scratch: &Path) -> Result<Self> {
        let draft = scratch.join(FOLDER);
        fs_err::create_dir_all(&draft)?;
        Ok(Self {
            draft,
            files: Vec::new(),
        })
    }

    /// Adds `samples`, which start at `first` in the data set `name`, one a byte. The server takes
    /// only files of the standard size.
    pub fn add(&mut self, stem: &str, name: &str, first: u64, samples: &Samples) -> Result<()> {
        let (bit_width, samples) = (Some(samples.width()), samples.values());
        let [first, last] = [first, first + BLOCK - 1].map(grouped);
        let (file, content) = (
            format!("{stem}.bin"),
            format!("samples {first} to {last} of {name}"),
        );
        if samples.len() as u64 == BLOCK {
            files::write(&self.draft.join(&file), samples)?;
            let sha256 = hex::encode(digest::digest(&digest::SHA256, samples));
            self.files.push(SubmittedFile {
                file,
                sha256,
                content,
                bit_width,
            });
        }
        Ok(())
    }

    /// Moves it into `out`, in place of the `earlier` data sets. Other files there are left alone.
    pub fn commit(
        &self,
        assessment: &Assessment,
        results: &str,
        out: &Path,
        earlier: &[SubmittedFile],
    ) -> Result<()> {
        let folder = out.join(FOLDER);
        fs_err::create_dir_all(&folder)?;
        for SubmittedFile { file, .. } in &self.files {
            fs_err::rename(self.draft.join(file), folder.join(file))?;
        }
        let is_stale = |old: &&SubmittedFile| self.files.iter().all(|new| new.file != old.file);
        for name in earlier
            .iter()
            .filter(is_stale)
            .filter_map(|old| Path::new(&old.file).file_name())
        {
            files::remove_within(&folder, name.as_ref())?;
        }
        let hashes = self
            .files
            .iter()
            .map(|file| format!("{}  {}\n", file.sha256, file.file));
        files::write(&folder.join(HASHES), String::from_iter(hashes))?;
        files::write(&folder.join(RESULTS), results)?;
        let upload =
            |it: &SubmittedFile| json!({ "file": it.file, "dataFileSampleSize": it.bit_width });
        let uploads = Vec::from_iter(self.files.iter().map(upload));
        files::write_json(&folder.join(UPLOADS), &uploads)?;
        files::write_json(&folder.join(REGISTRATION), &registration(assessment))
    }
}

/// Stands for what only the submitter knows. The server refuses it, so it cannot be overlooked.
fn open(what: &str) -> Value {
    format!("TO BE FILLED IN: {what}").into()
}

fn registration(assessment: &Assessment) -> Value {
    let restarts = |what| {
        assessment
            .restart
            .as_ref()
            .map_or_else(|| open(what), |_| RESTARTS.into())
    };
    let supported = assessment
        .claim
        .or(assessment.largest_claim)
        .filter(|_| assessment.verdict == Verdict::Pass);
    json!([
        { "esvVersion": "1.0" },
        {
            "primaryNoiseSource": open("its name, in 64 characters at most"),
            "iidClaim": assessment.track == Track::Iid,
            "physical": open("true or false"),
            "additionalNoiseSources": open("true or false"),
            "bitsPerSample": assessment.source_width,
            "numberOfRestarts": restarts("the number of restarts"),
            "samplesPerRestart": restarts("the samples of each restart"),
            "numberOfOEs": open("the number of operating environments"),
            "hminEstimate": supported.map_or_else(|| open(UNSUPPORTED), Value::from),
            "conditioningComponent": Vec::from_iter(assessment.conditioning.iter().map(|found| component(found, supported))),
        }
    ])
}

/// Its entropies follow from the claim that is `supported`, and are never rounded up.
fn component(found: &Conditioning, supported: Option<f64>) -> Value {
    let Conditioning {
        conditioner,
        h_prime,
        bit_width,
        ..
    } = *found;
    let h_in = supported.map(|claim| rounded_down(f64::from(conditioner.n_in / bit_width) * claim));
    let h_out =
        h_in.map(|h_in| sp800_90b::conditioning(conditioner, h_in, h_prime, bit_width).h_out);
    let figure = |bits: Option<f64>| bits.map_or_else(|| open(UNSUPPORTED), Value::from);
    let (description, key, value) = match h_prime {
        None => (
            "its exact name in NIST's ACVTS, such as SHA2-256",
            "validationNumber",
            "its CAVP validation number",
        ),
        Some(_) => ("what the component is", "bijectiveClaim", "true or false"),
    };
    json!({
        "sequencePosition": 1,
        "vetted": h_prime.is_none(),
        "description": open(description),
        "minNin": conditioner.n_in,
        "nw": conditioner.nw,
        "nOut": conditioner.n_out,
        "minHin": figure(h_in),
        "hOut": figure(h_out.map(rounded_down)),
        key: open(value),
    })
}

/// To three decimals. The allowance keeps a figure such as 0.29 from falling by the error of its product.
pub fn rounded_down(bits: f64) -> f64 {
    (bits * 1000.0 + 1e-9).floor() / 1000.0
}
