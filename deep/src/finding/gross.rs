//! Faults that are plain at the start of the stream, in words. The first sentence of each says what
//! is wrong, and stands as a heading.

use randlab_schema::diagnostics::{BitCycle, Fault, Outliers, Survey};
use randlab_schema::text::{capitalised, counted, grouped, ordinal, percent, significant};

use crate::word::Place;

pub(super) fn describe(fault: &Fault, survey: &Survey) -> Option<String> {
    let looked_at = counted(survey.bytes, "byte");
    Some(match *fault {
        Fault::Text => "The data is text, not binary. If the characters spell out the numbers, \
             name their form with `--format`, such as `bits`, `hex`, `base64` or `ints`."
            .to_owned(),
        Fault::TextMode { line_feeds } => format!(
            "The data was written in text mode, which turns each 0x0a into 0x0d 0x0a. That holds \
             for all {} of them in the {looked_at} examined. In C on Windows, call \
             `_setmode(_fileno(stdout), _O_BINARY)` first, or open the file with `\"wb\"`.",
            grouped(line_feeds)
        ),
        Fault::Cycle {
            from_byte,
            period_bytes,
            first_value,
        } => {
            cycle(from_byte, period_bytes, first_value)
                + &format!(" This holds to the end of the {looked_at} examined.")
        }
        Fault::BitCycles {
            stride_bits,
            ref cycles,
        } => bit_cycles(stride_bits, cycles, survey)?,
        // Stored by earlier runs, with their sentences.
        Fault::Stalls { .. } | Fault::Copies { .. } | Fault::Linear { .. } => return None,
        Fault::Skew(ref outliers) => skew(outliers, survey)?,
        Fault::Dependence {
            lag,
            expected,
            ref outliers,
        } => dependence(lag, expected, outliers, survey)?,
        Fault::OddBytes { ref values } => odd_bytes(values, survey)?,
        Fault::UnevenValues { width, ref counts } => uneven(width, counts)?,
        Fault::TooEven { chi_square } => format!(
            "The byte values are spread more evenly than chance allows. Their chi-square is {} \
             where about 255 is expected, which points to a counter, a shuffled table or a step \
             that balances the output.",
            significant(chi_square, 3)
        ),
    })
}

/// What the fault means, where its description does not say.
pub(super) fn meaning(fault: &Fault) -> &'static str {
    match fault {
        Fault::Cycle { .. } => "After one round the output holds nothing new.",
        Fault::TextMode { .. } => "Until then, the failure says nothing of the source itself.",
        Fault::BitCycles { .. } => "Those bits can be predicted, so the output is unfit for keys.",
        Fault::Skew(_) | Fault::Dependence { .. } => {
            "The output is not fit to use as it is, though it may hold entropy enough to condition."
        }
        _ => "",
    }
}

fn cycle(from_byte: u64, period: u64, value: u8) -> String {
    let (from, bytes) = (grouped(from_byte), counted(period, "byte"));
    match (from_byte, period) {
        (0, 1) => format!("The output never changes: every byte is {value:#04x}."),
        (_, 1) => format!("The output stops changing at byte {from}, and stays at {value:#04x}."),
        (0, _) => format!("The same {bytes} repeat over and over."),
        _ => format!("From byte {from} on, the same {bytes} repeat over and over."),
    }
}

fn bit_cycles(stride: u64, cycles: &[BitCycle], survey: &Survey) -> Option<String> {
    let (first, last) = (cycles.first()?, cycles.last()?);
    let noun = frame_noun(stride, survey);
    let shortest = format!(
        "{} repeats after {}",
        capitalised(&place(stride, first.position, survey)),
        counted(first.period, noun)
    );
    if cycles.len() == 1 {
        return Some(format!(
            "{shortest}. Look for a clock or a counter that leaks into it."
        ));
    }
    let doubles = cycles
        .array_windows()
        .all(|[a, b]| b.period == a.period.saturating_mul(2));
    let cause = if doubles {
        "Periods that double from bit to bit are the mark of a linear congruential generator or a \
         counter."
    } else {
        "Look for a clock, a counter or framing mixed into the data."
    };
    Some(format!(
        "Some bits of every {} repeat in short cycles. {shortest}, and {} after at most {}. {cause}",
        frame(stride, survey),
        counted(cycles.len() as u64 - 1, "more position"),
        counted(last.period, noun),
    ))
}

fn skew(outliers: &Outliers, survey: &Survey) -> Option<String> {
    let (worst, stride) = (outliers.worst.first()?, outliers.around.stride_bits);
    let share = percent(worst.share);
    if stride == 1 {
        let commoner = if worst.share > 0.5 { "ones" } else { "zeros" };
        return Some(format!(
            "There are too many {commoner}: {share} of the bits are ones, not 50%. Chance would \
             move that share by about {} in the {} examined.",
            percent(0.5 / (outliers.around.frames as f64).sqrt()),
            counted(outliers.around.frames, "bit"),
        ));
    }
    if let Some(bits) = padding(outliers) {
        return Some(format!(
            "The top {} of every byte {} always 0. If each byte holds one {width}-bit sample, run \
             with `--format samples --bit-width {width}`.",
            if bits == 1 {
                "bit".to_owned()
            } else {
                format!("{bits} bits")
            },
            if bits == 1 { "is" } else { "are" },
            width = 8 - bits,
        ));
    }
    let state = match worst.share {
        0.0 | 1.0 => format!("is stuck at {}", worst.share),
        _ => format!("is 1 in {share} of cases, not 50%"),
    };
    Some(format!(
        "{} {state}. {} Overall, {} of the bits are ones.",
        capitalised(&place(stride, worst.position, survey)),
        location(outliers, survey)?,
        percent(survey.share_of_ones()),
    ))
}

/// How many top bits of every byte are always 0, if they are the worst there is.
fn padding(outliers: &Outliers) -> Option<usize> {
    let shares = outliers.around.shares.iter();
    let bits = shares.take_while(|&&share| share == 0.0).count();
    (outliers.around.stride_bits == 8 && (1..8).contains(&bits)).then_some(bits)
}

fn dependence(lag: u64, expected: f64, outliers: &Outliers, survey: &Survey) -> Option<String> {
    let (worst, stride) = (outliers.worst.first()?, outliers.around.stride_bits);
    let earlier = match lag {
        1 => "the bit before it".to_owned(),
        _ if lag == survey.bit_width => {
            format!("the same bit of the {} before", frame_noun(lag, survey))
        }
        _ => format!("the bit {lag} places before it"),
    };
    let tie = match worst.share {
        1.0 => format!("always copies {earlier}"),
        0.0 => format!("is always the opposite of {earlier}"),
        share => format!(
            "equals {earlier} in {} of cases, not {}",
            percent(share),
            significant(100.0 * expected, 4) + "%"
        ),
    };
    let more = match stride {
        1 if worst.share < expected => {
            "A high-pass filter or AC coupling does this, and so does feedback that overcorrects."
                .to_owned()
        }
        1 => "A source that is sampled faster than it changes does this, and so does a filter."
            .to_owned(),
        _ => location(outliers, survey)?,
    };
    let subject = capitalised(&place(stride, worst.position, survey));
    Some(format!("{subject} {tie}. {more}"))
}

fn odd_bytes(values: &[u8], survey: &Survey) -> Option<String> {
    let (&worst, others) = values.split_first()?;
    let count = *survey.byte_counts.get(usize::from(worst))?;
    let others: Vec<_> = others.iter().map(|value| format!("{value:#04x}")).collect();
    let also = match others.as_slice() {
        [] => String::new(),
        _ => format!(" Also out of line: {}.", others.join(", ")),
    };
    Some(format!(
        "The byte {worst:#04x} occurs {}, where about {} are expected.{also} The other values are \
         level, so look at how the data was carried: text mode, flow control or a reserved value.",
        counted(count, "time"),
        grouped(survey.bytes / 256),
    ))
}

fn uneven(width: u64, counts: &[u64]) -> Option<String> {
    let (value, &most) = counts.iter().enumerate().max_by_key(|&(_, count)| count)?;
    let total: f64 = counts.iter().map(|&count| count as f64).sum();
    let occurring = counts.iter().filter(|&&count| count > 0).count();
    let noun = if width == 8 { "byte" } else { "sample" };
    let missing = if occurring < counts.len() {
        format!(" Only {occurring} of the {} values occur.", counts.len())
    } else {
        String::new()
    };
    Some(format!(
        "Some {noun} values are more common than others. The commonest, {value}, makes up {}% \
         instead of {}%.{missing} Raw noise often looks like this: go by its entropy estimate, and \
         test for randomness after conditioning.",
        significant(100.0 * most as f64 / total, 3),
        significant(100.0 / counts.len() as f64, 3),
    ))
}

/// Where in the stream the worst position is, and how many others are affected.
fn location(outliers: &Outliers, survey: &Survey) -> Option<String> {
    let (position, stride) = (
        outliers.worst.first()?.position,
        outliers.around.stride_bits,
    );
    let offsets = |unit: &str, size: u64| {
        let [a, b, c] = [0, 1, 2].map(|frame| (position + frame * stride) / size);
        format!("That is {unit} {a}, {b}, {c} and so on, counted from 0. ")
    };
    let offsets = match stride {
        16 | 32 | 64 => format!("That is {}. ", Place { stride, position }),
        _ if stride == survey.bit_width || stride == 8 => String::new(),
        _ if stride.is_multiple_of(8) => offsets("in bytes", 8),
        _ => offsets("bits", 1),
    };
    Some(match outliers.count {
        1 => offsets + "No other position stands out.",
        count => format!(
            "{offsets}In all, {} of the {} positions in each {} stand out.",
            grouped(count),
            grouped(stride),
            frame(stride, survey)
        ),
    })
}

/// `the top bit of every 64th byte`.
fn place(stride: u64, position: u64, survey: &Survey) -> String {
    let bit = |width: u64| match width - 1 - position % width {
        0 => "the lowest bit".to_owned(),
        top if top == width - 1 => "the top bit".to_owned(),
        bit => format!("bit {bit} (0 is the lowest)"),
    };
    match stride {
        ..=1 => "each bit".to_owned(),
        _ if stride == survey.bit_width || stride == 8 => {
            format!("{} of every {}", bit(stride), frame(stride, survey))
        }
        _ if stride.is_multiple_of(8) => {
            // Counted from 1, every nth byte is the last of its frame.
            let which = match position / 8 + 1 {
                byte if 8 * byte == stride => format!("every {} byte", ordinal(byte)),
                byte => format!(
                    "the {} byte of every {}",
                    ordinal(byte),
                    frame(stride, survey)
                ),
            };
            format!("{} of {which}", bit(8))
        }
        _ => format!("every {} bit", ordinal(stride)),
    }
}

/// What a frame of `stride` bits is called, with its size: `32-bit word`.
pub fn frame(stride: u64, survey: &Survey) -> String {
    match frame_noun(stride, survey) {
        noun @ ("bit" | "byte") => noun.to_owned(),
        "block" if stride.is_multiple_of(8) => format!("{}-byte block", grouped(stride / 8)),
        noun => format!("{}-bit {noun}", grouped(stride)),
    }
}

fn frame_noun(stride: u64, survey: &Survey) -> &'static str {
    match stride {
        1 => "bit",
        8 => "byte",
        _ if stride == survey.bit_width => "sample",
        16 | 32 | 64 => "word",
        _ => "block",
    }
}
