//! What the streams of a set are, and how each is opened.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use randlab_deep::streams::{FEW, Layout};
use randlab_input::{Asked, Decoding, Input, Origin};
use randlab_schema::text::{counted, grouped};
use randlab_system::{Monitor, shell};
use strum::VariantNames;

use super::shape::{Length, Shape, in_memory};
use crate::request::{MOST_STREAMS, Request, SEED};
use crate::study::members::{self, Member};

/// A table of many columns is decoded once, into memory, if it is no larger than this.
const MOST_TABLE_BYTES: u64 = 512 << 20;

/// A run on all the streams together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Mix {
    Joined,
    Interleaved,
    Across,
    Differences,
    Xors,
}

/// Streams that the library's caller makes. Each can be read once, and they must be read in order.
pub struct Provided {
    /// One for each stream. None for a stream that is read as a pipe is.
    pub lengths: Vec<Option<u64>>,
    pub open: Box<dyn Fn(usize) -> Box<dyn Read + Send> + Send + Sync>,
}

pub struct StreamSet<'a> {
    request: &'a Request,
    kind: Kind<'a>,
}

enum Kind<'a> {
    /// The generator's command.
    Seeds(&'a str),
    Files(Vec<Member>),
    /// By their names or numbers, and all their samples row by row if those have been decoded.
    Columns(Member, Vec<String>, Option<Box<(Vec<u8>, Shape)>>),
    Provided(&'a Provided),
}

impl<'a> StreamSet<'a> {
    /// None if the request's inputs are not meant as streams.
    pub fn of(
        request: &'a Request,
        provided: Option<&'a Provided>,
        out: &Path,
        monitor: &Monitor,
    ) -> Result<Option<Self>> {
        let seeds = &request.seeds;
        ensure!(
            BTreeSet::from_iter(seeds).len() == seeds.len(),
            "`--seeds` names a seed twice"
        );
        let kind = match (provided, request.inputs.as_slice()) {
            (Some(provided), _) => Kind::Provided(provided),
            _ if seeds.is_empty() && !request.streams => return Ok(None),
            (_, [Origin::Generator(command)])
                if !seeds.is_empty() && shell::has_placeholder(command, SEED) =>
            {
                Kind::Seeds(command)
            }
            _ if !seeds.is_empty() => bail!(
                "`--seeds` needs one input, a `--generator` with `{{{SEED}}}` where the seed goes"
            ),
            (_, [] | [Origin::Stdin | Origin::Generator(_) | Origin::Reader(_)]) => {
                bail!(
                    "`--streams` takes files, or one file with columns; for a generator give `--seeds`"
                )
            }
            _ => match <[Member; 1]>::try_from(members::list(request, out)?) {
                Ok([file]) => columns(request, file, monitor)?,
                Err(files) => Kind::Files(files),
            },
        };
        let set = Self { request, kind };
        ensure!(
            set.len() <= MOST_STREAMS,
            "there are {}, and at most {} can be tested together",
            counted(set.len() as u64, "stream"),
            grouped(MOST_STREAMS as u64)
        );
        Ok(Some(set))
    }

    pub fn len(&self) -> usize {
        match &self.kind {
            Kind::Seeds(_) => self.request.seeds.len(),
            Kind::Files(files) => files.len(),
            Kind::Columns(_, names, _) => names.len(),
            Kind::Provided(provided) => provided.lengths.len(),
        }
    }

    pub fn is_few(&self) -> bool {
        self.len() <= FEW
    }

    pub fn is_provided(&self) -> bool {
        matches!(self.kind, Kind::Provided(_))
    }

    /// Whether a stream may never end.
    pub fn is_live(&self) -> bool {
        match &self.kind {
            Kind::Seeds(_) => true,
            Kind::Provided(provided) => provided.lengths.contains(&None),
            _ => false,
        }
    }

    /// What tells one stream from the next, in a finding.
    pub fn origin(&self) -> &'static str {
        match self.request.seeds[..] {
            [] => "the stream's place in the list",
            _ => "the seed",
        }
    }

    /// What a sentence calls a stream.
    pub fn label(&self, index: usize) -> String {
        match (&self.kind, self.request.seeds.get(index)) {
            (_, Some(seed)) => format!("seed {seed}"),
            (Kind::Files(files), _) => format!("`{}`", files[index].shown),
            (Kind::Columns(_, names, _), _) => format!("column {}", names[index]),
            _ => format!("stream {}", index + 1),
        }
    }

    /// A stream as an input of the study.
    pub fn member(&self, index: usize) -> Member {
        let (label, reader) = (self.label(index), |name: &str| {
            Origin::Reader(name.to_owned())
        });
        let (shown, origin, column) = match &self.kind {
            Kind::Files(files) => {
                let mut file = files[index].clone();
                // A capture must not take the folder of a run on them all.
                if Mix::VARIANTS
                    .iter()
                    .any(|mix| mix.eq_ignore_ascii_case(&file.name))
                {
                    file.name += "+";
                }
                return file;
            }
            Kind::Seeds(command) => {
                let command = shell::fill_number(command, SEED, self.request.seeds[index]);
                (command.clone(), Origin::Generator(command), None)
            }
            Kind::Columns(file, names, _) => (
                format!("{}, {label}", file.shown),
                file.origin.clone(),
                Some(names[index].clone()),
            ),
            Kind::Provided(_) => (label.clone(), reader(&label), None),
        };
        // Columns go by their places, since two names may differ only in what no folder can show.
        let name = match column {
            Some(_) => format!("column-{}", index + 1),
            None => label.replace(' ', "-"),
        };
        Member {
            name,
            shown,
            origin,
            column,
        }
    }

    /// That of a table which has been decoded, and whose columns no longer show it.
    pub fn shape(&self) -> Option<&Shape> {
        match &self.kind {
            Kind::Columns(.., Some(table)) => Some(&table.1),
            _ => None,
        }
    }

    pub fn open(&self, index: usize, asked: Asked, monitor: &Monitor) -> Result<Input> {
        let decoding = &self.request.decoding;
        let input = match &self.kind {
            Kind::Provided(Provided { lengths, open }) => Input::from_reader(
                &self.label(index),
                open(index),
                lengths[index],
                decoding,
                asked,
                monitor,
            ),
            Kind::Columns(_, names, Some(table)) => {
                let (table, shape) = &**table;
                let bits = shape.row_bytes().map(|bytes| 8 * bytes as u32);
                let cells = Layout::packed(bits.or(shape.decoding.bit_width).unwrap_or(8));
                let column = in_memory(cells.column(table, index, names.len()));
                shape.open(&self.label(index), column, asked, monitor)
            }
            _ => {
                let member = self.member(index);
                Input::open(
                    &self.request.locate(&member.origin),
                    &member.decoding(decoding),
                    asked,
                    monitor,
                )
            }
        };
        input.map(Input::unhashed)
    }
}

/// Those columns of `file` that `--column` lists, or else all.
fn columns<'a>(request: &Request, file: Member, monitor: &Monitor) -> Result<Kind<'a>> {
    let (decoding, quiet) = (
        &request.decoding,
        Monitor::new(monitor.cancel.clone(), drop),
    );
    if let Some(list) = decoding
        .column
        .as_ref()
        .filter(|list| !list.eq_ignore_ascii_case("all"))
    {
        let names = Vec::from_iter(list.split(',').map(|name| name.trim().to_owned()));
        ensure!(
            BTreeSet::from_iter(&names).len() == names.len().max(2),
            "with `--streams`, `--column` lists two or more different columns, such as `2,3`"
        );
        return Ok(Kind::Columns(file, names, None));
    }
    let open = |column: Option<&str>| {
        let decoding = Decoding {
            column: column.map(str::to_owned),
            ..decoding.clone()
        };
        Input::open(
            &request.locate(&file.origin),
            &decoding,
            Asked::default(),
            &quiet,
        )
    };
    let advice =
        "`--streams` needs several files, or the columns of one; `--column a,b` chooses some";
    // The advice would only hide what is wrong with a file that cannot be read at all.
    let first = open(Some("1")).map_err(|error| match open(None) {
        Ok(_) => error.context(advice),
        Err(_) => error,
    });
    let (count, headings) = first.map(|it| (it.columns() as usize, it.headings()))?;
    ensure!(count > 1, "`{}` has one column, and {advice}", file.shown);
    // A name serves only if it leads back to its column.
    let is_own =
        |name: &&String| name.starts_with(char::is_alphabetic) && !name.eq_ignore_ascii_case("all");
    let distinct = BTreeSet::from_iter(headings.iter().filter(is_own).map(|it| it.to_lowercase()));
    let names = match [distinct.len(), headings.len()] == [count; 2] {
        true => headings,
        false => Vec::from_iter((1..=count).map(|number| number.to_string())),
    };
    // Options that relate a value to its neighbours must see each column alone.
    let by_value = Decoding {
        format: decoding.format,
        bit_width: decoding.bit_width,
        signed: decoding.signed,
        skip_lines: decoding.skip_lines,
        keep_bits: decoding.keep_bits,
        column: decoding.column.clone(),
        offset: decoding.offset,
        step: decoding.step,
        range: decoding.range,
        distribution: decoding.distribution.clone(),
        ..Decoding::default()
    };
    let is_worth_it = (FEW + 1..=MOST_STREAMS).contains(&count) && *decoding == by_value;
    let whole = is_worth_it.then(|| open(Some("all")).ok()).flatten();
    let Some(mut input) = whole
        .filter(|input| input.bit_width() <= 64)
        .filter(|input| input.replay().is_none_or(|it| it.plain().row() == 1))
        .map(Input::unhashed)
    else {
        return Ok(Kind::Columns(file, names, None));
    };
    let (mut table, shape) = (Vec::new(), Shape::of(&input));
    let limit = Length {
        packed: u64::MAX,
        kept: MOST_TABLE_BYTES + 8,
    };
    shape.read(&mut input, limit, &mut |bytes| table.write_all(bytes))?;
    ensure!(
        table.len() as u64 <= MOST_TABLE_BYTES,
        "`{}` holds over 512 MiB in over {FEW} columns; test fewer rows, or a file for each stream",
        file.shown
    );
    if let Some(error) = input.record()?.errors.pop() {
        bail!(error);
    }
    Ok(Kind::Columns(file, names, Some(Box::new((table, shape)))))
}
