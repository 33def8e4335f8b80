//! The laws that `--distribution` names.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::text::suggestion;

/// Up to here, the distribution functions keep eight digits in both tails.
const LARGEST_SHAPE: f64 = 1e4;
/// Up to here, all values with a chance above 2^-64 fit in a table of 2^16.
const LARGEST_VARIANCE: f64 = 1e7;
const MOST_WEIGHTS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Family {
    Uniform,
    Normal,
    Lognormal,
    Exponential,
    Gamma,
    Beta,
    Bernoulli,
    Binomial,
    Poisson,
    Geometric,
    Weights,
}

/// A family with parameters that suit it, written as `normal(0,1)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct Law {
    family: Family,
    parameters: Vec<f64>,
}

/// No parameter is NaN.
impl Eq for Law {}

impl Law {
    pub fn family(&self) -> Family {
        self.family
    }

    pub fn parameters(&self) -> &[f64] {
        &self.parameters
    }

    pub fn is_discrete(&self) -> bool {
        use Family::*;
        matches!(
            self.family,
            Bernoulli | Binomial | Poisson | Geometric | Weights
        )
    }

    /// How the family is written, unless the parameters suit it.
    fn misfit(&self) -> Option<&'static str> {
        let is_chance = |p: f64| 0.0 < p && p < 1.0;
        let is_shape = |shape: f64| (1e-3..=LARGEST_SHAPE).contains(&shape);
        let all = &self.parameters[..];
        let (fits, form) = match self.family {
            Family::Uniform => (
                matches!(*all, [a, b] if a < b && (b - a).is_finite()),
                "uniform(a,b), a < b",
            ),
            Family::Normal => (
                matches!(*all, [_, sd] if sd > 0.0),
                "normal(mean,sd), sd > 0",
            ),
            Family::Lognormal => (
                matches!(*all, [_, sigma] if sigma > 0.0),
                "lognormal(mu,sigma), sigma > 0",
            ),
            Family::Exponential => (
                matches!(*all, [rate] if rate > 0.0),
                "exponential(rate), rate > 0",
            ),
            Family::Gamma => (
                matches!(*all, [shape, scale] if is_shape(shape) && scale > 0.0),
                "gamma(shape,scale), 0.001 <= shape <= 10000, scale > 0",
            ),
            Family::Beta => (
                matches!(*all, [a, b] if is_shape(a) && is_shape(b)),
                "beta(a,b), each from 0.001 to 10000",
            ),
            Family::Bernoulli => (
                matches!(*all, [p] if is_chance(p)),
                "bernoulli(p), 0 < p < 1",
            ),
            Family::Binomial => (
                matches!(*all, [n, p] if (1.0..=1e15).contains(&n) && n.fract() == 0.0
                    && is_chance(p) && n * p * (1.0 - p) <= LARGEST_VARIANCE),
                "binomial(n,p), n whole, 0 < p < 1, n p (1 - p) <= 1e7",
            ),
            Family::Poisson => (
                matches!(*all, [mean] if mean > 0.0 && mean <= LARGEST_VARIANCE),
                "poisson(mean), 0 < mean <= 1e7",
            ),
            Family::Geometric => (
                matches!(*all, [p] if is_chance(p) && p >= 1e-12),
                "geometric(p), 1e-12 <= p < 1",
            ),
            Family::Weights => (
                all.len() <= MOST_WEIGHTS
                    && all.iter().all(|&weight| (0.0..1e300).contains(&weight))
                    && all.iter().filter(|&&weight| weight > 0.0).count() > 1,
                "weights(w1,w2,...), up to 65536, none negative, two or more above 0",
            ),
        };
        (!fits).then_some(form)
    }
}

impl FromStr for Law {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, list) = text.split_once('(').unwrap_or((text, ""));
        let unknown = |_| suggestion(name.trim(), Family::VARIANTS.iter().map(Family::to_string));
        let number = |text: &str| {
            let (above, below) = text.split_once('/').unwrap_or((text, "1"));
            let quotient = above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?;
            quotient.is_finite().then_some(quotient)
        };
        let list = list.trim_end().strip_suffix(')');
        let parameters = list.and_then(|list| list.split(',').map(number).collect());
        let law = Self {
            family: name.trim().parse().map_err(unknown)?,
            parameters: parameters.unwrap_or_default(),
        };
        law.misfit()
            .map_or(Ok(law), |form| Err(format!("give {form}")))
    }
}

impl fmt::Display for Law {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = Vec::from_iter(self.parameters.iter().map(f64::to_string));
        write!(f, "{}({})", self.family, parameters.join(","))
    }
}

impl TryFrom<String> for Law {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Law> for String {
    fn from(law: Law) -> Self {
        law.to_string()
    }
}
