//! The speed of a study of many streams, and how often a sound one raises an alarm.
//!
//! `cargo bench --bench related` times 10,000 and 100,000 streams of 1 KiB from Rust, or with
//! `-- time N` only N. With `-- calibrate N` it runs N studies of sound streams of each of several
//! shapes.

use std::f64::consts::TAU;
use std::time::Instant;

use rand_chacha::ChaCha8Rng;
use randlab::rand_core::{Rng, SeedableRng};
use randlab::{Request, Source, Verdict};

/// The target for each stream of 1 KiB.
const SECONDS_EACH: f64 = 3.0 / 10_000.0;

/// What each stream holds: so many bytes, or so many values.
#[derive(Clone, Copy, Debug)]
enum Kind {
    Bytes(u64),
    Dice(usize),
    Fractions(usize),
    Normal(usize),
    RareEvents(usize),
    Lottery(usize),
    Tokens(usize),
}

const SHAPES: [(u64, Kind); 12] = [
    (2, Kind::Bytes(4096)),
    (8, Kind::Bytes(1024)),
    (100, Kind::Bytes(256)),
    (2000, Kind::Bytes(16)),
    (3, Kind::Dice(1000)),
    (100, Kind::Dice(120)),
    (100, Kind::Fractions(16)),
    (2, Kind::Normal(300)),
    (3, Kind::RareEvents(2000)),
    (3, Kind::Lottery(150)),
    (3, Kind::Tokens(50)),
    (70, Kind::Tokens(20)),
];

fn fraction(rng: &mut ChaCha8Rng) -> f64 {
    (rng.next_u64() >> 11) as f64 / 2f64.powi(53)
}

impl Kind {
    fn ask(self, request: Request) -> Request {
        match self {
            Self::Bytes(bytes) => request.bytes(bytes),
            Self::Dice(_) => request.range("1..6"),
            Self::Fractions(_) => request,
            Self::Normal(_) => request.distribution("normal(0,1)"),
            Self::RareEvents(_) => request.distribution("bernoulli(0.02)"),
            Self::Lottery(_) => request.range("1..49").draws("sorted"),
            Self::Tokens(_) => request.format("tokens").alphabet("0123456789"),
        }
    }

    fn stream<'a>(self, mut rng: ChaCha8Rng) -> Source<'a> {
        match self {
            Self::Bytes(_) => rng.into(),
            Self::Dice(count) => Source::calls(count, move || 1 + rng.next_u64() % 6),
            Self::Fractions(count) => Source::calls(count, move || fraction(&mut rng)),
            Self::Normal(count) => Source::calls(count, move || {
                (-2.0 * (1.0 - fraction(&mut rng)).ln()).sqrt() * (TAU * fraction(&mut rng)).cos()
            }),
            Self::RareEvents(count) => {
                Source::calls(count, move || u8::from(fraction(&mut rng) < 0.02))
            }
            Self::Lottery(count) => Source::calls(count, move || {
                let mut left = Vec::from_iter(1..=49u8);
                [(); 6].map(|()| left.remove((rng.next_u64() % left.len() as u64) as usize))
            }),
            Self::Tokens(count) => {
                let token = |_| format!("{:09}\n", rng.next_u64() % 1_000_000_000);
                Source::bytes(String::from_iter((0..count).map(token)))
            }
        }
    }
}

fn study(streams: u64, kind: Kind, trial: u64) -> Verdict {
    let request = Request::new().suite("deep").seeds(format!("1..{streams}"));
    let source = Source::seeded(|seed| kind.stream(ChaCha8Rng::seed_from_u64(trial << 32 | seed)));
    randlab::run(source, &kind.ask(request)).unwrap().verdict()
}

fn main() {
    let number_after = |name: &str| {
        let word = std::env::args().skip_while(|word| word != name).nth(1);
        word.map(|count| count.parse::<u64>().unwrap())
    };
    let Some(trials) = number_after("calibrate") else {
        for streams in number_after("time").map_or(vec![10_000, 100_000], |count| vec![count]) {
            let (start, target) = (Instant::now(), SECONDS_EACH * streams as f64);
            let verdict = study(streams, Kind::Bytes(1024), 0);
            let seconds = start.elapsed().as_secs_f64();
            let met = if seconds < target { "met" } else { "missed" };
            println!(
                "{streams} streams of 1 KiB: {verdict} in {seconds:.1} s; target {target:.1} s {met}"
            );
        }
        return;
    };
    for (shape, (streams, kind)) in (0..).zip(SHAPES) {
        let trial = |trial| study(streams, kind, 1_000_000 * shape + trial);
        let verdicts = Vec::from_iter((1..=trials).map(trial));
        let counts = [
            Verdict::Pass,
            Verdict::Suspect,
            Verdict::Fail,
            Verdict::Inconclusive,
        ]
        .map(|kind| {
            let count = verdicts.iter().filter(|&&verdict| verdict == kind).count();
            format!("{count} {kind}")
        });
        println!("{streams} streams, {kind:?}: {}", counts.join(", "));
    }
}
