//! The health tests alone, on any input.

use std::array::from_fn;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use randlab_batteries::sp800_90b::{HealthTests, Replays, health_cutoffs};
use randlab_input::{Input, Unpacker};
use randlab_schema::assessment::{Alarm, Health};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{Ending, Verdict};
use randlab_system::{Monitor, Unit};

use super::samples::{BLOCK, bytes_of};
use crate::request::Request;

/// Unless `--bytes` says otherwise, a pipe or generator is read for this many samples, which the
/// tests go through in about a second. A device may be slow, and is read for one block.
const STREAM_SAMPLES: u64 = 100 * BLOCK;

/// The cutoffs for `claim` and, if the request has an input, the alarms on it. The input is tested
/// as it arrives, and none of it is stored. Cancelled, it gives the alarms so far.
pub fn health(request: &Request, claim: f64, alpha: f64, monitor: &Monitor) -> Result<Health> {
    let cutoffs = |width: u32| {
        ensure!(
            claim <= f64::from(width),
            "samples of {} cannot hold the claim of {claim}; give their `--bit-width`",
            counted(width.into(), "bit")
        );
        Ok(health_cutoffs(claim, width, alpha))
    };
    let (decoding, asked) = (request.decoding.clone(), request.asked());
    let mut input = match request.inputs.as_slice() {
        [] => return cutoffs(decoding.bit_width.unwrap_or(u8::BITS)),
        [origin] => Input::open(origin, &decoding.values_as_they_are(), asked, monitor)?,
        _ => bail!("`health` takes one input; `randlab assess` takes several"),
    };
    let (width, is_live) = (input.bit_width(), input.is_live());
    let samples = if input.is_device() {
        BLOCK
    } else {
        STREAM_SAMPLES
    };
    let usual = bytes_of(&input, is_live.then_some(samples))?;
    let limit = asked.bytes.unwrap_or(usual);
    let step = monitor.step("testing", Unit::Bytes, (limit < u64::MAX).then_some(limit));
    let mut watch = Watch::new(cutoffs(width)?, width);
    input.read(limit, |bytes, bits| {
        let earlier = watch.replays.found();
        let alarms = watch.feed(bytes, bits);
        if is_live {
            announce(&alarms, monitor);
            if let (None, Some(replay)) = (earlier, watch.replays.found()) {
                monitor.warn(format!("replay at sample {}", grouped(replay.sample)));
            }
        }
        step.add(bytes.len() as u64);
        Ok(())
    })?;
    let read = input.record()?;
    if asked.bytes.is_none() && read.end.ending == Ending::Reached {
        let samples = counted(samples, "sample");
        monitor.note(format!(
            "tested the first {samples}; `--bytes` asks for more"
        ));
    }
    read.warnings.iter().for_each(|it| monitor.warn(it));
    read.errors.iter().for_each(|it| monitor.error(it));
    let mut health = watch.finish();
    if let Some(run) = &mut health.run
        && run.verdict == Verdict::Pass
        && !read.errors.is_empty()
    {
        run.verdict = Verdict::Inconclusive;
    }
    Ok(health)
}

/// The health tests and the search for replays, on packed samples.
pub struct Watch {
    width: u32,
    tests: HealthTests,
    replays: Replays,
    unpacker: Unpacker,
    /// The bits of a sample that is not yet whole.
    held: usize,
}

impl Watch {
    pub fn new(cutoffs: Health, width: u32) -> Self {
        Self {
            width,
            replays: Replays::new(cutoffs.claim, width),
            tests: HealthTests::new(cutoffs),
            unpacker: Unpacker::new(width, 0),
            held: 0,
        }
    }

    /// Gives the alarms that the next `bits` raise. The padding of the last byte is no sample.
    pub fn feed(&mut self, bytes: &[u8], mut bits: usize) -> Vec<Alarm> {
        /// The bytes that are unpacked at a time, so that their samples stay in the cache.
        const PIECE: usize = 4096;
        self.replays.feed(&bytes[..bits / 8]);
        let (width, mut alarms) = (self.width, Vec::new());
        for piece in bytes.chunks(PIECE) {
            let taken = bits.min(8 * piece.len());
            let whole = (self.held + taken) / width as usize;
            (self.held, bits) = ((self.held + taken) % width as usize, bits - taken);
            alarms.extend_from_slice(match width {
                u8::BITS => self.tests.feed_bytes(&piece[..whole]),
                1 => self.tests.feed_bits(piece, whole),
                2 | 4 => self.tests.feed_bytes(&one_a_byte(piece, width)[..whole]),
                _ => self.tests.feed(&self.unpacker.unpack(piece)[..whole]),
            });
        }
        alarms
    }

    pub fn finish(self) -> Health {
        self.tests.finish(self.replays.found())
    }
}

/// Samples of 2 or 4 bits, which the tests take fastest in this form.
fn one_a_byte(packed: &[u8], width: u32) -> Vec<u8> {
    static TABLES: LazyLock<[[[u8; 4]; 256]; 2]> = LazyLock::new(|| {
        let sample = |byte: usize, at: usize, width: u32| {
            (byte as u8).unbounded_shl(at as u32 * width) >> (8 - width)
        };
        [2, 4].map(|width| from_fn(|byte| from_fn(|at| sample(byte, at, width))))
    });
    let (count, table) = ((u8::BITS / width) as usize, &TABLES[width as usize / 4]);
    let mut samples = vec![0; count * packed.len() + 4];
    for (at, &byte) in packed.iter().enumerate() {
        samples[count * at..][..4].copy_from_slice(&table[usize::from(byte)]);
    }
    samples
}

/// Tells of the alarms that one read has raised. A stuck source raises hundreds at a time.
fn announce(alarms: &[Alarm], monitor: &Monitor) {
    const AT_A_TIME: usize = 10;
    for Alarm { test, sample, .. } in alarms.iter().take(AT_A_TIME) {
        monitor.warn(format!("{test} alarm at sample {}", grouped(*sample)));
    }
    if let Some([.., last]) = alarms.get(AT_A_TIME..) {
        let more = counted((alarms.len() - AT_A_TIME) as u64, "more alarm");
        monitor.warn(format!("{more} up to sample {}", grouped(last.sample)));
    }
}
