//! The flags that say how an input is written down.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use randlab_input::{BitMask, BitOrder, Decoding};
use randlab_schema::{ByteOrder, Format, ValueRange};

use super::values::one_of;

#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Input format")]
pub struct DecodingArgs {
    /// How the input is written down [default: by content; anything but text is raw]
    #[arg(long, value_parser = one_of::<Format>(), ignore_case = true)]
    format: Option<Format>,

    /// The width of the source's samples [default: 8, or the word size]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=256))]
    bit_width: Option<u32>,

    /// The column of a table or array, or the channel of a sound: its name, its number from 1, or `all`
    #[arg(long, value_name = "NAME|N")]
    column: Option<String>,

    /// Leave out this many lines at the top of a text
    #[arg(long, value_name = "N")]
    skip_lines: Option<u64>,

    /// For `symbols`: the value that stands for 1 [default: the greater]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    one: Option<String>,

    /// The bits in each binary word or float; `--keep-bits` then counts within a word [default: 8]
    #[arg(long, value_name = "BITS")]
    #[arg(value_parser = PossibleValuesParser::new(["8", "16", "32", "64"]).try_map(|bits| bits.parse::<u32>()))]
    word_size: Option<u32>,

    /// The order of the bytes in a word [default: little]
    #[arg(long, value_name = "ORDER", value_parser = one_of::<ByteOrder>(), ignore_case = true)]
    byte_order: Option<ByteOrder>,

    /// Values may be negative, and are packed in two's complement
    #[arg(long)]
    signed: bool,

    /// Read only what follows TEXT, on the lines of a log that hold it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    line_prefix: Option<String>,

    /// Test the differences of successive values, such as time stamps
    #[arg(long)]
    deltas: bool,

    /// The values are multiples of X, such as a converter's volts or a clock's ticks: divide by it
    #[arg(long, value_name = "X")]
    step: Option<f64>,

    /// The values are integers that should be uniform on this range, ends included, such as `1..6`
    #[arg(long, value_name = "LOW..HIGH", allow_hyphen_values = true)]
    range: Option<ValueRange>,

    /// Test only these bits of each sample, such as `0-3` or `0,2`; 0 is the lowest
    #[arg(long, value_name = "BITS")]
    keep_bits: Option<BitMask>,

    /// Which bit of each sample, or of each byte of packed data, comes first [default: msb]
    #[arg(long, value_name = "ORDER", value_parser = one_of::<BitOrder>(), ignore_case = true)]
    bit_order: Option<BitOrder>,
}

impl From<DecodingArgs> for Decoding {
    fn from(args: DecodingArgs) -> Self {
        Self {
            format: args.format,
            bit_width: args.bit_width,
            column: args.column,
            skip_lines: args.skip_lines,
            one: args.one,
            word_size: args.word_size,
            byte_order: args.byte_order,
            signed: args.signed,
            line_prefix: args.line_prefix,
            deltas: args.deltas,
            step: args.step,
            range: args.range,
            keep_bits: args.keep_bits,
            bit_order: args.bit_order,
            ..Self::default()
        }
    }
}
