//! The flags that say how an input is written down.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use randlab_input::{BitMask, BitOrder, Decoding};
use randlab_schema::{ByteOrder, Format};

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

    /// The column of a table to read: its name, its number from 1, or `all`
    #[arg(long, value_name = "NAME|N")]
    column: Option<String>,

    /// Leave out this many lines at the top of a text
    #[arg(long, value_name = "N")]
    skip_lines: Option<u64>,

    /// For `symbols`: the value that stands for 1 [default: the greater]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    one: Option<String>,

    /// For `samples`: the bits in the word that holds each sample [default: 8]
    #[arg(long, value_name = "BITS")]
    #[arg(value_parser = PossibleValuesParser::new(["8", "16", "32", "64"]).try_map(|bits| bits.parse::<u32>()))]
    word_size: Option<u32>,

    /// For `samples`: the order of the bytes in a word [default: little]
    #[arg(long, value_name = "ORDER", value_parser = one_of::<ByteOrder>(), ignore_case = true)]
    byte_order: Option<ByteOrder>,

    /// For `ints` and `samples`: values may be negative, and are packed in two's complement
    #[arg(long)]
    signed: bool,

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
            keep_bits: args.keep_bits,
            bit_order: args.bit_order,
        }
    }
}
