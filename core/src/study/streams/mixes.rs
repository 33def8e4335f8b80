//! The runs on all the streams together.

use anyhow::Result;
use randlab_deep::streams::{Layout, interleave};
use randlab_input::{Asked, Input, Origin};
use randlab_schema::{Purpose, SuiteId};
use randlab_system::Monitor;

use super::interleaved;
use super::related::Related;
use super::set::Mix;
use super::shape::{Shape, in_memory};
use crate::request::{Choices, Engine, Request};
use crate::run::{IfTaken, Run, RunFolder, Setup};
use crate::study::members::Member;

/// `across` takes 64 words, and at least 256 bytes, from each stream, and of few streams this much in all.
const ACROSS_BYTES: usize = 256 << 10;

/// `differences` and `xors` each take this much in all, but at least 128 bytes of each pair.
const PAIRS_BYTES: usize = 2 << 20;

/// With less than this, those two could show nothing that the other runs do not.
const LEAST_PAIRS_BYTES: usize = 4096;

/// The shortest window in which `deep` looks for words that have slipped.
const SHORT_BYTES: u64 = 16 << 10;

impl Related<'_> {
    /// The runs on the streams together.
    pub fn mixes(&self) -> Vec<(Mix, Member)> {
        let suites = &self.setup.planner.selection.suites;
        let is_uniform = suites
            .iter()
            .any(|&id| randlab_adapters::role(id).purpose == Purpose::Uniformity);
        let of_pairs = self.uniform().iter().skip(1).map(Vec::len).sum::<usize>();
        let has_pairs = is_uniform && of_pairs >= LEAST_PAIRS_BYTES;
        let all = [
            (Mix::Joined, "all streams, end to end", !self.set.is_few()),
            (Mix::Interleaved, "all streams, word by word", true),
            (Mix::Across, "first outputs, then second, ...", is_uniform),
            (
                Mix::Differences,
                "each stream less the one before",
                has_pairs,
            ),
            (Mix::Xors, "each stream XOR the one before", has_pairs),
        ];
        let member = |(mix, shown, is_made): (Mix, &str, bool)| {
            let (name, shown) = (mix.to_string(), shown.to_owned());
            let origin = Origin::Reader(name.clone());
            (is_made && self.set.len() > 1 && !self.heads.is_empty()).then_some((
                mix,
                Member {
                    name,
                    shown,
                    origin,
                    column: None,
                },
            ))
        };
        all.into_iter().filter_map(member).collect()
    }

    pub fn begin_mix(&self, mix: Mix, folder: RunFolder) -> Result<Run> {
        let setup = self.setup;
        if mix == Mix::Interleaved && self.spool.is_none() && self.set.is_live() {
            let asked = setup.request.asked();
            let input = interleaved::open(&self.set, self.shape(), asked, setup.monitor)?;
            return setup.begin_on(input, folder);
        }
        // `--bytes` is for each stream. The short mixes may be too short for any suite but `deep`.
        let (mut request, mut selection) = (setup.request.clone(), setup.planner.selection.clone());
        (request.choices.limits.bytes, request.choices.limits.time) = (None, None);
        selection.limits = request.choices.limits;
        if !matches!(mix, Mix::Joined | Mix::Interleaved) {
            let suites = vec![SuiteId::Deep.to_string()];
            request = Request {
                choices: Choices {
                    suites,
                    settings: request.choices.settings,
                    ..Choices::default()
                },
                engine: Engine::Builtin,
                ..request
            };
            selection = crate::plan::Selection::of(&request, &Monitor::default())?;
        }
        selection.is_aligned = mix != Mix::Joined || self.are_short_and_whole();
        let own = setup.for_request(&request, selection)?;
        let begun = own.begin_on(self.open_mix(mix)?, folder.clone());
        // Longer or mended streams give another mix. Only a failure of the earlier one must stand.
        if begun.is_err() && own.if_taken == IfTaken::Resume && folder.failure().is_none() {
            let if_taken = IfTaken::Replace;
            return Setup { if_taken, ..own }.begin_on(self.open_mix(mix)?, folder);
        }
        begun
    }

    /// Whether the streams are whole words, and too short for a slip within one to be found.
    fn are_short_and_whole(&self) -> bool {
        let is_so = |bytes: u64| bytes.is_multiple_of(8) && bytes <= SHORT_BYTES;
        let mut kept = self.spool.iter().flat_map(|spool| &spool.streams);
        kept.all(|(_, kept)| kept.iter().all(|kept| is_so(kept.length().kept)))
    }

    fn open_mix(&self, mix: Mix) -> Result<Input> {
        let (heads, uniform) = (&self.heads[..], self.uniform());
        // A word of 64 bits holds a whole number of any narrower ones.
        let longest = uniform.iter().map(Vec::len).max().unwrap_or(0);
        let wide = self.words_or(if longest < 8 { 8 } else { 64 });
        let is_too_wide = longest * 8 < self.outputs().bits as usize;
        let narrow = if is_too_wide { wide } else { self.outputs() };
        let each = |total: usize, least: usize| (total / heads.len()).max(least);
        let across = |layout: Layout, bytes: usize| {
            in_memory(match self.shape().row_bytes() {
                Some(row) => interleave(heads, row, bytes.div_ceil(row)),
                None => layout.across(heads, bytes.saturating_mul(8) / layout.bits as usize),
            })
        };
        let neighbours = |combine| {
            let count = each(PAIRS_BYTES, 128) * 8 / wide.bits as usize;
            in_memory(wide.neighbours(uniform, count, combine))
        };
        let bytes = match (mix, &self.spool) {
            (Mix::Joined, Some(spool)) => {
                let kept = || spool.streams.iter().flat_map(|(_, kept)| kept);
                let length = kept().map(|kept| kept.length().kept).sum();
                (Box::new(spool.reader(kept())) as _, Some(length))
            }
            (Mix::Joined | Mix::Interleaved, _) => across(wide, usize::MAX),
            (Mix::Across, _) => {
                across(narrow, each(ACROSS_BYTES, 8 * narrow.bits.max(32) as usize))
            }
            (Mix::Differences, _) => neighbours(u64::wrapping_sub),
            (Mix::Xors, _) => neighbours(|a, b| a ^ b),
        };
        // Side by side, many streams have no other words than those that they were cut into.
        let is_guessed = self.values.is_none() && self.shape().word.is_none();
        let is_cut = is_guessed && !self.set.is_few() && self.shape().decoding.bit_width == Some(8);
        let shape = match mix {
            Mix::Differences | Mix::Xors if self.values.is_some() => &Shape::of_words(wide.bits),
            Mix::Interleaved if is_cut => &Shape::of_words(wide.bits),
            Mix::Across if is_cut => &Shape::of_words(narrow.bits),
            _ => self.shape(),
        };
        // The streams themselves have said how they are read.
        let quiet = Monitor::new(self.setup.monitor.cancel.clone(), drop);
        shape.open(&mix.to_string(), bytes, Asked::default(), &quiet)
    }
}
