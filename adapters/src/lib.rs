//! One module a suite: what it needs, how each engine is run, and how statistics become metrics
//! and a status.
//!
//! [`suite`] gives a [`Suite`]. Its [`Definition`] describes it, [`Suite::demand`] sizes it for a
//! [`SuiteRequest`], and [`Suite::execute`] runs it at a [`TaskContext`].

mod adapter;
mod bounds;
mod compare;
mod context;
mod definition;
mod execute;
mod external;
mod request;
mod tools;
mod whole_input;

mod ais31;
mod borel;
mod dieharder;
mod ent;
mod entropy;
mod gjrand;
mod gmt;
mod practrand;
mod streams;
mod sts;
mod testu01;

pub use context::{Data, TaskContext};
pub use definition::{Definition, NativeEngine, Setting, TestNote, VersionProbe};
pub use execute::{Suite, SuiteOutcome};
use randlab_schema::SuiteId;
pub use request::{Demand, Refusal, Settings, SuiteRequest, Supply};
pub use sts::TEST_FLAG_SETTING;
pub use tools::{Engine, Installed, RECEIPT_FILE, Tools};

/// The suite with this id.
pub fn suite(id: SuiteId) -> &'static dyn Suite {
    match id {
        SuiteId::NistSts => &sts::NIST_STS,
        SuiteId::EntropyIid => &entropy::IID,
        SuiteId::EntropyNonIid => &entropy::NON_IID,
        SuiteId::EntropyRestart => &entropy::RESTART,
        SuiteId::Practrand => &practrand::PRACTRAND,
        SuiteId::Ent => &ent::ENT,
        SuiteId::GjrandMcp => &gjrand::MCP,
        SuiteId::Testu01Rabbit => &testu01::RABBIT,
        SuiteId::Testu01Alphabit => &testu01::ALPHABIT,
        SuiteId::Testu01BlockAlphabit => &testu01::BLOCK_ALPHABIT,
        SuiteId::Borel => &borel::BOREL,
        SuiteId::Ais31P1T0 => &ais31::T0,
        SuiteId::Ais31P1T1T5 => &ais31::T1_T5,
        SuiteId::Ais31P2 => &ais31::P2,
        SuiteId::GmtSts => &gmt::GMT_STS,
        SuiteId::Dieharder => &dieharder::DIEHARDER,
    }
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
