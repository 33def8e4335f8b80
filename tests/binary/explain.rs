//! `randlab explain`.

use randlab_schema::SuiteId;
use randlab_testkit::{Lab, Ran};

fn explain(topic: &str) -> Ran {
    Lab::new(env!("CARGO_BIN_EXE_randlab")).randlab(&format!("explain {topic}"))
}

#[test]
fn every_suite_is_listed_and_explained_with_its_tests() {
    let list = explain("").exits(0).stdout;
    for &id in SuiteId::ALL {
        assert!(list.contains(id.as_str()), "{id}");
        let definition = randlab_adapters::suite(id).definition();
        let page = explain(id.as_str()).exits(0).says(definition.about);
        let page = page.says(definition.rule).stdout;
        for test in definition.tests {
            assert!(page.contains(test.name));
            let topic = format!("{id}/{}", test.name.replace(' ', "-"));
            explain(&topic)
                .exits(0)
                .says(test.failure_suggests)
                .says(test.needs);
        }
    }
}

#[test]
fn case_separators_and_aliases_do_not_matter() {
    let exact = explain("ent/chi_square").exits(0).stdout;
    assert_eq!(explain("ENT/Chi-Square").stdout, exact);
    assert_eq!(explain("p2").exits(0).stdout, explain("ais31-p2/").stdout);
}

#[test]
fn a_wrong_name_suggests_the_nearest() {
    explain("nist-sst")
        .exits(2)
        .says("did you mean `nist-sts`?");
    explain("ent/chi_sqare")
        .exits(2)
        .says("did you mean `chi_square`?");
    explain("monte-carlo-pi")
        .exits(2)
        .says("`ent/monte_carlo_pi`");
}
