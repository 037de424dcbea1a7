//! `rocready skips --format csv`: a row for each site, or with `--history` for each period.

use std::io::{self, Write};

use rocready_skips::{Changes, History, Site};

use super::{Report, names, percent};
use crate::terminal::is_active;

/// A spreadsheet's cell holds 32,767 characters.
const MAX_CELL_CHARS: usize = 32_000;
const SITE_COLUMNS: &str =
    "path line end_line bucket kind tags counted area test_count tests targets releases reason issues waiver";
const PERIOD_COLUMNS: &str =
    "period date commit debt tests percent added reenabled deleted moved net_reenables unread_files";

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (columns, rows) = match report.history {
        Some(history) => (PERIOD_COLUMNS, periods(history)),
        None => (SITE_COLUMNS, report.ledger.sites.iter().map(site).collect()),
    };
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(columns.split(' '))?;
    rows.iter().try_for_each(|row| table.write_record(row))?;
    out.write_all(&table.into_inner().map_err(io::Error::other)?)
}

fn site(site: &Site) -> Vec<String> {
    let joined = |items: &mut dyn Iterator<Item = String>| inert(&items.collect::<Vec<_>>().join(" "));
    vec![
        inert(&site.path),
        site.line.to_string(),
        site.end_line.to_string(),
        names::bucket(site.bucket).to_owned(),
        names::kind(site.kind).to_owned(),
        joined(&mut site.tags.iter().map(|tag| names::tag(tag).to_owned())),
        (site.counts && site.waiver.is_none()).to_string(),
        inert(&site.area),
        site.tests.len().to_string(),
        joined(&mut site.tests.iter().cloned()),
        site.gpus.join(" "),
        joined(&mut site.releases.iter().map(ToString::to_string)),
        inert(site.reason.as_deref().unwrap_or("")),
        joined(&mut site.issues.iter().cloned()),
        inert(site.waiver.as_deref().unwrap_or("")),
    ]
}

fn periods(history: &History) -> Vec<Vec<String>> {
    let figures: [fn(&Changes) -> i64; 5] = [
        |it| it.added.len() as i64,
        |it| it.reenabled.len() as i64,
        |it| it.deleted.len() as i64,
        |it| it.moved.len() as i64,
        Changes::net_reenables,
    ];
    let row = |stage: &rocready_skips::Stage| {
        let (point, counts) = (&stage.point, stage.counts);
        let share = format!("{:.2}", percent(counts.debt, counts.tests));
        let state = [
            point.label.clone(),
            point.date.to_string(),
            point.commit.to_string(),
            counts.debt.to_string(),
            counts.tests.to_string(),
            share,
        ];
        let changes =
            figures.map(|figure| stage.changes.as_ref().map(|changes| figure(changes).to_string()).unwrap_or_default());
        state.into_iter().chain(changes).chain([stage.unread_files.to_string()]).collect()
    };
    history.stages.iter().map(row).collect()
}

/// Scanned text that no spreadsheet takes for a formula, even one that splits cells at `;`.
fn inert(text: &str) -> String {
    let mut safe = String::new();
    let mut starts_cell = true;
    for character in text.chars().take(MAX_CELL_CHARS).map(|c| if is_active(c) { ' ' } else { c }) {
        if starts_cell && "=+-@＝＋－＠".contains(character) {
            safe.push('\'');
        }
        starts_cell = character == ';' || starts_cell && (character.is_whitespace() || character == '"');
        safe.push(character);
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_starts_a_formula() {
        assert_eq!(inert("=1+1"), "'=1+1");
        assert_eq!(inert("\t@SUM(A1); -2"), " '@SUM(A1); '-2");
        assert_eq!(inert("a - b"), "a - b");
    }
}
