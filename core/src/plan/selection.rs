//! What the user asked to run, checked against the suites' definitions.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use randlab_adapters::{Settings, StreamLimits, TEST_FLAG_SETTING, Word, suite, suites_where};
use randlab_input::BitOrder;
use randlab_schema::text::suggestion;
use randlab_schema::{Format, Profile, SuiteId};
use randlab_system::Monitor;
use serde::{Deserialize, Serialize};

use crate::request::{Engine, Request};

/// The `--suite` value that stands for every suite.
pub const ALL: &str = "all";

/// The suites of a [`Request`], with every name and key checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub suites: BTreeSet<SuiteId>,
    /// The suites that were asked for by name rather than through `all`.
    pub named: BTreeSet<SuiteId>,
    pub profile: Profile,
    pub engine: Engine,
    pub settings: BTreeMap<SuiteId, Settings>,
    pub restart_data: bool,
    #[serde(default)]
    pub limits: StreamLimits,
    /// The words of a generator that the library was given, if its bytes are tested as they are.
    #[serde(default)]
    pub own_word: Option<Word>,
    /// Whether randlab put the input together from whole words of other streams.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_aligned: bool,
}

impl Selection {
    pub fn of(request: &Request, monitor: &Monitor) -> Result<Self> {
        let choices = &request.choices;
        let names = choices
            .suites
            .iter()
            .flat_map(|names| names.split(',').map(str::trim))
            .filter(|name| !name.is_empty());
        let (all, names): (Vec<&str>, Vec<&str>) =
            names.partition(|name| name.eq_ignore_ascii_case(ALL));
        let mut named = names
            .into_iter()
            .map(str::parse)
            .collect::<Result<BTreeSet<SuiteId>, _>>()?;

        let mut settings = BTreeMap::<SuiteId, Settings>::new();
        for assignment in &choices.settings {
            let (id, key, value) =
                parse_setting(assignment).with_context(|| format!("`--set {assignment}`"))?;
            settings
                .entry(id)
                .or_default()
                .insert(key.to_owned(), value.to_owned());
        }
        let (test_suite, test_key) = TEST_FLAG_SETTING;
        if !choices.tests.is_empty() {
            let of_suite = settings.entry(test_suite).or_default();
            let earlier = of_suite.insert(test_key.to_owned(), choices.tests.join(","));
            ensure!(
                earlier.is_none(),
                "give either `--test` or `--set {test_suite}.{test_key}=`, not both"
            );
            if choices.suites.is_empty() {
                named.insert(test_suite);
            }
        }

        // A search ranks by the length at which a run fails, which `deep` tells at any length.
        if !request.vary.is_empty() && named.is_empty() && all.is_empty() {
            named.insert(SuiteId::Deep);
        }
        let mut suites = named.clone();
        if named.is_empty() || !all.is_empty() {
            suites.extend(suites_where(|suite| suite.in_all));
        }
        ensure!(
            choices.tests.is_empty() || suites.contains(&test_suite),
            "`--test` chooses tests of `{test_suite}`, which `--suite` leaves out"
        );
        for id in settings.keys().filter(|id| !suites.contains(id)) {
            monitor.warn(format!(
                "the settings of `{id}` have no effect, since `--suite` leaves it out"
            ));
        }
        for id in suites_where(|suite| choices.restart_data && suite.reads_restart_data) {
            if !suites.contains(&id) {
                monitor.warn(format!(
                    "`--restart-data` has no effect unless you add `--suite {id}`"
                ));
            }
        }
        let decoding = &request.decoding;
        let is_verbatim = decoding.format == Some(Format::Raw)
            && decoding.keep_bits.is_none()
            && decoding.bit_order != Some(BitOrder::Lsb);
        let byte_order = decoding.byte_order.unwrap_or_default();
        let own_bits = request.own_word_size.filter(|_| is_verbatim);
        Ok(Self {
            own_word: own_bits.map(|bits| Word { bits, byte_order }),
            suites,
            named,
            profile: choices.profile,
            engine: request.engine,
            settings,
            restart_data: choices.restart_data,
            limits: choices.limits,
            is_aligned: false,
        })
    }

    /// Whether the user asked for this suite: by name, by a setting, or by a flag that only it reads.
    pub fn asks_for(&self, id: SuiteId) -> bool {
        self.named.contains(&id)
            || self.settings.contains_key(&id)
            || self.restart_data && suite(id).definition().reads_restart_data
    }

    /// For resuming: `all` goes on meaning the suites that it meant when the run began, although a
    /// later release may have more.
    pub fn keep_meaning_of_all(&mut self, earlier: &Self) {
        let has_all = |selection: &Self| selection.suites != selection.named;
        if self.named == earlier.named && has_all(self) && has_all(earlier) {
            self.suites.clone_from(&earlier.suites);
        }
    }

    /// The `--suite` values that ask for these suites, in today's spelling.
    pub fn suite_names(&self) -> Vec<String> {
        let all = (self.suites != self.named).then(|| ALL.to_owned());
        self.named
            .iter()
            .map(SuiteId::to_string)
            .chain(all)
            .collect()
    }

    /// The words that a suite is told of when the user named none. `deep` tries every size by
    /// itself, and would try only this one.
    pub fn word_for(&self, id: SuiteId) -> Option<Word> {
        self.own_word.filter(|_| id != SuiteId::Deep)
    }
}

fn parse_setting(assignment: &str) -> Result<(SuiteId, &'static str, &str)> {
    let parts = assignment
        .split_once('=')
        .and_then(|(name, value)| Some((name.split_once('.')?, value)));
    let ((id, key), value) =
        parts.context("write it as SUITE.KEY=VALUE, such as `nist-sts.streams=100`")?;
    let id: SuiteId = id.trim().parse()?;
    let key = key.trim().to_lowercase().replace('-', "_");
    let mut keys = suite(id)
        .definition()
        .settings
        .iter()
        .map(|setting| setting.key);
    let hint = suggestion(&key, keys.clone());
    match keys.find(|&known| known == key) {
        Some(key) => Ok((id, key, value.trim())),
        None => bail!("`{id}` has no setting `{key}`; {hint}"),
    }
}
