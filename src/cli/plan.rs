//! `randlab plan`.

use anyhow::{Result, ensure};
use randlab_core::plan::{
    Entry, Planner, Preview, ProfileSize, Selection, Sizes, SuiteSizes, time_range,
};
use randlab_core::request::StreamLimits;
use randlab_core::{Request, study};
use randlab_options::Command;
use randlab_report::text::{parts, section};
use randlab_schema::Profile;
use randlab_schema::text::{counted, grouped};
use randlab_system::Cancel;
use randlab_system::files;

use crate::flags::Flags;
use crate::ui;

const EXAMPLES: &str = "\
Examples:
  randlab plan                             the bytes that each suite takes in each profile
  randlab plan --input capture.bin         what would run on this file, and what would not
  randlab plan --input /dev/hwrng --profile paper --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct PlanArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    flags: Flags<{ Command::Plan as usize }>,
}

impl PlanArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<()> {
        let monitor = ui::monitor(cancel);
        let request = Request::of(&self.flags.0)?;
        let planner = Planner::new(
            Selection::of(&request, &monitor)?,
            request.tools_root.clone(),
        )?;
        ensure!(
            !study::is_study(&request.inputs),
            "`plan` takes one input at a time; name one file of the study"
        );
        let preview = |origin| Preview::of(&request, &planner, origin, &monitor);
        let output = match (request.inputs.first(), self.json) {
            (None, true) => files::to_json(&Sizes::of(&planner.selection))?,
            (None, false) => sizes_text(&Sizes::of(&planner.selection)),
            (Some(origin), true) => files::to_json(&preview(origin)?)?,
            (Some(origin), false) => preview_text(&preview(origin)?),
        };
        Ok(ui::print(output)?)
    }
}

/// The bytes needed, and in brackets the bytes read where that is more.
fn size_text(size: &ProfileSize) -> String {
    match size.bytes_read > size.needed_bytes {
        true => format!(
            "{} ({})",
            grouped(size.needed_bytes),
            grouped(size.bytes_read)
        ),
        false => grouped(size.needed_bytes),
    }
}

fn sizes_text(sizes: &Sizes) -> String {
    let shown: Vec<&str> = (Sizes::PROFILES.into_iter())
        .filter(|&profile| [profile, Profile::Auto].contains(&sizes.profile))
        .map(<&str>::from)
        .collect();
    let row = |sizes: &SuiteSizes| {
        let bytes = shown
            .iter()
            .map(|profile| sizes.profiles.get(profile).map_or(String::new(), size_text));
        let builtin = sizes.builtin.then_some("built in");
        let engines: Vec<_> = builtin.into_iter().chain(sizes.native_engine).collect();
        [sizes.suite.to_string()]
            .into_iter()
            .chain(bytes)
            .chain([engines.join(", or ")])
            .collect()
    };
    let header: Vec<&str> = ["Suite"]
        .into_iter()
        .chain(shown.iter().copied())
        .chain(["Engine"])
        .collect();
    let formats: Vec<&str> = sizes.formats.iter().map(<&str>::from).collect();
    format!(
        "Bytes needed, for 8-bit samples:\n\n{}\n\
             In brackets is what is read from a device or pipe, where that is more. Some suites read\n\
             all of a file.\n\n\
             Profiles: `quick` is a smoke test, `nist-minimum` the least that the standards accept, and\n\
             `paper` is for publication. `auto`, the default, is `paper` where the input allows and\n\
             otherwise the most that each suite can do with it.\n\n\
             Formats: {}.\n",
        ui::table(&header, sizes.suites.iter().map(row)),
        formats.join(", ")
    )
}

fn preview_text(preview: &Preview) -> String {
    let mut text = match (preview.input_bits, preview.bytes_to_read) {
        (Some(bits), _) => format!("The input holds {}.", counted(bits / 8, "byte")),
        (_, Some(StreamLimits::ALL)) => {
            "A run would read this source until it ends or the time is up.".to_owned()
        }
        (_, bytes) => format!(
            "A run would read {} from this source.",
            counted(bytes.unwrap_or(0), "byte")
        ),
    };
    text += &format!(" Profile: {}.\n\n", preview.profile);

    let running = || preview.suites.iter().filter(|entry| entry.skip.is_none());
    let row = |Entry {
                   suite,
                   engines,
                   work,
                   ..
               }: &Entry| {
        let engines: Vec<String> = engines
            .iter()
            .map(|engine| format!("{} ({})", engine.kind, engine.name))
            .collect();
        let normative = if work.normative { "yes" } else { "no" };
        vec![
            suite.to_string(),
            engines.join(", "),
            work.size.clone(),
            normative.to_owned(),
            time_range(work.estimated_seconds, work.worst_case_seconds),
        ]
    };
    if running().next().is_some() {
        text += &ui::table(
            &["Suite", "Engine", "Size", "Normative", "CPU time"],
            running().map(row),
        );
        text += &format!(
            "\nThe run would take {}.\n",
            time_range(preview.estimated_seconds, preview.worst_case_seconds)
        );
    } else {
        text += "Nothing would run.\n";
    }
    let skipped = preview
        .suites
        .iter()
        .filter_map(|entry| Some(format!("{}: {}", entry.suite, entry.skip.as_ref()?.message)));
    let warnings = running().flat_map(|entry| {
        entry
            .work
            .warnings
            .iter()
            .map(|warning| format!("{}: {warning}", entry.suite))
    });
    parts([
        text,
        section("Skipped", skipped),
        section("Notes", preview.advice.iter().cloned().chain(warnings)),
    ])
}
