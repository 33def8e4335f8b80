//! What the tests for hardware faults find. Offsets count bytes from 0.

use randlab_schema::text::{capitalised, counted, grouped, percent, significant};

/// A fault of the kind that devices and their capture have.
#[derive(Clone, Debug, PartialEq)]
pub enum Defect {
    /// The longest of `count` stretches in which the same `period` bytes come again and again.
    Stall {
        offset: u64,
        bytes: u64,
        period: u64,
        first_value: u8,
        count: u64,
    },
    /// The first bytes that occurred before. Unless `exact`, the copy may reach further each way.
    Copy {
        offset: u64,
        original: u64,
        bytes: u64,
        exact: bool,
    },
    /// A byte that changes by `step` from each frame to the next. `offset` is within the frame.
    FrameByte {
        frame_bytes: u64,
        offset: u64,
        step: u8,
        last_value: u8,
    },
    /// A bit that is the same in every frame.
    FrameBit {
        place: Place,
        value: bool,
    },
    /// A bit that keeps its value for a while.
    StuckBit {
        place: Place,
        value: bool,
        offset: u64,
        bytes: u64,
    },
    /// A stretch in which `share` of the bits are what `measure` counts.
    Burst {
        measure: Measure,
        offset: u64,
        bytes: u64,
        share: f64,
    },
    Bias {
        place: Place,
        share_of_ones: f64,
    },
    /// The byte value whose count is furthest from what is due.
    UnevenBytes {
        value: u8,
        count: u64,
        due: f64,
    },
    TooEvenBytes,
    /// A bit that equals the one `lag` bits before it in `share` of cases.
    Correlation {
        place: Place,
        lag: u64,
        share: f64,
    },
    SpectralLine {
        period_bytes: f64,
    },
}

/// What is counted in a stretch of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Ones,
    /// Bits that differ from their neighbour.
    Changes,
}

/// One bit of every `stride` bits. Position 0 is the top bit of the first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub stride: u64,
    pub position: u64,
}

impl Place {
    pub const EVERY_BIT: Self = Self {
        stride: 1,
        position: 0,
    };
}

/// `bit 37 of each little-endian 64-bit word`. Bit 0 is the lowest.
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { stride, position } = *self;
        let (byte, bit) = (position / 8, 7 - position % 8);
        match stride {
            1 => write!(f, "each bit"),
            8 => write!(f, "bit {bit} of each byte"),
            16 | 32 | 64 => {
                let (little, big) = (8 * byte + bit, stride - 1 - position);
                write!(
                    f,
                    "bit {little} of each little-endian {stride}-bit word (bit {big} if big-endian)"
                )
            }
            _ if stride.is_multiple_of(8) => {
                let (byte, bytes) = (grouped(byte), grouped(stride / 8));
                write!(f, "bit {bit} of byte {byte} of every {bytes} bytes")
            }
            _ => write!(f, "bit number {position} of every {stride} bits"),
        }
    }
}

impl Defect {
    pub(super) fn sentence(&self) -> String {
        match *self {
            Self::Stall {
                offset,
                bytes,
                period,
                first_value,
                count,
            } => {
                let (offset, bytes) = (grouped(offset), grouped(bytes));
                let stall = match period {
                    1 => format!(
                        "one byte value: {bytes} bytes at offset {offset} are all {first_value:#04x}"
                    ),
                    _ => format!(
                        "one value of {period} bytes, which fills {bytes} bytes at offset {offset}"
                    ),
                };
                match count {
                    ..=1 => format!("The output stalls on {stall}."),
                    _ => format!(
                        "The output stalls on {stall}, the longest of {}.",
                        counted(count, "stall")
                    ),
                }
            }
            Self::Copy {
                offset,
                original,
                bytes,
                exact,
            } => format!(
                "Blocks of data occur more than once: {}{} bytes at offset {} repeat those at {}, \
                 {} earlier.",
                if exact { "" } else { "at least " },
                grouped(bytes),
                grouped(offset),
                grouped(original),
                counted(offset.saturating_sub(original), "byte"),
            ),
            Self::FrameByte {
                frame_bytes,
                offset,
                step,
                last_value,
            } => format!(
                "The data comes in frames of {}: byte {} of each {}.",
                counted(frame_bytes, "byte"),
                grouped(offset),
                match step as i8 {
                    0 => format!("is always {last_value:#04x}"),
                    step @ 1.. => format!("counts up by {step}"),
                    step => format!("counts down by {}", step.unsigned_abs()),
                },
            ),
            Self::FrameBit { place, value } => {
                capitalised(&format!("{place} is always {}.", u8::from(value)))
            }
            Self::StuckBit {
                place,
                value,
                offset,
                bytes,
            } => capitalised(&format!(
                "{place} is stuck at {} for at least {} bytes from offset {}.",
                u8::from(value),
                grouped(bytes),
                grouped(offset),
            )),
            Self::Burst {
                measure,
                offset,
                bytes,
                share,
            } => format!(
                "There is a burst: in the {} bytes at offset {}, {} of the bits {}, not 50%.",
                grouped(bytes),
                grouped(offset),
                percent(share),
                match measure {
                    Measure::Ones => "are ones",
                    Measure::Changes => "differ from their neighbour",
                },
            ),
            Self::Bias {
                place: Place::EVERY_BIT,
                share_of_ones,
            } => format!(
                "The bits are biased: {} of them are ones, not 50%.",
                percent(share_of_ones)
            ),
            Self::Bias {
                place,
                share_of_ones,
            } => capitalised(&format!(
                "{place} is biased: it is 1 in {} of cases, not 50%.",
                percent(share_of_ones)
            )),
            Self::UnevenBytes { value, count, due } => format!(
                "Some byte values are more common than others: {value:#04x} occurs {}, where about \
                 {} are due.",
                counted(count, "time"),
                significant(due, 3),
            ),
            Self::TooEvenBytes => {
                "The byte values are spread more evenly than chance allows.".to_owned()
            }
            Self::Correlation { place, lag, share } => capitalised(&format!(
                "{place} equals the bit {} in {} of cases, not 50%.",
                match lag {
                    1 => "before it".to_owned(),
                    _ if lag.is_multiple_of(8) => format!("{} before it", counted(lag / 8, "byte")),
                    _ => format!("{} places before it", grouped(lag)),
                },
                percent(share),
            )),
            Self::SpectralLine { period_bytes } => format!(
                "The share of ones rises and falls with a period of about {} bytes.",
                significant(period_bytes, 3)
            ),
        }
    }

    pub(super) fn meaning(&self) -> &'static str {
        match self {
            Self::Stall { .. } => {
                "Anything made from those bytes is guessable. Look for a dropout, a read that \
                 comes before new data is ready, or padding or a header in the capture."
            }
            Self::Copy { .. } => {
                "Keys made from those bytes would be the same twice. Look for a buffer that is \
                 read again, or a generator that restarts or has a short period."
            }
            Self::FrameByte { .. } | Self::FrameBit { .. } => {
                "That part of the data carries no randomness. Look for a packet header, a counter \
                 or a status flag, strip it, and test again."
            }
            Self::StuckBit { .. } => {
                "That bit carries no randomness while it lasts. Look for a loose data line, or a \
                 channel that stops."
            }
            Self::Burst { .. } => {
                "The source has less entropy for a moment, which an average over a long capture \
                 hides. Look for interference, a dip in the supply, or other data mixed in."
            }
            Self::Bias { .. } => {
                "A bias costs entropy, and conditioning can remove it. Look for an offset in a \
                 comparator or a converter, or for one weak channel."
            }
            Self::UnevenBytes { .. } => {
                "Raw noise often looks like this: go by its entropy estimate, and test for \
                 randomness after conditioning."
            }
            Self::TooEvenBytes => {
                "The next bytes can be guessed from those that are overdue. Look for a counter, a \
                 short period, a shuffled table or a step that balances the output."
            }
            Self::Correlation {
                lag: ..=512,
                share: ..0.5,
                ..
            } => {
                "Earlier bits help to predict later ones. A high-pass filter does this, and so does \
                 feedback that overcorrects."
            }
            Self::Correlation { lag: ..=512, .. } => {
                "Earlier bits help to predict later ones. A source that is sampled faster than it \
                 changes does this, and so do filters and crosstalk."
            }
            Self::Correlation { .. } => {
                "Earlier bits help to predict later ones. Look for an echo, or a buffer of that \
                 length that is not wholly overwritten."
            }
            Self::SpectralLine { .. } => {
                "Something periodic leaks into the output, such as mains hum or a clock. Divide \
                 the rate in bytes a second by the period to get its frequency."
            }
        }
    }
}
