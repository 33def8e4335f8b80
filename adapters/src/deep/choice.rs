//! The tests of `deep`, and the settings that choose among them.

use randlab_deep::Effort;
use randlab_deep::stats::TestId;

use crate::{Refusal, Setting, SuiteRequest, TestNote};

pub(super) const SETTINGS: &[Setting] = &[
    Setting {
        key: "effort",
        value: "standard|full",
        help: "With `full`, every count reads every byte and the searches reach further, which \
               takes far longer. The default is `standard`.",
    },
    Setting {
        key: "tests",
        value: "LIST",
        help: "Run only these tests, such as `lattice,bias`. The default is all.",
    },
    Setting {
        key: "skip",
        value: "LIST",
        help: "Run all tests but these.",
    },
];

pub(super) static NOTES: [TestNote; TestId::ALL.len()] = {
    let mut notes = [const { note(TestId::ALL[0]) }; TestId::ALL.len()];
    let mut index = 0;
    while index < notes.len() {
        notes[index] = note(TestId::ALL[index]);
        index += 1;
    }
    notes
};

const fn note(test: TestId) -> TestNote {
    let note = test.note();
    TestNote {
        name: note.name,
        measures: note.measures,
        failure_suggests: note.failure_suggests,
        needs: note.needs,
    }
}

pub(super) fn effort(request: &SuiteRequest) -> Result<Effort, Refusal> {
    let Some(name) = request.setting::<String>("effort")? else {
        return Ok(Effort::default());
    };
    (name.trim().parse()).map_err(|_| request.invalid("effort", "give `standard` or `full`"))
}

/// Those of `tests`, or all, without those of `skip`.
pub(super) fn tests(request: &SuiteRequest) -> Result<Vec<TestId>, Refusal> {
    let mut tests = list(request, "tests")?.unwrap_or(TestId::ALL.to_vec());
    let skip = list(request, "skip")?.unwrap_or_default();
    tests.retain(|test| !skip.contains(test));
    if !request.has_values && !tests.is_empty() && tests.iter().all(|test| test.is_of_values()) {
        return Err(request.invalid(
            "tests",
            "these need a `--range`, a `--distribution`, floats or tokens",
        ));
    }
    match (tests.is_empty(), skip.is_empty()) {
        (false, _) => Ok(tests),
        (true, true) => Err(request.invalid("tests", "it names no test")),
        (true, false) => Err(request.invalid("skip", "it leaves no test to run")),
    }
}

fn list(request: &SuiteRequest, key: &'static str) -> Result<Option<Vec<TestId>>, Refusal> {
    let Some(text) = request.setting::<String>(key)? else {
        return Ok(None);
    };
    let names = text.split([',', ';', ' ']).filter(|name| !name.is_empty());
    let tests = names.map(|name| {
        TestId::named(&name.to_lowercase().replace('-', "_")).ok_or_else(|| {
            let all = NOTES.each_ref().map(|note| note.name).join(", ");
            request.invalid(
                key,
                format!("there is no test `{name}`. The tests are {all}"),
            )
        })
    });
    tests.collect::<Result<_, _>>().map(Some)
}
