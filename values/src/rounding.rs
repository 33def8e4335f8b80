//! How real numbers were rounded on their way here, going by the first of them.

/// How a format holds its numbers.
#[derive(Clone, Copy, Debug)]
pub enum Precision {
    /// With this many significant bits.
    Binary(u32),
    /// With the usual number of decimal places, trailing zeros included.
    Text(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Digits {
    /// As `%.6f` writes them.
    Places(i32),
    /// As `%.6g` does.
    Significant(i32),
}

/// So many values that are written finely enough are all single floats by chance once in 4,096 times.
const ENOUGH_SINGLES: usize = 12;

impl Digits {
    /// The fewest that write all of `values`, of each of which up to `most` digits are looked at.
    pub fn of(values: &[f64], most: Option<usize>) -> Option<Self> {
        let count = |value: &f64| {
            let text = match most {
                Some(most) => format!("{:.*e}", most - 1, value.abs()),
                None => format!("{:e}", value.abs()),
            };
            let (digits, exponent) = text.split_once('e')?;
            let digits = digits.replace('.', "").trim_end_matches('0').len() as i32;
            (digits > 0).then_some([digits - 1 - exponent.parse::<i32>().ok()?, digits])
        };
        let counts = Vec::from_iter(values.iter().filter_map(count));
        let most = |which: usize| counts.iter().map(|count| count[which]).max();
        let (places, digits) = (most(0)?, most(1)?);
        // The limit that was set is the likelier: the one that leaves fewer digits unused. A zero
        // speaks for places.
        let unused =
            |&[its_places, its_digits]: &[i32; 2]| (places - its_places) - (digits - its_digits);
        let zeros = (values.len() - counts.len()) as i32;
        Some(match counts.iter().map(unused).sum::<i32>() > zeros {
            true => Self::Significant(digits),
            false => Self::Places(places.max(0)),
        })
    }

    /// Whether none of `values` then has more than `count` digits.
    fn keep_to(self, count: u32, values: &[f64]) -> bool {
        let is_short = |&value: &f64| value.abs() < self.step(value) * 10f64.powi(count as i32);
        values.iter().filter(|&&value| value != 0.0).all(is_short)
    }

    /// The distance from `value` to the next number that can be written, away from zero.
    pub fn step(self, value: f64) -> f64 {
        match self {
            Self::Places(places) => libm::exp10((-places).into()),
            Self::Significant(_) if value == 0.0 => 0.0,
            Self::Significant(digits) => {
                // A power of ten may have been kept as a little less, even in a single float.
                let decade = (value.abs() * (1.0 + 6e-8)).log10().floor();
                libm::exp10(decade + f64::from(1 - digits))
            }
        }
    }

    /// The numbers that round to `value`, unless it has more digits than these.
    pub fn cell(self, value: f64) -> Option<[f64; 2]> {
        let (step, size) = (self.step(value), value.abs());
        let steps = size / step;
        // It may have been a single float since.
        let is_written = (steps - steps.round()).abs() < 1e-3 + steps * f64::from(f32::EPSILON);
        let size = steps.round() * step;
        // Just below a power of ten, the steps are shorter.
        let [low, high] = [
            size - self.step(size - step / 20.0) / 2.0,
            size + step / 2.0,
        ];
        let cell = if value < 0.0 {
            [-high, -low]
        } else {
            [low, high]
        };
        is_written.then_some(cell)
    }
}

/// Whether `values` were single floats, which may have been printed since with `digits`.
pub fn are_singles(values: &[f64], digits: Option<Digits>) -> bool {
    let nearest = |value: f64| value as f32;
    let is_shortest = |&value: &f64| nearest(value).to_string().parse() == Ok(value);
    let step = |value: f64| digits.map_or(0.0, |digits| digits.step(value));
    let is_near = |&value: &f64| (f64::from(nearest(value)) - value).abs() <= step(value) * 0.501;
    let shows = |&&value: &&f64| 4.0 * step(value) < value.abs() * f64::from(f32::EPSILON);
    values.iter().filter(shows).count() >= ENOUGH_SINGLES
        && (values.iter().all(is_near) || values.iter().all(is_shortest))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Double,
    /// With the digits that they may have been printed with since.
    Single(Option<Digits>),
    Decimal(Digits),
    Whole,
}

/// Decimals that arithmetic has touched, such as 3 * 0.1, are still right to more digits than this.
const TOUCHED_DIGITS: u32 = 12;

impl Rounding {
    /// That of real numbers which begin with `head`.
    pub fn of(head: &[f64]) -> Self {
        let short = |values: &[f64], looked_at: Option<usize>, count: u32| {
            Digits::of(values, looked_at).filter(|digits| digits.keep_to(count, head))
        };
        let decimals = short(head, Some(TOUCHED_DIGITS as usize + 1), TOUCHED_DIGITS)
            .or_else(|| short(head, None, f64::DIGITS));
        let printed = Digits::of(head, Some(TOUCHED_DIGITS as usize + 1));
        if !are_singles(head, printed) {
            return decimals.map_or(Self::Double, Self::Decimal);
        }
        // Decimals may have been kept as single floats, which hold seven digits.
        let shortest = |&value: &f64| (value as f32).to_string().parse().unwrap_or(value);
        let in_singles = short(&Vec::from_iter(head.iter().map(shortest)), None, 7);
        in_singles.map_or(Self::Single(printed), Self::Decimal)
    }
}
