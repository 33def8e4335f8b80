//! The tests of `deep`, in plain words.

use crate::TestNote;

pub(super) const TESTS: &[TestNote] = &[
    TestNote {
        name: "stalls",
        measures: "The longest stretch in which one byte, word or packet of up to 64 bytes comes \
                   again and again. Sixteen equal bytes fail, anywhere in the stream.",
        failure_suggests: "A dropout, a read before new data is ready, padding or a header.",
        needs: "8 bytes. It reads every byte.",
    },
    TestNote {
        name: "copies",
        measures: "Whether any stretch occurred before, at any distance and alignment.",
        failure_suggests: "A buffer that is delivered twice, or a generator that restarts or cycles.",
        needs: "17 bytes. It reads every byte, and remembers samples that are chosen by content: \
                one in 256 bytes up to 512 MiB, and about two million of a longer stream.",
    },
    TestNote {
        name: "frames",
        measures: "Whether a byte is fixed or counts, or a bit is fixed, once in every so many \
                   bytes. Frames of up to 102,400 bytes are tried for bytes, and 24,576 for bits.",
        failure_suggests: "Packet headers, sequence numbers or status flags left in the data.",
        needs: "96 bytes. It thins: longer frames are tried as the stream grows, all by 300 MB.",
    },
    TestNote {
        name: "linear_complexity",
        measures: "Whether one bit of every word follows a linear recurrence over GF(2), by \
                   Berlekamp and Massey's algorithm. The rule is confirmed on fresh bits.",
        failure_suggests: "A shift register, xorshift or the Mersenne Twister, bare or lightly \
                           scrambled.",
        needs: "Twice the degree in words. It thins: it searches the end of each doubling, to \
                degree 45,000 by 1 MiB and 220,000 from 32 GiB.",
    },
    TestNote {
        name: "lattice",
        measures: "Whether a sum of nearby words with small weights stays close to a constant. \
                   Lattice reduction finds the weights, and fresh words confirm them.",
        failure_suggests: "A congruential or multiply-with-carry generator, whatever its modulus.",
        needs: "About 1 kB. It thins: it searches the end of each doubling, with sums of 20 words \
                by 1 MiB and 48 from 8 GiB.",
    },
    TestNote {
        name: "lagged_relations",
        measures: "Whether a word is the sum, difference or XOR of two or three earlier ones. The \
                   rule is confirmed on fresh words.",
        failure_suggests: "A lagged Fibonacci or subtract-with-borrow generator.",
        needs: "A little more than the longest lag. It thins: it searches the end of each \
                doubling, 40,000 bytes back by 1 MiB and 1,000,000 from 32 GiB.",
    },
    TestNote {
        name: "collisions",
        measures: "How many 32-bit values, and steps between words, occur more than once.",
        failure_suggests: "Too few: a permutation of a 32-bit counter. Too many: a hash that loses \
                           part of its state.",
        needs: "2 MiB to see too few. It thins: it takes up to 32 MiB from the end of a doubling.",
    },
    TestNote {
        name: "birthday_spacings",
        measures: "How often the distances between sorted points repeat, where each point is made \
                   of a few bits of successive words.",
        failure_suggests: "Points that lie on a grid, as a congruential generator's do.",
        needs: "2 kB. It thins: it takes up to 11 MB from the end of a doubling.",
    },
    TestNote {
        name: "rank",
        measures: "The rank over GF(2) of large matrices whose rows are stretches of the stream.",
        failure_suggests: "Checksums in the data, an extractor that gives more bits than it takes, \
                           or a linear generator.",
        needs: "1 kB. It thins: it takes one matrix from the end of some doublings.",
    },
    TestNote {
        name: "stuck_bits",
        measures: "The longest stretch in which one bit of every 64-bit word keeps its value.",
        failure_suggests: "A loose data line, or one channel of several that stops for a while.",
        needs: "512 bytes. It reads every byte.",
    },
    TestNote {
        name: "bursts",
        measures: "The worst share of ones, and of bits that differ from their neighbour, in any \
                   stretch from 128 bytes to 64 MiB.",
        failure_suggests: "Interference, a dip in the supply, or other data mixed in.",
        needs: "128 bytes. It reads every byte.",
    },
    TestNote {
        name: "bias",
        measures: "The share of ones: of all bits, and at each position of words and of frames of \
                   many lengths.",
        failure_suggests: "An offset in a comparator, one weak channel, or padding bits.",
        needs: "1 byte. It reads every byte for words of up to 256 bits; other frames thin after \
                64 MiB.",
    },
    TestNote {
        name: "byte_values",
        measures: "How often each byte value occurs: one out of line, all a little, or all too level.",
        failure_suggests: "Raw noise, a channel that drops or adds a character, or a short period.",
        needs: "1 byte. It thins after 64 MiB.",
    },
    TestNote {
        name: "neighbours",
        measures: "How often a bit equals the one 1 to 8, 12, 16, 24, 32, 64, 128, 256 or 512 places \
                   before it: everywhere, and at each position of a word.",
        failure_suggests: "Sampling that is faster than the source changes, a filter, or crosstalk.",
        needs: "64 bytes. It reads every byte at a lag of 1; other lags thin after 64 or 256 MiB.",
    },
    TestNote {
        name: "spectrum",
        measures: "The strongest line in the spectrum of the share of ones, for periods from two \
                   bytes to gigabytes.",
        failure_suggests: "Mains hum, a clock or a switching supply that leaks into the output.",
        needs: "16 KiB. It reads every byte for periods over 128 bytes; shorter ones thin.",
    },
    TestNote {
        name: "autocorrelation",
        measures: "Correlation between bits at every lag up to 128 KiB. Fourier transforms nominate \
                   lags, and fresh data confirms them.",
        failure_suggests: "An echo, or a buffer that is not wholly overwritten.",
        needs: "Over 1 KiB, and over 256 KiB for every lag. It thins after 1 MiB.",
    },
    TestNote {
        name: "bit_pairs",
        measures: "Whether any two bits of a 64-bit word are related, or flip together from one \
                   word to a later one.",
        failure_suggests: "A hash of a counter that mixes too little, or crosstalk between lines.",
        needs: "32 bytes. It thins after 128 KiB.",
    },
    TestNote {
        name: "fields",
        measures: "Patterns of up to 16 bits that are made of the 1, 4 or 8 bits at either end of \
                   successive words.",
        failure_suggests: "Weak low or high bits, or a small state.",
        needs: "A few bytes. It thins after 131,072 words.",
    },
    TestNote {
        name: "weights",
        measures: "Patterns in whether successive words and blocks have more ones than zeros.",
        failure_suggests: "A generator whose step changes too few bits.",
        needs: "8 bytes. It thins after a million words.",
    },
    TestNote {
        name: "block_weights",
        measures: "How much the number of ones varies among blocks of each size from 64 bytes to \
                   32 MiB.",
        failure_suggests: "Too much: drift or low-frequency noise. Too little: feedback that \
                           balances the output.",
        needs: "512 bytes. It reads every byte.",
    },
    TestNote {
        name: "gaps",
        measures: "How soon 16-bit values come again, in the whole stream and in the ends of words.",
        failure_suggests: "Bits with a short period, or a small state.",
        needs: "4 bytes. It thins after 16 MiB, and for the ends of words after 1 MiB.",
    },
    TestNote {
        name: "residues",
        measures: "Patterns in the remainders of successive words, and of their differences, modulo \
                   3, 5, 15 and 17.",
        failure_suggests: "A generator with too few additions and rotations between outputs.",
        needs: "A few bytes. It thins after 131,072 words.",
    },
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use randlab_deep::stats::TestId;
    use strum::IntoEnumIterator;

    #[test]
    fn every_test_is_explained() {
        let explained: BTreeSet<&str> = super::TESTS.iter().map(|note| note.name).collect();
        assert_eq!(explained, TestId::iter().map(Into::into).collect());
    }
}
