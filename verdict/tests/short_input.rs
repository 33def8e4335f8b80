//! The false-alarm rate of the two standards on inputs shorter than one of their usual streams.

use randlab_adapters::{Data, Engine, SuiteRequest, Supply, TaskContext, role, suite};
use randlab_schema::{Profile, SuiteId, Verdict};
use randlab_sources::TestSource;
use randlab_system::Cancel;
use randlab_verdict::{Context, SearchOutcome, judge};

/// How many of `runs` good inputs of `bits` bits get `fail`, `suspect` and `inconclusive`.
fn alarms(id: SuiteId, bits: u64, runs: u64) -> [u64; 3] {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("input");
    let task = TaskContext {
        data: Data::File(&input),
        scratch: &folder.path().join("scratch"),
        raw: &folder.path().join("raw"),
        threads: 1,
        time_limit: None,
        cancel: &Cancel::default(),
        progress: &|_| {},
        checkpoint: &|_| {},
        parts: None,
        estimates: None,
    };
    let context = Context {
        roles: role,
        input_errors: &[],
        input_end: Default::default(),
        search: SearchOutcome::default(),
    };
    let request = SuiteRequest::new(id, Profile::Auto, Supply::Bits(bits));
    let verdicts = Vec::from_iter((0..runs).map(|run| {
        let bytes = TestSource::Chacha20.bytes(bits.div_ceil(8) as usize, bits << 20 | run);
        std::fs::write(&input, bytes).unwrap();
        let mut outcomes = suite(id).execute(&request, &[Engine::Builtin], &task);
        judge(&mut outcomes, &context).0
    }));
    let count = |wanted| verdicts.iter().filter(|&&it| it == wanted).count() as u64;
    [Verdict::Fail, Verdict::Suspect, Verdict::Inconclusive].map(count)
}

/// Lengths at which tests first become valid, where their p-values are roughest, and odd ones.
/// `SHORT_INPUT_RUNS=2000` makes this a calibration.
#[test]
fn good_short_inputs_keep_the_promised_rates() {
    let runs: u64 = std::env::var("SHORT_INPUT_RUNS").map_or(20, |runs| runs.parse().unwrap());
    let lengths = [128, 257, 1000, 3960, 6272, 8501, 38_912, 100_003, 387_840];
    let nist = lengths.map(|bits| (SuiteId::NistSts, bits));
    let gmt = [20_000, 200_000, 980_000].map(|bits| (SuiteId::GmtSts, bits));
    let (mut total, mut failed, mut suspect) = (0, 0, 0);
    for (id, bits) in nist.into_iter().chain(gmt) {
        let runs = if bits > 50_000 { runs / 10 } else { runs };
        let counts = alarms(id, bits, runs);
        println!("{id}, {bits} bits, {runs} runs: {counts:?}");
        assert_eq!(counts[2], 0, "{id}, {bits} bits");
        (total, failed, suspect) = (total + runs, failed + counts[0], suspect + counts[1]);
    }
    assert!(failed <= total / 1000 && suspect <= total / 20);
}
