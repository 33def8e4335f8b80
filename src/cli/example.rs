//! `randlab example-run`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueHint;
use randlab_schema::{Manifest, Profile, Verdict};
use randlab_sources::Source;
use randlab_supervisor::{Cancel, shell_line};

use crate::cli::tools_root::ToolsRoot;
use crate::input::{Decoding, Origin};
use crate::plan::{EngineChoice, Planner, Selection};
use crate::report::table::{Cell, Table, Tone};
use crate::run::{IfTaken, Invocation, OutFolder, Pending, RunFolder, Setup, folder, local};
use crate::{files, ui};

/// What the `quick` profile of the hungriest of the example's suites needs.
const BYTES: usize = 1_250_000;
const SEED: u64 = 1;

const EXAMPLES: [(&str, Source, &str); 2] = [
    ("good", Source::Chacha20, "the ChaCha20 keystream"),
    (
        "flawed",
        Source::Sticky,
        "the same, but one bit in 64 copies the bit before it",
    ),
];

#[derive(clap::Args)]
pub struct ExampleArgs {
    /// An empty folder for the two inputs and their results [default: a new dated folder under results/]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
}

impl ExampleArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<()> {
        let suites: BTreeSet<_> =
            randlab_adapters::suites_where(|suite| suite.in_example).collect();
        let selection = Selection {
            suites: suites.clone(),
            named: suites,
            profile: Profile::Quick,
            engine: EngineChoice::Builtin,
            settings: Default::default(),
            restart_data: false,
        };
        let setup = Setup {
            invocation: Invocation::current()?,
            planner: Planner::new(selection, &ToolsRoot::default().resolve()?)?,
            decoding: Decoding::default(),
            time_limit: None,
            if_taken: IfTaken::Refuse,
            must_reread: false,
            cancel: cancel.clone(),
        };
        let out = match &self.out {
            Some(out) => OutFolder::claim(out)?,
            None => OutFolder::dated(&setup.invocation.started_at)?,
        };
        let out = out.path();
        ensure!(
            fs_err::read_dir(out)?.next().is_none(),
            "`{}` is not empty; choose another `--out`",
            out.display()
        );
        let [good, flawed] = EXAMPLES.map(|(name, source, _)| test(&setup, name, source, out));
        let manifests = [good?, flawed?];
        ui::print(side_by_side(&manifests, out))?;
        ensure!(
            manifests.map(|manifest| manifest.verdict) == [Verdict::Pass, Verdict::Fail],
            "the good source should pass and the flawed one fail, so this build of randlab is at fault"
        );
        Ok(())
    }
}

fn test(setup: &Setup, name: &str, source: Source, out: &Path) -> Result<Manifest> {
    let input = out.join(format!("{name}.bin"));
    files::write(&input, source.bytes(BYTES, SEED))?;
    let run = setup.begin(&Origin::Path(input), RunFolder::at(out.join(name)))?;
    let jobs = std::thread::available_parallelism().map_or(1, usize::from);
    let label = |pending: Pending<'_>| format!("{name}/{}", pending.task.suite());
    let losses = local::execute(run.pending().collect(), jobs, &setup.cancel, label);
    let finished = setup.cancel.check().map(|()| run.finish(&losses));
    run.folder.clear_scratch();
    Ok(finished??.manifest)
}

fn side_by_side(manifests: &[Manifest; 2], out: &Path) -> String {
    let [good, flawed] = manifests;
    let suites = good.results.iter().zip(&flawed.results);
    let rows = suites.map(|(good, flawed)| {
        [
            Cell::text(good.suite),
            Cell::verdict(good.verdict),
            Cell::verdict(flawed.verdict),
        ]
    });
    let mut text = Table::new(["suite", "good", "flawed"], rows).terminal();
    for ((name, _, description), manifest) in EXAMPLES.iter().zip(manifests) {
        let verdict = ui::paint(Tone::from(manifest.verdict).style(), manifest.verdict);
        text += &format!(
            "\n{} ({description}): {verdict}\n",
            ui::paint(ui::BOLD, name)
        );
        let report = format!("Report: {}", out.join(name).join(folder::REPORT).display());
        let judgement = &manifest.judgement;
        for line in [&judgement.headline]
            .into_iter()
            .chain(&judgement.findings)
            .chain([&report])
        {
            text += &format!("  {}\n", ui::printable(line));
        }
    }
    let command = shell_line(["randlab", "run", &out.join("flawed.bin").to_string_lossy()]);
    text + &format!(
        "\nTest a file of your own the same way: {}\n",
        ui::printable(command)
    )
}
