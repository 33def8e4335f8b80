//! What SP 800-22 and GM/T 0005 share. Both cut the input into streams, give each stream a row of
//! p-values, and judge each row over all streams.

pub mod pool;
pub mod second_level;
pub mod walkthrough;

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use fs_err::File;
use randlab_batteries::Control;
use randlab_parsers::ParseError;
use randlab_schema::Role;
use randlab_schema::text::{counted, grouped};

use crate::context::{EngineContext, Failure, Finished};
use crate::{Refusal, SuiteRequest};

/// The part that both standards have in the verdict.
pub const ROLE: Role = Role {
    essential: true,
    approximate_p_values: true,
    ..Role::DEFAULT
};

/// The value of a `--set` key that must be a count within bounds, if it was given.
pub fn whole_number(
    request: &SuiteRequest,
    key: &'static str,
    least: u64,
    most: u64,
) -> Result<Option<u64>, Refusal> {
    match request.setting(key) {
        Ok(number) if number.is_none_or(|number| (least..=most).contains(&number)) => Ok(number),
        _ => Err(request.invalid(
            key,
            format!("give a whole number from {least} to {}", grouped(most)),
        )),
    }
}

/// The size of a run in its standard's words: `10 streams of 1,000,000 bits`.
pub fn size_in_words(count: u64, noun: &str, bits: u64) -> String {
    format!("{} of {}", counted(count, noun), counted(bits, "bit"))
}

/// Does pieces `0..count` of the work on every thread of the current pool, each thread with a
/// `state` of its own, and returns their results in order.
///
/// A failure ends the work. The pieces before it are still returned, and the result is an error.
pub fn in_order<State, T: Send>(
    context: &EngineContext,
    count: u64,
    state: impl Fn() -> State + Sync,
    piece: impl Fn(&mut State, u64) -> Result<T, Failure> + Sync,
) -> Result<Vec<T>, Failure> {
    let (next, done) = (AtomicU64::new(0), AtomicU64::new(0));
    let by_thread = rayon::broadcast(|_| {
        let (mut own, mut results) = (None, Vec::new());
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && index < count
        {
            let result = piece(own.get_or_insert_with(&state), index);
            if result.is_ok() {
                context.progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / count as f64);
            } else {
                next.store(count, Ordering::Relaxed);
            }
            results.push((index, result));
        }
        results
    });
    let mut results: Vec<_> = by_thread.into_iter().flatten().collect();
    results.sort_unstable_by_key(|&(index, _)| index);
    let mut finished = Vec::with_capacity(results.len());
    for (_, result) in results {
        match result {
            Ok(value) => finished.push(value),
            Err(failure) if finished.is_empty() => return Err(failure),
            Err(Failure(error)) => {
                context.error(error);
                break;
            }
        }
    }
    Ok(finished)
}

/// The streams that one child process of a native engine is given.
pub struct Batch {
    pub index: u64,
    pub streams: Range<u64>,
    /// Sets its files apart from those of other batches; empty for the only one.
    pub prefix: String,
}

/// Cuts `streams` into batches of `size` and runs `children` of them at a time, as [`in_order`].
pub fn in_batches<T: Send>(
    context: &EngineContext,
    (streams, size): (u64, u64),
    children: usize,
    run: impl Fn(Batch) -> Result<T, Failure> + Sync,
) -> Result<Vec<T>, Failure> {
    let count = streams.div_ceil(size);
    let batch = |index| Batch {
        index,
        streams: index * size..streams.min((index + 1) * size),
        prefix: match count {
            1 => String::new(),
            _ => format!("batch-{index}-"),
        },
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(children);
    (pool.build()?).install(|| in_order(context, count, || (), |(), index| run(batch(index))))
}

/// The file of results that a child should have written. If it wrote none, its exit code or its last
/// line is the failure; if it wrote one and then failed, the result is an error.
pub fn result_file(
    context: &EngineContext,
    child: &Finished,
    path: &std::path::Path,
) -> Result<Vec<u8>, Failure> {
    if !path.exists() {
        child.require_success()?;
        let last_line = child.stderr.trim().lines().last().unwrap_or("nothing");
        let message = format!("no file of results was written; the engine said {last_line:.300}");
        return Err(ParseError::CutShort(message).into());
    }
    if let Err(Failure(error)) = child.require_success() {
        context.error(error);
    }
    Ok(fs_err::read(path)?)
}

/// Writes the file `name` among those that are kept.
pub fn write_raw(
    context: &EngineContext,
    name: &str,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Failure> {
    let mut file = BufWriter::with_capacity(1 << 18, File::create(context.raw().join(name))?);
    write(&mut file)?;
    Ok(file.flush()?)
}
