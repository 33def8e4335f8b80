//! Running the tests of a Crush battery: in one process, or each in its own.

use std::sync::atomic::{AtomicUsize, Ordering};

use randlab_batteries::Control;
use randlab_parsers::crush::parse;
use randlab_schema::stats::crush::{Battery, Test, TestResult};
use randlab_system::Stdin;

use super::plan::Params;
use crate::Installed;
use crate::context::{EngineContext, Failure, Finished};
use crate::external::{finished_rows, side_by_side, with_progress};
use crate::testu01::notes::RUNNER;

/// One battery on one input.
pub(super) struct Runner<'a> {
    pub battery: Battery,
    pub params: &'a Params,
    pub engine: &'a Installed,
}

impl Runner<'_> {
    pub fn run(&self, context: &EngineContext) -> Result<Vec<TestResult>, Failure> {
        match self.params.sequential {
            true => self.in_sequence(context),
            false => self.side_by_side(context),
        }
    }

    fn in_sequence(&self, context: &EngineContext) -> Result<Vec<TestResult>, Failure> {
        let tests = &self.params.chosen;
        let mut announced = 0;
        let announce_new = || {
            let so_far = fs_err::read_to_string(context.raw().join("stderr.txt"));
            let results = parse("", &so_far.unwrap_or_default(), self.battery, tests).finished;
            for result in results.iter().skip(announced) {
                announced += 1;
                self.announce(result, announced, context);
            }
        };
        let child = with_progress(announce_new, || self.start(tests, "", context))?;
        Ok(parse(&child.stdout, &child.stderr, self.battery, tests).finished)
    }

    fn side_by_side(&self, context: &EngineContext) -> Result<Vec<TestResult>, Failure> {
        let done = AtomicUsize::new(0);
        let run = |test: &Test| {
            let (tests, number) = (std::slice::from_ref(test), test.number);
            let prefix = format!("test-{number:03}.");
            let output = context.part(number, |own| self.start(tests, &prefix, own));
            let mut errors = output.errors;
            for (name, text) in [("stdout", &output.stdout), ("stderr", &output.stderr)] {
                let saved = fs_err::write(context.raw().join(format!("{prefix}{name}.txt")), text);
                errors.extend(saved.err().map(|error| error.to_string()));
            }
            let mut parsed = parse(&output.stdout, &output.stderr, self.battery, tests);
            let result = parsed.finished.pop();
            match &result {
                Some(result) => {
                    self.announce(result, done.fetch_add(1, Ordering::Relaxed) + 1, context);
                }
                None if errors.is_empty() => errors.push("it left no result".to_owned()),
                None => {}
            }
            (number, result, errors)
        };
        let ended = side_by_side(context, &self.params.chosen, run)?;

        // Once the run is stopped, every remaining test would say the same.
        let was_stopped = context.check().is_err();
        let mut results = Vec::new();
        let mut troubled = 0;
        for (number, result, errors) in ended {
            results.extend(result);
            troubled += usize::from(!errors.is_empty());
            let is_repetition = was_stopped && troubled > 1;
            if !errors.is_empty() && !is_repetition {
                context.error(format!("test {number}: {}", errors.join("; ")));
            }
        }
        Ok(results)
    }

    /// Runs `tests` on the input from its start, and reports whatever is wrong with the output.
    fn start(
        &self,
        tests: &[Test],
        prefix: &str,
        context: &EngineContext,
    ) -> Result<Finished, Failure> {
        context.check()?;
        let mut command = self.engine.command(RUNNER);
        command.arg(self.battery.to_string());
        command.arg(self.params.reversed_bytes.to_string());
        command.args(tests.iter().map(|test| test.number.to_string()));
        let limit = self.params.read_limit(self.battery, tests);
        let child = context.run(command, Stdin::Feed(context.reader(limit)?), prefix)?;

        let parsed = parse(&child.stdout, &child.stderr, self.battery, tests);
        finished_rows(parsed, &child, |error| context.error(error));
        Ok(child)
    }

    /// Says that a test has ended, as the `done`th one.
    fn announce(&self, result: &TestResult, done: usize, context: &EngineContext) {
        let total = self.params.chosen.len();
        context.progress(done as f64 / total as f64);
        let distance_to_end = |p: f64| p.min(1.0 - p);
        let p_values = result.statistics.iter().filter_map(|each| each.p_value);
        let worst = p_values.min_by(|&a, &b| distance_to_end(a).total_cmp(&distance_to_end(b)));
        let shown = match worst {
            None => "no p-value".to_owned(),
            Some(p @ (0.0 | 1.0)) => format!("p = {p}"),
            Some(p @ ..0.001) => format!("p = {p:.1e}"),
            Some(p @ ..=0.999) => format!("p = {p:.3}"),
            Some(p) => format!("p = 1 - {:.1e}", 1.0 - p),
        };
        let family = result.statistics.first().map_or("", |each| each.family());
        let number = result.number;
        context.checkpoint(&format!(
            "{done} of {total}: test {number}, {family}, {shown}"
        ));
    }
}
