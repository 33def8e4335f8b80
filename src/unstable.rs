//! The command line, for the binary and the Python package. Any release may change all of this.
//!
//! Python turns its keyword arguments into flags, so that one parser serves both.

use std::path::Path;

use anstream::adapter::strip_str;
use clap::{ArgAction, Args, FromArgMatches};
use randlab_core::{Conclusion, Destination, Error};
use randlab_input::Origin;
use randlab_system::Event;

use crate::cli::assess::AssessArgs;
pub use crate::cli::launch::Launch;
pub use crate::cli::main;
use crate::cli::run::RunArgs;
use crate::library::run::Cancel;
use crate::library::worker;
pub use crate::library::worker::Stream;
use crate::report;

/// A command that can be [called](call).
#[derive(Clone, Copy, Debug, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Command {
    Run,
    Assess,
}

/// One of a command's flags.
pub struct Flag {
    /// Without its dashes.
    pub name: String,
    /// What its values are called, if it may be given more than once: `suites` for `--suite`.
    pub plural: Option<String>,
    pub takes_value: bool,
}

impl Command {
    fn parser(self) -> clap::Command {
        let bare = clap::Command::new("randlab").no_binary_name(true);
        match self {
            Self::Run => RunArgs::augment_args(bare),
            Self::Assess => AssessArgs::augment_args(bare),
        }
        .disable_help_flag(true)
    }

    pub fn flags(self) -> Vec<Flag> {
        let flag = |argument: &clap::Arg| {
            let action = argument.get_action();
            Some(Flag {
                name: argument.get_long()?.to_owned(),
                plural: matches!(action, ArgAction::Append).then(|| argument.get_id().to_string()),
                takes_value: action.takes_values(),
            })
        };
        self.parser().get_arguments().filter_map(flag).collect()
    }

    /// The first of the launch's arguments is the command's name.
    fn parse<A: FromArgMatches>(self, launch: &Launch) -> Result<A, Error> {
        let matches = (self.parser()).try_get_matches_from(launch.arguments.iter().skip(1));
        let parsed = matches.and_then(|matches| A::from_arg_matches(&matches));
        parsed.map_err(|error| {
            let text = error.to_string();
            let message = text.split("\nUsage:").next().unwrap_or_default();
            Error::Request(message.trim_start_matches("error: ").trim().to_owned())
        })
    }
}

/// Does what the command does, on `stream` if there is one, and returns what it would print. Without
/// `--out` the results go to `folder`. `listener` hears each event, and `None` while there is none.
pub fn call(
    command: Command,
    launch: &Launch,
    stream: Option<Stream<'_>>,
    folder: &Path,
    cancel: &Cancel,
    listener: impl FnMut(Option<Event>),
) -> Result<String, Error> {
    let text = match command {
        Command::Assess => {
            let mut job = command.parse::<AssessArgs>(launch)?.job(launch);
            require_one_source(stream.is_some(), &job.request.data.inputs)?;
            job.out.get_or_insert_with(|| folder.to_owned());
            let assessed = worker::assess(job, stream, &cancel.0, listener)?;
            report::assessment::terminal(&assessed.assessment)
        }
        Command::Run => {
            let args: RunArgs = command.parse(launch)?;
            let job = args.job(launch);
            let mut job = job.map_err(|error| Error::Request(format!("{error:#}")))?;
            require_one_source(stream.is_some(), &job.request.inputs)?;
            if let Destination::Usual = job.destination {
                if job.request.is_for_slurm() {
                    let why = "Slurm needs an `out` folder on a shared file system";
                    return Err(Error::Request(why.to_owned()));
                }
                job.destination = Destination::Folder(folder.to_owned());
            }
            match worker::run(job, stream, &cancel.0, listener)?.conclusion {
                Conclusion::Run(run) => {
                    report::terminal(&run.manifest, &run.diagnostics, args.verbose)
                }
                Conclusion::Study(study) => report::study::terminal(&study),
                Conclusion::Unfinished(error) => return Err(Error::Output(format!("{error:#}"))),
                Conclusion::Detached(_) | Conclusion::OutOfTouch => {
                    let why = "there is no verdict yet, and Slurm may still be at work; `--resume` collects the results";
                    return Err(Error::Output(why.to_owned()));
                }
            }
        }
    };
    Ok(strip_str(&text).to_string())
}

/// What `randlab report FOLDER --format paper --out OUT` does.
pub fn export_paper(folder: &Path, out: &Path) -> Result<(), Error> {
    let exported = randlab_core::paper::export(folder, Some(out));
    exported
        .map(drop)
        .map_err(|error| Error::Output(format!("{error:#}")))
}

fn require_one_source(has_stream: bool, named: &[Origin]) -> Result<(), Error> {
    let why = match (has_stream, named) {
        (true, [_, ..]) => "there is data to test, and also a named input; give one of them",
        (false, []) => "there is nothing to test; give the data, a `generator` or a `store`",
        _ => return Ok(()),
    };
    Err(Error::Request(why.to_owned()))
}
