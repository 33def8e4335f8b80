//! One module for each suite: what it needs, how its engines are run, and how their statistics
//! become metrics, a status and evidence.
//!
//! [`suite`] gives a [`Suite`]. Its [`Definition`] describes it. [`Suite::demand`] says what it
//! would take for a [`SuiteRequest`], or gives a [`Refusal`]. [`Suite::execute`] runs it in a
//! [`TaskContext`] and gives a [`SuiteOutcome`] for each [`Engine`]: the built-in one, or a native
//! program that [`Tools`] found.
//!
//! To add a suite, write a module that implements `Adapter` and give it a line in
//! [`randlab_schema::list_suites`]. Planning, `explain`, `check`, completion, the verdict and the
//! reports all follow from its definition.

mod adapter;
mod bounds;
mod compare;
mod context;
mod definition;
mod execute;
mod external;
mod parts;
pub mod range;
mod request;
pub mod search;
mod shared_estimates;
mod streaming;
mod tools;
mod whole_input;

mod ais31;
mod borel;
mod crush;
mod deep;
mod dieharder;
mod ent;
mod entropy;
mod fips;
mod gjrand;
mod gmt;
mod practrand;
mod streams;
mod sts;
mod testu01;

pub use context::{Blocks, Data, Reached, Stream, TaskContext};
pub use definition::{
    Definition, Headline, LENGTH_SETTINGS, NativeEngine, Setting, TestNote, VersionProbe,
};
pub use entropy::{Assessor, Estimated, MIN_ENTROPY, peak_in_words};
pub use execute::Suite;
pub use parts::{PartOutput, Parts};
pub use randlab_schema::SuiteOutcome;
use randlab_schema::{Role, SuiteId};
pub use request::{Demand, Refusal, Settings, StreamLimits, SuiteRequest, Supply, Word};
pub use shared_estimates::SharedEstimates;
pub use streams::second_level::UNIFORMITY_LIMIT;
pub use streams::size_in_words;
pub use sts::TEST_FLAG_SETTING;
pub use tools::{Engine, Installed, RECEIPT_FILE, Tools};

macro_rules! make_lookup {
    ($($(#[$spelling:meta])* $id:ident => $adapter:path,)*) => {
        /// The suite with this id.
        pub fn suite(id: SuiteId) -> &'static dyn Suite {
            match id {
                $(SuiteId::$id => &$adapter,)*
            }
        }
    };
}
randlab_schema::list_suites!(make_lookup);

/// A suite's part in the verdict.
pub fn role(id: SuiteId) -> Role {
    suite(id).definition().role
}

/// The suites whose definition meets `wanted`, in the order in which results are shown.
pub fn suites_where(wanted: impl Fn(&Definition) -> bool) -> impl Iterator<Item = SuiteId> {
    let ids = SuiteId::ALL.iter().copied();
    ids.filter(move |&id| wanted(suite(id).definition()))
}

/// The source of a runner of our own, by file name, for the installer to build.
pub fn runner_source(file_name: &str) -> Option<&'static str> {
    match file_name {
        "randlab-testu01.c" => Some(include_str!("../runners/randlab-testu01.c")),
        "RandlabAis31.java" => Some(include_str!("../runners/RandlabAis31.java")),
        _ => None,
    }
}
