//! A plain description of the start of a stream, and of any gross fault in it.

use randlab_schema::diagnostics::{Fault, Survey};

use super::{bitmap, cycle, positions, values, words};

/// Describes `data`, whose samples are `bit_width` bits wide, without looking for faults.
pub fn describe(data: &[u8], bit_width: u32) -> Survey {
    let width = bit_width.clamp(1, 64) as usize;
    Survey {
        bytes: data.len() as u64,
        bit_width: width as u64,
        byte_counts: values::counts(data, 8),
        ones: positions::ones(data, if width == 1 { 8 } else { width }),
        bitmap: bitmap::first_bits(data, width),
        close_up: None,
        faults: Vec::new(),
    }
}

/// The same with its faults. Exact structure comes first and alone, since it upsets every count.
pub fn with_faults(data: &[u8], bit_width: u32) -> Survey {
    let survey = describe(data, bit_width);
    let faults = faults(data, survey.bit_width as usize, &survey.byte_counts);
    Survey {
        close_up: faults
            .first()
            .and_then(|fault| bitmap::close_up(data, fault)),
        faults,
        ..survey
    }
}

fn faults(data: &[u8], width: usize, byte_counts: &[u64]) -> Vec<Fault> {
    let structure = cycle::cycle(data)
        .or_else(|| values::text(data))
        .or_else(|| values::text_mode(data, byte_counts))
        .or_else(|| words::bit_cycles(data))
        .or_else(|| values::odd_bytes(byte_counts));
    if let Some(fault) = structure {
        return vec![fault];
    }
    let mut faults = positions::faults(data, width);
    // Bits that are tied all through a sample are better told as values that are too common.
    let ties_within_sample = faults.pop_if(|fault| {
        matches!(fault, Fault::Dependence { lag: 1, outliers, .. }
            if outliers.count > 1 && outliers.around.stride_bits == width as u64)
    });
    if faults.is_empty() || ties_within_sample.is_some() {
        faults.extend(values::uneven(data, width.min(8)).or(ties_within_sample));
    }
    if faults.is_empty() {
        faults.extend(values::uneven(data, 8).or_else(|| values::too_even(byte_counts)));
    }
    faults
}
