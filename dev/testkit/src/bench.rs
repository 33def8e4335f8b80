//! CPU time, peak memory and the yardstick in which speeds are stated.

use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::time::{ClockId, clock_gettime};

/// The CPU time that this process spends, on all its threads, while `work` runs.
pub fn cpu_time<T>(work: impl FnOnce() -> T) -> Duration {
    let now = || Duration::from(clock_gettime(ClockId::CLOCK_PROCESS_CPUTIME_ID).unwrap());
    let start = now();
    black_box(work());
    now() - start
}

/// The middle one of `runs` measurements.
pub fn median(runs: usize, measure: impl FnMut() -> Duration) -> Duration {
    let mut times: Vec<Duration> = std::iter::repeat_with(measure).take(runs).collect();
    times.sort();
    times[runs / 2]
}

/// The median CPU time of one forward f64 real FFT of 1,000,000 points by `realfft`.
pub fn yardstick() -> Duration {
    let fft = randlab_fft::real_f64(1_000_000);
    let bytes = crate::TestSource::Chacha20.bytes(fft.len(), 1);
    let signal: Vec<f64> = bytes.into_iter().map(f64::from).collect();
    let (mut input, mut output) = (fft.make_input_vec(), fft.make_output_vec());
    let mut scratch = fft.make_scratch_vec();
    median(51, || {
        input.copy_from_slice(&signal);
        cpu_time(|| fft.process_with_scratch(&mut input, &mut output, &mut scratch))
    })
}

/// What a whole process cost.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub exit_code: i32,
    pub wall: Duration,
    /// User and system time.
    pub cpu: Duration,
    /// Peak resident memory.
    pub peak_bytes: u64,
}

/// Runs `command` under GNU `time`, with its output discarded.
///
/// A child forked straight from a benchmark would inherit the benchmark's own peak memory.
pub fn usage(command: &Command) -> Usage {
    let report = tempfile::NamedTempFile::new().unwrap();
    let mut timed = Command::new("time");
    timed.args(["--quiet", "--format=%M", "--output"]);
    // Through `env`, so that the command's own PATH does not hide `time`.
    timed.arg(report.path()).arg("env");
    timed.args(
        (command.get_envs()).filter_map(|(key, value)| Some([key, value?].join("=".as_ref()))),
    );
    timed.arg(command.get_program()).args(command.get_args());

    let (start, cpu_before) = (Instant::now(), children_cpu_time());
    let output = timed.output().expect("benchmarks need GNU time");
    let kibibytes = std::fs::read_to_string(report.path()).unwrap();
    Usage {
        exit_code: output.status.code().unwrap_or(-1),
        wall: start.elapsed(),
        cpu: children_cpu_time() - cpu_before,
        peak_bytes: kibibytes.trim().parse::<u64>().unwrap() * 1024,
    }
}

/// The CPU time of the children that have been waited for.
pub fn children_cpu_time() -> Duration {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds() as u64)
}
