//! From `--set nist-sts.KEY=VALUE` and the profile to what will be run.

use randlab_batteries::sp800_22::{Config, Review};
use randlab_schema::EngineKind;
use randlab_schema::stats::sts::{PValue, Test, Variant, rows};
use randlab_schema::text::{counted, suggestion};

use super::params::{LENGTHS, Params};
use super::{accuracy, native, notes};
use crate::adapter::Planned;
use crate::streams::{size_in_words, whole_number};
use crate::{Demand, Refusal, SuiteRequest, Supply};

/// The streams of `quick`, `nist-minimum` and `paper`.
const STREAMS: [u64; 3] = [10, 100, 10_000];

const STANDARD_STREAM_BITS: u64 = 1_000_000;

/// The shortest stream that the standard recommends for any test (section 2.1.7).
const LEAST_STREAM_BITS: u64 = 100;

/// Every p-value is held in memory, so a run may have no more than this.
const MOST_P_VALUES: u64 = 50_000_000;

/// Other names that tests are known by.
const ALIASES: [(&str, Test); 7] = [
    ("monobit", Test::Frequency),
    ("cusum", Test::CumulativeSums),
    ("longestrunofones", Test::LongestRun),
    ("fft", Test::Dft),
    ("spectral", Test::Dft),
    ("maurer", Test::Universal),
    ("apen", Test::ApproximateEntropy),
];

pub fn plan(request: &SuiteRequest, engine: EngineKind) -> Planned<Params> {
    let short_bits = short_input(request).filter(|_| engine == EngineKind::Builtin);
    let mut config = config(request, short_bits)?;
    let mut too_long = Vec::new();
    if short_bits.is_some() {
        let (valid, others) = (config.tests.iter()).partition(|&&test| is_valid(test, &config));
        (config.tests, too_long) = (valid, others);
        if config.tests.is_empty() {
            request.require_bits(STANDARD_STREAM_BITS)?;
        }
    }
    let invalid = |why: String| Refusal::Invalid(format!("{}: {why}", request.suite));
    let review = (config.review()).map_err(|error| invalid(error.to_string()))?;
    if let ([], [first, ..]) = (&*review.runnable, &*review.unrunnable) {
        return Err(invalid(first.to_string()));
    }
    let alpha = request.setting("alpha")?.unwrap_or(0.01);
    if !(alpha > 0.0 && alpha < 1.0) {
        return Err(request.invalid("alpha", "it must lie between 0 and 1"));
    }
    let row_count = rows(&review.runnable, config.non_overlapping_template_bits).len() as u64;
    let stream_bits = config.stream_bits as u64;
    let streams = streams(request, stream_bits, MOST_P_VALUES / row_count.max(1))?;
    let params = Params {
        config,
        review,
        streams,
        alpha,
        too_long,
        tests_were_chosen: request.settings.contains_key("tests"),
    };
    if engine == EngineKind::Native {
        native::check_support(&params).map_err(Refusal::Unsupported)?;
    }
    let bits = streams * stream_bits;
    request.require_bits(bits)?;

    let (seconds_a_stream, working_bytes) = match engine {
        EngineKind::Builtin => {
            let memory = (params.config.memory()).map_err(|error| invalid(error.to_string()))?;
            let seconds = (params.config.seconds()).map_err(|error| invalid(error.to_string()))?;
            let bytes = memory.shared_bytes + memory.bytes_per_tester;
            (seconds, bytes + stream_bits / 8)
        }
        // arcetri/sts was recorded at 1.3 s for a million bits.
        EngineKind::Native => (1.3e-6 * stream_bits as f64, 50 * stream_bits),
    };
    let left_out = match engine {
        EngineKind::Builtin => Vec::new(),
        EngineKind::Native => native::left_out(&params),
    };
    let demand = Demand {
        bytes: bits.div_ceil(8),
        size: size_in_words(streams, "stream", stream_bits),
        normative: params.is_normative() && left_out.is_empty(),
        // Making the tables takes about as long as a stream.
        seconds: seconds_a_stream * (streams + 1) as f64,
        memory_bytes: working_bytes + streams * row_count * size_of::<PValue>() as u64,
        parallel: match engine {
            EngineKind::Builtin => streams > 1,
            EngineKind::Native => streams > native::batch_streams(&params.config),
        },
        left_out,
        warnings: params.warnings(),
        ..Demand::default()
    };
    Ok((params, demand))
}

impl Params {
    /// The tests that run, but whose p-values are too rough for the verdict.
    pub fn unweighed(&self) -> impl Iterator<Item = Test> {
        let tests = self.review.runnable.iter().copied();
        tests.filter(|&test| accuracy::of(test, &self.config).is_none())
    }

    fn is_normative(&self) -> bool {
        self.streams >= STREAMS[1]
            && self.review.runnable == Test::ALL
            && self.review.warnings.iter().all(|advice| advice.harmless)
            && self.has_standard_alpha()
    }

    /// Section 4.3 (f).
    fn has_standard_alpha(&self) -> bool {
        (0.001..=0.01).contains(&self.alpha)
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.review.warnings.iter().map(ToString::to_string));
        if !self.has_standard_alpha() {
            let alpha = self.alpha;
            warnings.push(format!(
                "SP 800-22 recommends alpha from 0.001 to 0.01, but here it is {alpha}"
            ));
        }
        let unweighed: Vec<_> = self.unweighed().map(|test| test.to_string()).collect();
        if !unweighed.is_empty() {
            warnings.push(format!(
                "the verdict leaves out {}, whose p-values cannot be relied on with these settings",
                unweighed.join(", ")
            ));
        }
        warnings
    }
}

/// The length of an input that is shorter than one standard stream, unless the user chose the size.
fn short_input(request: &SuiteRequest) -> Option<usize> {
    let bits = request.supply.bits();
    (bits < STANDARD_STREAM_BITS && request.leaves_open(&["streams", "stream_bits"]))
        .then_some(bits.max(LEAST_STREAM_BITS) as usize)
}

/// One stream of `bits` bits, with the nearest block lengths that the standard recommends for it.
fn shorten(config: &mut Config, bits: usize) {
    let log_n = bits.ilog2() as usize;
    config.stream_bits = bits;
    // Sections 2.2.7, 2.12.7 and 2.11.7.
    config.block_frequency_bits = (bits / 100 + 1).max(20);
    config.approximate_entropy_bits = (log_n - 6).clamp(1, config.approximate_entropy_bits);
    config.serial_bits = (log_n - 3).clamp(2, config.serial_bits);
}

/// Whether a test meets the standard's recommendations, and the verdict can weigh it.
fn is_valid(test: Test, config: &Config) -> bool {
    let is_recommended = |review: Review| {
        review.runnable.contains(&test)
            && (review.warnings.iter()).all(|advice| advice.test != test || advice.harmless)
    };
    config.review().is_ok_and(is_recommended) && accuracy::of(test, config).is_some()
}

fn config(request: &SuiteRequest, short_bits: Option<usize>) -> Result<Config, Refusal> {
    let variant: Option<Variant> = (request.setting("variant"))
        .map_err(|_| request.invalid("variant", "choose `arcetri` or `nist`"))?;
    // Only NIST's own program has the standard's tables of longest runs for short streams.
    let variant = variant.or(short_bits.map(|_| Variant::Nist));
    let mut config = Config::new(variant.unwrap_or_default());
    if let Some(bits) = short_bits {
        shorten(&mut config, bits);
    }
    if let Some(names) = request.settings.get("tests") {
        config.tests = tests(names).map_err(|why| request.invalid("tests", why))?;
    }
    for (key, parameter, field) in LENGTHS {
        let (least, most) = parameter.allowed().into_inner();
        if let Some(bits) = whole_number(request, key, least as u64, most as u64)? {
            *field(&mut config) = bits as usize;
        }
    }
    Ok(config)
}

fn streams(request: &SuiteRequest, stream_bits: u64, most: u64) -> Result<u64, Refusal> {
    let bits = match request.supply {
        Supply::Bits(bits) => bits,
        Supply::Endless => STREAMS[2] * STANDARD_STREAM_BITS,
    };
    let by_profile = request.size(STREAMS, 1, (bits / stream_bits).min(most));
    match whole_number(request, "streams", 1, most)? {
        None if by_profile > most => Err(Refusal::Invalid(format!(
            "{}: templates this long allow at most {}",
            request.suite,
            counted(most, "stream")
        ))),
        asked => Ok(asked.unwrap_or(by_profile)),
    }
}

/// The tests in a list of names or numbers, whatever their case and punctuation.
fn tests(names: &str) -> Result<Vec<Test>, String> {
    let plain = |name: &str| name.replace(['-', '_', ' '], "").to_lowercase();
    let mut tests = Vec::new();
    for name in names.split(',').map(str::trim) {
        let typed = plain(name);
        if typed == "all" {
            tests.extend(Test::ALL);
            continue;
        }
        let alias = ALIASES.iter().find(|(alias, _)| *alias == typed);
        let test = (typed.parse().ok())
            .or(alias.map(|&(_, test)| test))
            .or_else(|| Test::from_number(typed.parse().ok()?));
        tests.push(test.ok_or_else(|| {
            let known = Test::ALL.iter().map(|&test| notes::name(test));
            format!("there is no test `{name}`; {}", suggestion(name, known))
        })?);
    }
    tests.sort();
    tests.dedup();
    Ok(tests)
}

#[cfg(test)]
mod tests {
    use randlab_schema::{Profile, SuiteId};

    use super::*;

    fn planned(bits: u64, settings: &[(&str, &str)]) -> Result<Demand, Refusal> {
        let mut request = SuiteRequest::new(SuiteId::NistSts, Profile::Auto, Supply::Bits(bits));
        let owned = |&(key, value): &(&str, &str)| (key.to_owned(), value.to_owned());
        request.settings = settings.iter().map(owned).collect();
        Ok(plan(&request, EngineKind::Builtin)?.1)
    }

    #[test]
    fn tests_are_named_in_any_spelling() {
        assert_eq!(
            tests("FFT, block-frequency,Longest_Run,1,dft").unwrap(),
            [
                Test::Frequency,
                Test::BlockFrequency,
                Test::LongestRun,
                Test::Dft
            ]
        );
        assert!(tests("rnak").unwrap_err().ends_with("did you mean `rank`?"));
        for &test in Test::ALL {
            assert_eq!(tests(notes::name(test)).unwrap(), [test]);
        }
    }

    #[test]
    fn auto_takes_the_streams_that_fit() {
        let demand = planned(1005, &[("stream_bits", "100")]).unwrap();
        assert_eq!(
            (&*demand.size, demand.bytes),
            ("10 streams of 100 bits", 125)
        );
        assert_eq!(
            planned(999_999, &[]).unwrap().size,
            "1 stream of 999,999 bits"
        );
        let too_short = |needed_bytes| Err(Refusal::TooShort { needed_bytes });
        assert_eq!(planned(99, &[]), too_short(13));
        assert_eq!(planned(999_999, &[("streams", "1")]), too_short(125_000));
        assert_eq!(planned(9999, &[("tests", "rank")]), too_short(125_000));
        let normative = |bits, settings| planned(bits, settings).unwrap().normative;
        assert!(normative(100_000_000, &[("variant", "nist")]));
        assert!(!normative(99_000_000, &[]) && !normative(100_000_000, &[("tests", "1")]));
    }

    #[test]
    fn a_wrong_setting_is_refused_whatever_the_input() {
        for setting in [
            ("streams", "0"),
            ("streams", "99999999999"),
            ("alpha", "NaN"),
            ("serial_m", "1"),
            ("stream_bits", "9"),
            ("variant", "fast"),
            ("tests", ""),
        ] {
            let refusal = planned(8, &[setting]);
            assert!(matches!(refusal, Err(Refusal::Invalid(_))), "{setting:?}");
        }
        let refusal = planned(8000, &[("tests", "rank"), ("stream_bits", "1000")]).unwrap_err();
        assert!(refusal.to_string().ends_with("at least 1024 bits"));
    }

    #[test]
    fn every_length_is_a_documented_setting() {
        let documented = |key| {
            notes::DEFINITION
                .settings
                .iter()
                .any(|each| each.key == key)
        };
        assert!(LENGTHS.iter().all(|(key, ..)| documented(*key)));
    }
}
