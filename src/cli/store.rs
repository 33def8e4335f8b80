//! `randlab load`, `ls`, `cat`, `rm` and `rm-all`.

use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::ValueHint;
use clap_complete::ArgValueCandidates;
use indicatif::DecimalBytes;
use randlab_core::Request;
use randlab_options::Command;
use randlab_schema::text::{counted, grouped};
use randlab_system::Cancel;
use serde_json::json;

use crate::flags::{Flags, store_candidates};
use crate::input::{self, Input, Origin};
use crate::report::table::Tone;
use crate::store::{self, Draft, Naming, Store};
use crate::{files, ui};

const LOAD_EXAMPLES: &str = "\
Examples:
  randlab load capture.hex
  randlab load log.csv --format ints --column adc --bit-width 12 --name board-7
  randlab load /dev/hwrng --bytes 12500000 --name hwrng";

#[derive(clap::Args)]
#[command(after_help = LOAD_EXAMPLES, mut_arg("timeout", |timeout| timeout.help("Keep what has come once a live source is silent for this long: 90, 30s, 10m")))]
pub struct LoadArgs {
    /// A file, a device, or `-` for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,

    /// What to call the store [default: after the file]
    #[arg(long, add = ArgValueCandidates::new(store_candidates))]
    name: Option<String>,

    /// Replace the store of that name, and its runs
    #[arg(long)]
    overwrite: bool,

    /// Keep only this many decoded bytes; a device needs it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    bytes: Option<u64>,

    #[command(flatten)]
    flags: Flags<{ Command::Load as usize }>,
}

impl LoadArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<()> {
        let request = self.flags.0.over(Request::default())?;
        let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let draft = Draft::begin(match (self.name, self.overwrite) {
            (name, true) => Naming::Overwrite(name.unwrap_or_else(|| Naming::name_from(&stem))),
            (Some(name), false) => Naming::New(name),
            (None, false) => Naming::Generated(Naming::name_from(&stem)),
        })?;
        let mut input = Input::open(
            &Origin::from(self.file.clone()),
            &request.decoding,
            request.asked(),
            &ui::monitor(cancel),
        )?;
        ensure!(
            self.bytes.is_some() || !input.is_device(),
            "`{}` is a device and may never end; say how much to keep with `--bytes N`",
            self.file.display()
        );
        input.save(self.bytes, draft.folder())?;
        cancel.check()?;
        let store = draft.commit(input.record()?)?;
        store.warnings().iter().for_each(ui::warn);
        Ok(ui::print(describe(&store)?)?)
    }
}

/// What was understood, for the user to check.
fn describe(store: &Store) -> Result<String> {
    const SHOWN_VALUES: usize = 16;
    let (name, record) = (store.name(), store.input());
    let mut start = Vec::new();
    fs_err::File::open(store.data_path())?
        .take(8 * SHOWN_VALUES as u64)
        .read_to_end(&mut start)?;
    let samples = record.bits / u64::from(record.bit_width.max(1));
    let values = input::first_samples(&start, record)
        .into_iter()
        .take(SHOWN_VALUES);
    let values: Vec<String> = values.map(|value| value.to_string()).collect();
    let first_bits: Vec<String> = start
        .iter()
        .take(4)
        .map(|byte| format!("{byte:08b}"))
        .collect();
    let mut first_bits = first_bits.join("");
    first_bits.truncate(record.bits.min(64) as usize);

    let mut facts = vec![("format", record.format.to_string())];
    facts.extend(
        record
            .steps
            .iter()
            .map(|step| ("", randlab_input::step_in_words(step))),
    );
    facts.extend([
        ("width", counted(record.bit_width.into(), "bit")),
        (
            "length",
            [
                (samples, "sample"),
                (record.bits, "bit"),
                (record.bytes, "byte"),
            ]
            .map(|(count, noun)| counted(count, noun))
            .join(", "),
        ),
        ("first values", values.join(" ")),
        ("first bits", first_bits),
        ("sha256", record.sha256.clone()),
    ]);
    facts.retain(|(_, fact)| !fact.is_empty());
    let facts: String = facts
        .iter()
        .map(|(label, fact)| format!("  {label:<14}{}\n", ui::printable(fact)))
        .collect();
    Ok(format!(
        "Loaded store `{name}`\n{facts}Test it with `randlab run --store {name}`.\n"
    ))
}

#[derive(clap::Args)]
pub struct LsArgs {
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

impl LsArgs {
    pub fn execute(self) -> Result<()> {
        let open = |name: &String| {
            Store::open(name)
                .inspect_err(|error| ui::warn(format!("{error:#}")))
                .ok()
        };
        let stores: Vec<Store> = Store::names()?.iter().filter_map(open).collect();
        if self.json {
            let entry = |store: &Store| json!({"name": store.name(), "loaded_at": store.loaded_at(), "input": store.input(), "last_verdict": store.last_verdict()});
            let stores = Vec::from_iter(stores.iter().map(entry));
            return Ok(ui::print(files::to_json(
                &json!({"schema_version": randlab_schema::SCHEMA_VERSION, "stores": stores}),
            )?)?);
        }
        if stores.is_empty() {
            ui::note("there are no stores; make one with `randlab load FILE`");
            return Ok(());
        }
        let row = |store: &Store| {
            let verdict = store
                .last_verdict()
                .map(|verdict| ui::paint(Tone::from(verdict).style(), verdict));
            let minute: String = store
                .loaded_at()
                .chars()
                .take("2000-01-01T00:00".len())
                .collect();
            vec![
                store.name().to_owned(),
                DecimalBytes(store.input().bytes).to_string(),
                grouped(store.input().bits),
                store.input().format.to_string(),
                minute.replace('T', " "),
                verdict.unwrap_or("not run".to_owned()),
            ]
        };
        let header = [
            "name",
            "size",
            "bits",
            "format",
            "loaded (UTC)",
            "last verdict",
        ];
        Ok(ui::print(ui::table(&header, stores.iter().map(row)))?)
    }
}

#[derive(clap::Args)]
pub struct CatArgs {
    /// The store
    #[arg(add = ArgValueCandidates::new(store_candidates))]
    name: String,

    /// How to write it
    #[arg(long, default_value = "bits", ignore_case = true)]
    format: Spelling,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Spelling {
    Bits,
    Hex,
    Raw,
}

impl CatArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<()> {
        let store = Store::open(&self.name)?;
        ensure!(
            self.format != Spelling::Raw || !io::stdout().is_terminal(),
            "raw bytes would garble the terminal; redirect them to a file, or give `--format hex`"
        );
        if self.format != Spelling::Bits && !store.input().bits.is_multiple_of(8) {
            ui::warn("the last byte is padded with zeros; `--format bits` gives the exact bits");
        }
        match self.write(store.open_data(cancel)?, store.input().bits, cancel) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        }
    }

    fn write(&self, mut data: impl Read, mut bits_left: u64, cancel: &Cancel) -> io::Result<()> {
        const LINE: usize = 64;
        const BLOCK: u64 = 1 << 16;
        let mut out = io::stdout().lock();
        while bits_left > 0 {
            cancel.check()?;
            let mut bytes = vec![0; bits_left.div_ceil(8).min(BLOCK) as usize];
            data.read_exact(&mut bytes)?;
            let bits = bits_left.min(8 * BLOCK);
            bits_left -= bits;
            let text: Vec<u8> = match self.format {
                Spelling::Raw => {
                    out.write_all(&bytes)?;
                    continue;
                }
                Spelling::Hex => hex::encode(bytes).into_bytes(),
                Spelling::Bits => (0..bits as usize)
                    .map(|at| b'0' + (bytes[at / 8] >> (7 - at % 8) & 1))
                    .collect(),
            };
            let lines: Vec<&[u8]> = text.chunks(LINE).flat_map(|line| [line, b"\n"]).collect();
            out.write_all(&lines.concat())?;
        }
        out.flush()
    }
}

#[derive(clap::Args)]
pub struct RmArgs {
    /// The stores to remove, with their runs
    #[arg(value_name = "NAME", required = true, add = ArgValueCandidates::new(store_candidates))]
    names: Vec<String>,
}

impl RmArgs {
    pub fn execute(self) -> Result<()> {
        remove(&self.names)
    }
}

#[derive(clap::Args)]
pub struct RmAllArgs {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

impl RmAllArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<()> {
        let names = Store::names()?;
        if !self.yes && !names.is_empty() {
            let stores = counted(names.len() as u64, "store");
            if !io::stdin().is_terminal() {
                bail!(
                    "there is no terminal to ask on; give `--yes` to remove {stores} and every run of them"
                );
            }
            if !ui::confirm(format!("Remove {stores} and every run of them?"), cancel)? {
                ui::note("removed nothing");
                return Ok(());
            }
        }
        remove(&names)
    }
}

fn remove(names: &[String]) -> Result<()> {
    store::remove(names)?;
    ui::note(format!("removed {}", counted(names.len() as u64, "store")));
    Ok(())
}
