//! One row of a result.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Named facts whose keys depend on the suite.
pub type Details = serde_json::Map<String, serde_json::Value>;

/// The fields of a struct as [`Details`].
pub fn details_of(fields: &impl Serialize) -> Details {
    match serde_json::to_value(fields) {
        Ok(serde_json::Value::Object(details)) => details,
        _ => Details::new(),
    }
}

/// A count or a measurement.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Number {
    Count(u64),
    Real(f64),
}

impl Number {
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Count(count) => count as f64,
            Self::Real(real) => real,
        }
    }
}

/// Every digit, with an exponent where that is shorter.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => write!(f, "{count}"),
            Self::Real(real) => write!(f, "{real:?}"),
        }
    }
}

/// One statistic of a suite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Metric {
    /// Unique within a result.
    pub name: String,
    pub value: Option<Number>,
    /// Zero for a p-value below the range of a double; `details` then keeps its exponent.
    pub p_value: Option<f64>,
    /// By the suite's own rule; null for a plain figure and for a test that did not run.
    pub passed: Option<bool>,
    pub details: Details,
}

impl Metric {
    /// A metric with nothing but its name.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            value: None,
            p_value: None,
            passed: None,
            details: Details::new(),
        }
    }

    /// Sets the value to a measurement. One that is absent or not finite leaves no value.
    pub fn real(self, value: impl Into<Option<f64>>) -> Self {
        let value = value.into().filter(|real| real.is_finite());
        Self {
            value: value.map(Number::Real),
            ..self
        }
    }

    pub fn count(self, count: u64) -> Self {
        Self {
            value: Some(Number::Count(count)),
            ..self
        }
    }

    pub fn p_value(self, p_value: impl Into<Option<f64>>) -> Self {
        Self {
            p_value: p_value.into().filter(|p| p.is_finite()),
            ..self
        }
    }

    pub fn passed(self, passed: impl Into<Option<bool>>) -> Self {
        Self {
            passed: passed.into(),
            ..self
        }
    }

    pub fn detail(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.insert(
            key.to_owned(),
            serde_json::to_value(value).unwrap_or_default(),
        );
        self
    }

    /// Adds each field of a struct as a detail.
    pub fn details(mut self, fields: &impl Serialize) -> Self {
        self.details.extend(details_of(fields));
        self
    }

    pub fn has_failed(&self) -> bool {
        self.passed == Some(false)
    }
}
