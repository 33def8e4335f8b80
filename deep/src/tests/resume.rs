//! Saved states, and runs that go on past an end.

use randlab_sources::zoo;

use super::{good, run};
use crate::stats::TestId;
use crate::{Deep, End, Options, Unusable};

fn restored(state: &[u8]) -> Deep {
    Deep::restore(Options::default(), state).unwrap()
}

#[test]
fn a_run_that_is_killed_or_interrupted_ends_as_one_that_is_not() {
    let data = good(2_200_001);
    let mut deep = Deep::new(Options::default());
    deep.feed(&data[..20_011]);
    let (interrupted, state) = restored(&deep.save()).finish_and_save(End::Interrupted);
    assert_eq!(interrupted.tested_bytes, 20_011);
    let mut deep = restored(&state);
    deep.feed(&data[20_011..2_100_000]);
    let mut deep = restored(&deep.save());
    deep.feed(&data[deep.fed_bytes() as usize..]);
    assert_eq!(deep.finish(), run(&data, Options::default(), usize::MAX));
}

#[test]
fn a_later_end_has_less_of_the_budget() {
    let mut data = good(3_000);
    data[2_500..2_516].fill(7);
    let mut deep = Deep::new(Options::default());
    deep.feed(&data[..1_500]);
    let mut deep = restored(&deep.finish_and_save(End::Planned).1);
    deep.feed(&data[1_500..]);
    let [extended, unbroken] = [deep.finish(), run(&data, Options::default(), usize::MAX)]
        .map(|stats| stats.tests[0].log10_p.unwrap().log10());
    assert!((extended - unbroken - 3f64.log10()).abs() < 1e-9);
}

#[test]
fn a_failure_at_an_end_survives_an_extension() {
    let options = Options {
        keep_going: true,
        tests: vec![TestId::Lattice],
        ..Options::default()
    };
    let mut deep = Deep::new(options.clone());
    deep.feed(&good(70_001));
    deep.feed(&zoo::find("lcg64_high32").unwrap().bytes(4_000, 1));
    let (first, state) = deep.finish_and_save(End::Planned);
    assert_eq!(first.failed_at_bytes, Some(74_001));
    assert_eq!(
        Deep::restore(Options::default(), &state).err(),
        Some(Unusable::OtherOptions)
    );
    let mut deep = Deep::restore(options, &state).unwrap();
    deep.feed(&good(100_000));
    let extended = deep.finish();
    assert_eq!(
        (extended.failed_at_bytes, extended.tested_bytes),
        (Some(74_001), 174_001)
    );
    assert_eq!(extended.causes, first.causes);
}
