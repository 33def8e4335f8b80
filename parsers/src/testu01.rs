//! The output of `randlab-testu01`: the library's summaries on stdout, every p-value on stderr.

use randlab_schema::stats::testu01::{Battery, Statistic};

use crate::lines::{gather, probability, unexpected_line, whole_lines};
use crate::{ParseError, Partial};

/// Reads a run of `battery` on `bits` bits, of which there were at least 2^16.
pub fn parse(stdout: &str, stderr: &str, battery: Battery, bits: u64) -> Partial<Vec<Statistic>> {
    gather(|statistics: &mut Vec<Statistic>| {
        let announced = count_in_summaries(stdout, battery, bits)?;
        // The tests after one that broke still run, so their rows are read too.
        let mut error_line = None;
        for line in whole_lines(stderr) {
            match statistic(line, battery) {
                Some(statistic) => statistics.push(statistic),
                None => error_line = error_line.or(Some(line)),
            }
        }
        let unfinished = error_line.filter(|line| line.ends_with("did not finish"));
        let reports: Vec<&str> = unfinished
            .into_iter()
            .chain(library_error(stdout))
            .collect();
        if !reports.is_empty() {
            return Err(ParseError::Reported(format!("{:.300}", reports.join(": "))));
        }
        if let Some(line) = error_line {
            return Err(unexpected_line(line));
        }
        let (found, least) = (statistics.len(), least_statistics(battery, bits));
        if found < least {
            return Err(ParseError::CutShort(format!(
                "it has {found} of {least} statistics"
            )));
        }
        let computed = statistics.iter().filter(|row| row.p_value.is_some());
        match computed.count() {
            computed if computed == announced => Ok(()),
            computed => Err(ParseError::CutShort(format!(
                "it has {computed} p-values, and summaries of {announced}"
            ))),
        }
    })
}

/// The fewest statistics that a complete run has. Rabbit adds tests as the input grows.
fn least_statistics(battery: Battery, bits: u64) -> usize {
    match (battery, bits.checked_ilog2().unwrap_or(0)) {
        (Battery::Alphabit, _) => 17,
        (Battery::BlockAlphabit, _) => 102,
        (Battery::Rabbit, ..19) => 33,
        (Battery::Rabbit, ..25) => 38,
        (Battery::Rabbit, ..30) => 39,
        (Battery::Rabbit, _) => 40,
    }
}

/// The p-values that the summaries count. Each must be of the battery and size asked for.
fn count_in_summaries(stdout: &str, battery: Battery, bits: u64) -> Result<usize, ParseError> {
    let title = match battery {
        Battery::Rabbit => "Rabbit",
        Battery::Alphabit | Battery::BlockAlphabit => "Alphabit",
    };
    let mut total = 0usize;
    for line in whole_lines(stdout) {
        let field = |label| line.strip_prefix(label).map(str::trim);
        let other_battery =
            field("========= Summary results of").is_some_and(|rest| !rest.starts_with(title));
        let other_size = field("Number of bits:").is_some_and(|rest| rest.parse() != Ok(bits));
        if other_battery || other_size {
            return Err(ParseError::NotUnderstood(format!(
                "{title} on {bits} bits was asked for, but it says `{line:.120}`"
            )));
        }
        if let Some(count) = field("Number of statistics:") {
            total = total.saturating_add(count.parse().map_err(|_| unexpected_line(line))?);
        }
    }
    Ok(total)
}

/// The last line of the library's first error, which stands between rows of stars.
pub(crate) fn library_error(stdout: &str) -> Option<&str> {
    let mut lines = whole_lines(stdout).filter(|line| !line.is_empty());
    let first =
        lines.find(|line| line.starts_with("ERROR in file") || line.starts_with("Opening of"))?;
    let rest = lines.take_while(|line| !line.starts_with("***"));
    rest.last()
        .filter(|_| first.starts_with("ERROR"))
        .or(Some(first))
}

pub(crate) fn statistic(line: &str, battery: Battery) -> Option<Statistic> {
    let [width, _index, name, p_value] = line.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    let block_width = Some(width.parse().ok()?).filter(|&width| width != 0);
    (block_width.is_some() == (battery == Battery::BlockAlphabit)).then_some(Statistic {
        block_width,
        name: name.to_owned(),
        p_value: match p_value {
            "-1" => None,
            text => Some(probability(text)?),
        },
    })
}
