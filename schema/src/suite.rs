//! The suites and the sizes at which they run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::text::suggestion;

/// The one list of suites, in the order in which results are shown.
///
/// Each line has a variant of [`SuiteId`], whose name in kebab case is the suite's id, and the path
/// of its adapter within `randlab-adapters`. The list is passed to the macro `$make`: this crate
/// makes the enum from it, and that one the lookup of adapters.
#[macro_export]
macro_rules! list_suites {
    ($make:ident) => {
        $make! {
            NistSts => sts::NistSts,
            EntropyIid => entropy::IidSuite,
            EntropyNonIid => entropy::NonIidSuite,
            EntropyRestart => entropy::RestartSuite,
            Practrand => practrand::Practrand,
            Ent => ent::Ent,
            #[serde(rename = "fips-140-2")]
            #[strum(to_string = "fips-140-2")]
            Fips140_2 => fips::Fips,
            GjrandMcp => gjrand::Mcp,
            Testu01Rabbit => testu01::RABBIT,
            Testu01Alphabit => testu01::ALPHABIT,
            Testu01BlockAlphabit => testu01::BLOCK_ALPHABIT,
            Testu01SmallCrush => crush::SMALL_CRUSH,
            Testu01Crush => crush::CRUSH,
            Testu01BigCrush => crush::BIG_CRUSH,
            Borel => borel::Borel,
            #[strum(to_string = "ais31-p1-t0", serialize = "p1-t0")]
            Ais31P1T0 => ais31::T0,
            #[strum(to_string = "ais31-p1-t1-t5", serialize = "p1-t1-t5")]
            Ais31P1T1T5 => ais31::T1_T5,
            #[strum(to_string = "ais31-p2", serialize = "p2")]
            Ais31P2 => ais31::P2,
            Ais31V3 => ais31::V3,
            GmtSts => gmt::GmtSts,
            Dieharder => dieharder::Dieharder,
            Deep => deep::DeepSuite,
        }
    };
}

macro_rules! make_ids {
    ($($(#[$spelling:meta])* $id:ident => $adapter:path,)*) => {
        /// A battery of tests with one status and one verdict.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(JsonSchema, Display, EnumString, IntoStaticStr, VariantArray)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
        #[strum(parse_err_ty = UnknownSuite, parse_err_fn = UnknownSuite::new)]
        pub enum SuiteId {
            $($(#[$spelling])* $id,)*
        }
    };
}
list_suites!(make_ids);

impl SuiteId {
    /// Every suite, in the order in which results are shown.
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// A name that no suite has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no suite `{0}`; {hint}", hint = suggestion(.0, SuiteId::ALL.iter().map(|id| id.as_str())))]
pub struct UnknownSuite(String);

impl UnknownSuite {
    fn new(name: &str) -> Self {
        Self(name.to_owned())
    }
}

/// How much data each suite is given.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Profile {
    /// `paper` where the input allows, else the most that a suite can validly do with it.
    #[default]
    Auto,
    /// A smoke test, never normative.
    Quick,
    /// The least that the standards accept.
    NistMinimum,
    /// Sizes for publication.
    Paper,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_spelled_the_same_in_text_and_json() {
        for &id in SuiteId::ALL {
            assert_eq!(serde_json::to_value(id).unwrap(), id.as_str());
            assert_eq!(id.to_string().parse(), Ok(id));
        }
        assert_eq!(
            SuiteId::Testu01BlockAlphabit.as_str(),
            "testu01-block-alphabit"
        );
        assert_eq!("P1-T1-T5".parse(), Ok(SuiteId::Ais31P1T1T5));
    }
}
