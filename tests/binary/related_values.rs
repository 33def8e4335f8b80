//! Streams of dice, floats, laws, draws and tokens, which are compared by their values.

use std::f64::consts::TAU;

use rand_chacha::ChaCha20Rng;
use randlab::rand_core::{Rng, SeedableRng};
use randlab::{Request, Source, Verdict};
use randlab_testkit::Lab;

/// Makes one line from uniform fractions.
type Line = fn(&mut dyn FnMut() -> f64) -> String;

fn lines(line: Line, count: usize, seed: u64) -> Vec<String> {
    let mut rng = ChaCha20Rng::seed_from_u64(seed);
    let mut fraction = || (rng.next_u64() >> 11) as f64 / 2f64.powi(53);
    Vec::from_iter((0..count).map(|_| line(&mut fraction) + "\n"))
}

fn normal(fraction: &mut dyn FnMut() -> f64) -> f64 {
    (-2.0 * (1.0 - fraction()).ln()).sqrt() * (TAU * fraction()).cos()
}

/// Six of 1 to 49, in the order in which they were drawn.
fn draw(fraction: &mut dyn FnMut() -> f64) -> String {
    let mut left = Vec::from_iter(1..=49);
    let mut take = || left.remove((fraction() * left.len() as f64) as usize);
    Vec::from_iter((0..6).map(|_| take().to_string())).join(" ")
}

const DIE: Line = |fraction| (1 + (6.0 * fraction()) as u8).to_string();

const TOKEN: Line = |fraction| {
    let alphabet = Vec::from_iter(('0'..='9').chain('A'..='Z').chain('a'..='z'));
    String::from_iter((0..14).map(|_| alphabet[(62.0 * fraction()) as usize]))
};

/// The flags of each kind, what a line is called, and how one is made.
const KINDS: [(&str, &str, Line); 7] = [
    ("--range 1..6", "value", DIE),
    ("--format floats", "value", |it| format!("{:.6}", it())),
    ("--distribution normal(0,1)", "value", |it| {
        format!("{:.2}", normal(it))
    }),
    ("--distribution bernoulli(0.1)", "value", |it| {
        u8::from(it() < 0.1).to_string()
    }),
    ("--range 1..49 --draws ordered", "row", draw),
    ("--range 1..49 --draws sorted", "row", draw),
    ("--format tokens", "token", TOKEN),
];

fn lab(streams: impl IntoIterator<Item = String>) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    for (seed, stream) in (1..).zip(streams) {
        lab.write(&format!("s/{seed}"), stream);
    }
    lab
}

/// Those of `deep`'s tests that would show filler that two streams share, and are quick.
const SUITE: &str = "--suite deep --set deep.tests=bias,byte-values,value-lags --json";

fn finding(lab: &Lab, flags: &str) -> String {
    let ran = lab.randlab(&format!("run {flags} --streams {SUITE}"));
    let study = ran.exits(1).json();
    study["findings"][0].as_str().unwrap_or("").to_owned()
}

#[test]
fn sound_streams_of_every_kind_pass() {
    for (flags, _, line) in KINDS {
        let lab = lab([1, 2].map(|seed| lines(line, 1500, seed).concat()));
        let ran = lab.randlab(&format!("run s --streams {flags} {SUITE}"));
        assert_eq!(ran.exits(0).json()["streams"]["count"], 2, "{flags}");
    }
}

#[test]
fn an_overlap_is_given_in_the_lines_of_every_kind() {
    for (flags, noun, line) in KINDS {
        let all = lines(line, 2600, 3);
        let lab = lab([0, 1101].map(|first| all[first..][..1400].concat()));
        assert_eq!(
            finding(&lab, &format!("s {flags}")),
            format!("The streams overlap. `s/2` is `s/1` after its first 1,101 {noun}s.")
        );
    }
}

#[test]
fn one_token_in_two_files_is_found() {
    let [first, mut second] = [1, 2].map(|seed| lines(TOKEN, 300, seed));
    second[200] = first[77].clone();
    assert_eq!(
        finding(&lab([first.concat(), second.concat()]), "s"),
        "The streams overlap. Token 78 of `s/1` is token 201 of `s/2`."
    );
}

#[test]
fn channels_of_a_law_are_named_with_the_correlation_of_their_numbers() {
    let noise = lines(|it| normal(it).to_string(), 12_000, 4);
    let noise = Vec::from_iter(noise.iter().map(|it| it.trim().parse::<f64>().unwrap()));
    let (a, b) = noise.split_at(6000);
    let row = |at: usize| format!("{},{}\n", a[at], 0.6 * a[at - 3] + 0.8 * b[at]);
    let lab = lab([String::from_iter((3..6000).map(row))]);
    let said = finding(&lab, "s/1 --distribution normal(0,1)");
    let figure = said
        .strip_prefix("Column 1 and column 2 are correlated. Their values have a correlation of ");
    let figure = figure.and_then(|it| it.strip_suffix(", where column 2 lags by 3 values."));
    assert!(
        figure.is_some_and(|it| (it.parse::<f64>().unwrap() - 0.6).abs() < 0.025),
        "{said}"
    );
}

#[test]
fn the_values_of_many_streams_are_compared() {
    let mut streams = Vec::from_iter((0..70).map(|seed| lines(DIE, 200, seed)));
    let table = |streams: &[Vec<String>]| {
        let row = |at: usize| Vec::from_iter(streams.iter().map(|it| it[at].trim())).join(",");
        Vec::from_iter((0..200).map(row)).join("\n")
    };
    let sound = lab([table(&streams)]);
    (sound.randlab(&format!("run s/1 --streams --range 1..6 {SUITE}"))).exits(0);
    let shared = streams[4][150..].to_vec();
    streams[60][..50].clone_from_slice(&shared);
    let said = finding(&lab([table(&streams)]), "s/1 --range 1..6");
    assert!(
        said.ends_with("Column 61 is column 5 after its first 150 values."),
        "{said}"
    );

    (streams.iter_mut()).for_each(|stream| stream[0] = "3\n".to_owned());
    streams.remove(60);
    let said = finding(&lab(streams.iter().map(|it| it.concat())), "s --range 1..6");
    assert!(said.starts_with("The first output"), "{said}");
}

#[test]
fn short_streams_of_doubles_pass_whether_or_not_their_grid_shows() {
    let seeded = Source::seeded(|seed| {
        let mut rng = ChaCha20Rng::seed_from_u64(seed);
        Source::calls(100, move || (rng.next_u64() >> 11) as f64 / 2f64.powi(53))
    });
    let request = Request::new()
        .suite("deep")
        .set("deep.tests", "bias")
        .seeds("1..100");
    let outcome = randlab::run(seeded, &request).unwrap();
    assert_eq!(outcome.verdict(), Verdict::Pass, "{outcome}");
}

#[test]
fn values_that_cannot_be_compared_are_refused() {
    let longer: Line = |fraction| TOKEN(fraction) + &TOKEN(fraction);
    let lab = lab([TOKEN, longer].map(|line| lines(line, 100, 1).concat()));
    lab.randlab("run s --streams")
        .exits(2)
        .says("cannot be compared");
}
