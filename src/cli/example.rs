//! `randlab example-run`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::ValueHint;
use randlab_adapters::suites_where;
use randlab_core::request::{Choices, Engine};
use randlab_core::run::{OutFolder, folder};
use randlab_core::{Conclusion, Destination, Job, Request};
use randlab_input::Origin;
use randlab_report::table::{Cell, Table, Tone};
use randlab_schema::{Manifest, Profile, Verdict};
use randlab_sources::TestSource;
use randlab_system::files;
use randlab_system::{Cancel, shell_line};

use super::launch::Launch;
use crate::ui;

/// What the `quick` profile of the hungriest of the example's suites needs.
const BYTES: usize = 1_250_000;
const SEED: u64 = 1;

const EXAMPLES: [(&str, TestSource, &str); 2] = [
    ("good", TestSource::Chacha20, "the ChaCha20 keystream"),
    (
        "flawed",
        TestSource::Sticky,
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
    pub fn execute(self, launch: &Launch, cancel: &Cancel) -> Result<()> {
        let out = match &self.out {
            Some(out) => OutFolder::claim(out)?,
            None => OutFolder::dated()?,
        };
        let out = out.path();
        ensure!(
            fs_err::read_dir(out)?.next().is_none(),
            "`{}` is not empty; choose another `--out`",
            out.display()
        );
        let [good, flawed] =
            EXAMPLES.map(|(name, source, _)| test(name, source, out, launch, cancel));
        let manifests = [good?, flawed?];
        ui::print(side_by_side(&manifests, out))?;
        ensure!(
            manifests.map(|manifest| manifest.verdict) == [Verdict::Pass, Verdict::Fail],
            "the good source should pass and the flawed one fail, so this build of randlab is at fault"
        );
        Ok(())
    }
}

fn test(
    name: &str,
    source: TestSource,
    out: &Path,
    launch: &Launch,
    cancel: &Cancel,
) -> Result<Manifest> {
    let input = out.join(format!("{name}.bin"));
    files::write(&input, source.bytes(BYTES, SEED))?;
    let suites = suites_where(|suite| suite.in_example);
    let job = Job {
        request: Request {
            inputs: vec![Origin::Path(input)],
            choices: Choices {
                suites: suites.map(|id| id.to_string()).collect(),
                profile: Profile::Quick,
                ..Choices::default()
            },
            engine: Engine::Builtin,
            ..Request::default()
        },
        destination: Destination::Folder(out.join(name)),
        command: launch.command(),
        monitor: ui::monitor(cancel),
        ..Job::default()
    };
    let (_, conclusion) = job.run()?;
    cancel.check()?;
    match conclusion {
        Conclusion::Run(run) => Ok(run.manifest),
        Conclusion::Unfinished(error) => Err(error),
        _ => bail!("the {name} source got no verdict"),
    }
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
