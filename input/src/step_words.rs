//! What was done to an input, in words.

use randlab_schema::DecodingStep::{self, *};
use randlab_schema::ValueKind;
use randlab_schema::text::{counted, hertz, significant};
use randlab_values::DOUBLE_BITS;

use crate::text::alphabet_name;
use crate::values::grid_in_words;

/// What a step shows of the values, where a verdict would mislead without it.
pub fn step_as_note(step: &DecodingStep) -> Option<String> {
    let kind = match step {
        TokenPrefix { text } => {
            return Some(format!(
                "All tokens begin with `{text}`, which was not tested."
            ));
        }
        Model { model } => &model.kind,
        _ => return None,
    };
    Some(match *kind {
        ValueKind::Fractions { grid, .. } => format!("The values lie on {}.", grid_in_words(grid?)),
        ValueKind::Law {
            ref law,
            bits: bits @ ..DOUBLE_BITS,
            grid: None,
            ..
        } if !law.is_discrete() => {
            let bits = counted(bits.into(), "bit");
            format!(
                "The values were taken to be rounded, so only the top {bits} of F(x) were tested."
            )
        }
        ValueKind::Law { grid, .. } => {
            format!(
                "The values were made from uniform numbers on {}.",
                grid_in_words(grid?)
            )
        }
        ValueKind::Tokens {
            ref alphabet,
            length,
            spare_bits,
        } => {
            let bits = f64::from(length) * (alphabet.len() as f64).log2() - f64::from(spare_bits);
            format!(
                "Each token has {} of {}, and can hold {} bits.",
                counted(length.into(), "character"),
                alphabet_name(alphabet),
                significant(bits, 4)
            )
        }
        ValueKind::Uuids => {
            "Each UUID can hold 122 bits. The 6 that give its version were left out.".to_owned()
        }
        ValueKind::Range(_) | ValueKind::Draws { .. } => return None,
    })
}

pub fn step_in_words(step: &DecodingStep) -> String {
    match step {
        Detect => "chose the format by content".to_owned(),
        SkipLine { line, text } => {
            format!("skipped line {line} as a heading: `{text}`")
        }
        SkipTop { lines } => format!("skipped the first {}", counted(*lines, "line")),
        SkipComments { count } => format!("skipped {}", counted(*count, "comment")),
        HexDump => "left out the offsets and text of a hex dump".to_owned(),
        Column { number, name: None } => format!("read column {number}"),
        Column {
            number,
            name: Some(name),
        } => format!("read column {number}, `{name}`"),
        Columns { first, last } => format!("read columns {first} to {last}"),
        Words { bits, byte_order } => {
            format!("read {bits}-bit {byte_order}-endian words")
        }
        Values { bit_width, signed } => {
            let kind = if *signed { "signed" } else { "unsigned" };
            format!(
                "packed {kind} values in {} each",
                counted((*bit_width).into(), "bit")
            )
        }
        Symbols { zero, one } => {
            let meanings = [(zero, 0), (one, 1)].into_iter();
            let meanings: Vec<String> = meanings
                .filter_map(|(symbol, bit)| Some(format!("`{}` as {bit}", symbol.as_ref()?)))
                .collect();
            format!("read {}", meanings.join(" and "))
        }
        KeepBits { bits, sample_width } => {
            let bits: Vec<String> = bits.iter().map(u32::to_string).collect();
            format!(
                "kept bits {} of each {sample_width}-bit sample",
                bits.join(",")
            )
        }
        ReverseBits => "wrote each sample lowest bit first".to_owned(),
        Decompress { compression } => format!("decompressed it as {compression}"),
        LinePrefix {
            prefix,
            other_lines,
        } => {
            let others = counted(*other_lines, "other line");
            format!("read what follows `{prefix}`, and left out {others}")
        }
        SkipEmptyRows { count } => format!("skipped {}", counted(*count, "empty row")),
        DecimalComma => "read commas as decimal points".to_owned(),
        SingleDigits => "read each digit as one value".to_owned(),
        Array {
            kind,
            bits,
            byte_order,
        } => format!("read {bits}-bit {byte_order}-endian {kind} numbers"),
        Sound {
            hertz,
            spare_bits: 0,
        } => format!("read a sound of {hertz} Hz"),
        Sound { hertz, spare_bits } => {
            let bits = counted((*spare_bits).into(), "unused bit");
            format!("read a sound of {hertz} Hz, less the {bits} of each sample")
        }
        SampleRate { rate } => format!("took the sample rate to be {}", hertz(rate.0)),
        Subtract { offset } => format!("took {offset} from each value"),
        TokenPrefix { text } => format!("left out the prefix `{text}`"),
        Model { model } => match &model.kind {
            ValueKind::Law { law, .. } => format!("made each value a word by the law {law}"),
            ValueKind::Draws {
                range,
                count,
                order,
            } => format!("read {order} draws of {count} from {range}"),
            _ => "made each value one word for `deep`".to_owned(),
        },
        Key { path } => format!("read the key `{path}`"),
        Deltas {
            wraps,
            counter_bits,
        } => {
            let times = counted(*wraps, "time");
            let counter =
                counter_bits.map(|bits| format!(", of a {bits}-bit counter that wrapped {times}"));
            format!(
                "took the differences of successive values{}",
                counter.unwrap_or_default()
            )
        }
        Divide { by } => format!("divided each value by {by}"),
        Fractions { bit_width } => {
            format!("turned each fraction x into floor(x * 2^{bit_width})")
        }
        Range {
            range,
            bit_width,
            counts,
        } => {
            let values = counted(counts.values.iter().sum(), "value");
            match bit_width.map(|width| counted(width.into(), "bit")) {
                Some(bits) => format!(
                    "packed {values} of {range}, less {}, in {bits} each",
                    range.low
                ),
                None => format!("turned {values} of {range} into unbiased bits"),
            }
        }
    }
}
