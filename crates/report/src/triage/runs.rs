//! The explanations of a table of runs, as text.

use std::io::{self, Write};

use rocready_core::Verdict;
use rocready_triage::runs::{Analysis, Bound, Clause, Comparison, Explanation, TestGroup};

use super::{first, heading};
use crate::terminal::{BOLD, DIM, inert, paragraph, verdict_style};
use crate::wording::{count, grouped, listed};

const SHOWN_NAMES: usize = 8;
const SHOWN_RIVALS: usize = 4;
const SHOWN_GROUPS: usize = 8;
const SHOWN_TESTS: usize = 3;

/// The verdict in words.
pub fn headline(analysis: &Analysis) -> (Option<Verdict>, &'static str, String) {
    let Some(best) = analysis.explanations.first() else {
        return match (analysis.total.failed, analysis.total.passed) {
            (0, _) => (Some(Verdict::Works), "Nothing to explain", "Every run passed.".into()),
            (_, 0) => (None, "Unknown", "Every run failed; add one that passed, to compare them with.".into()),
            _ => (None, "Unknown", "No factor or pair of factors fits the failures better than chance.".into()),
        };
    };
    let label = match () {
        () if !analysis.confounded.is_empty() => "Confounded",
        () if !best.is_strong => "Too few runs to be sure",
        () => "Explained",
    };
    let others = analysis.further.iter().map(|further| format!(", or when {}", condition(further, false)));
    let verb = if best.inside.passed > best.inside.failed { "fail more often" } else { "fail" };
    (Some(Verdict::Risk), label, format!("Runs {verb} when {}{}.", condition(best, false), others.collect::<String>()))
}

pub fn condition(explanation: &Explanation, all: bool) -> String {
    let clause = |Clause { factor, values, bound }: &Clause| match bound {
        Some(Bound::FromFirst) => format!("{factor} >= {}", values[0]),
        Some(Bound::UpToLast) => format!("{factor} <= {}", values[values.len() - 1]),
        None if values.len() == 1 => format!("{factor} = {}", shown(&values[0])),
        None => format!("{factor} in ({})", names(values, SHOWN_NAMES, all)),
    };
    explanation.when.iter().map(clause).collect::<Vec<_>>().join(" and ")
}

fn shown(value: &str) -> &str {
    if value.is_empty() { "(empty)" } else { value }
}

fn names(items: &[String], limit: usize, all: bool) -> String {
    let (items, rest) = first(items, limit, all);
    let text = items.iter().map(|item| shown(item)).collect::<Vec<_>>().join(", ");
    if rest > 0 { format!("{text} and {} more", grouped(rest)) } else { text }
}

pub fn write(result: &Comparison, subject: &str, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let (analysis, total) = (&result.analysis, result.analysis.total);
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}, {}, {} failed",
        inert(subject),
        count(total.runs(), "run"),
        grouped(total.failed)
    )?;
    writeln!(out, "{DIM}{}{DIM:#}", paragraph("", &method(result, all)))?;
    let (verdict, label, sentence) = headline(analysis);
    let style = verdict.map_or(BOLD, verdict_style);
    let text = paragraph("", &format!("{label}. {sentence}"));
    writeln!(out, "\n{style}{label}.{style:#}{}", &text[label.len() + 1..])?;

    explanations(analysis, all, out)?;
    if analysis.flaky_settings > 0 {
        let settings = count(analysis.flaky_settings, "setting");
        let text = format!("{settings} both passed and failed, so some runs are flaky or a factor is missing.");
        writeln!(out, "\n{}", paragraph("", &text))?;
    }
    tests(result, all, out)?;
    log_causes(result, out)?;
    next(result, out)
}

fn method(result: &Comparison, all: bool) -> String {
    let mut text = match result.factors.as_slice() {
        [] => "No factor differs between the runs.".to_owned(),
        factors => format!("Compared {}.", names(factors, 2 * SHOWN_NAMES, all)),
    };
    if !result.ignored.is_empty() {
        text += &format!(" Left out {}, since nearly every run has a different value there.", listed(&result.ignored));
    }
    if result.rows_without_result > 0 {
        text += &format!(" Left out {} with no result.", count(result.rows_without_result, "row"));
    }
    text
}

fn explanations(analysis: &Analysis, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let (listed_ones, rest) = first(&analysis.explanations, 1 + SHOWN_RIVALS, all);
    for (number, explanation) in (1..).zip(listed_ones) {
        writeln!(out, "\n{BOLD}{}{BOLD:#}", paragraph(&format!("{number}. "), &condition(explanation, all)))?;
        writeln!(out, "{}", paragraph("   ", &fit(explanation, all)))?;
    }
    if rest > 0 {
        writeln!(out, "\nand {} more, which `--all` shows", grouped(rest))?;
    }
    for further in &analysis.further {
        writeln!(out, "\n{BOLD}{}{BOLD:#}", paragraph("Of the other runs: ", &condition(further, all)))?;
        writeln!(out, "{}", paragraph("   ", &fit(further, all)))?;
    }
    Ok(())
}

fn fit(explanation: &Explanation, all: bool) -> String {
    let Explanation { inside, outside, misfits, .. } = explanation;
    if explanation.is_confounded {
        return "These are the same runs as in 1.".into();
    }
    let [failed, runs, others_failed, others] =
        [inside.failed, inside.runs(), outside.failed, outside.runs()].map(grouped);
    let text = format!("Failed: {failed} of these {runs}, and {others_failed} of the other {others}.");
    if misfits.is_empty() {
        text
    } else {
        format!("{text} Runs that do not fit: {}.", names(misfits, SHOWN_NAMES, all))
    }
}

fn tests(result: &Comparison, all: bool, out: &mut dyn Write) -> io::Result<()> {
    if !result.tests.is_empty() {
        heading("By test", out)?;
    }
    let (groups, _) = first(&result.tests, SHOWN_GROUPS, all);
    for TestGroup { names: tests, analysis } in groups {
        writeln!(out, "{}", paragraph(" - ", &names(tests, SHOWN_TESTS, all)))?;
        let total = analysis.total;
        let reason = match analysis.explanations.first() {
            None if total.passed == 0 => String::new(),
            None => ", with no pattern".to_owned(),
            Some(best) => {
                let doubt = if best.is_strong { "" } else { "perhaps " };
                let misfits = if best.misfits.is_empty() {
                    String::new()
                } else {
                    format!(" ({})", count(best.misfits.len(), "misfit"))
                };
                format!(", {doubt}when {}{misfits}", condition(best, all))
            }
        };
        let mut text = format!("Failed in {} of {}{reason}.", grouped(total.failed), count(total.runs(), "run"));
        if analysis.explanations != result.analysis.explanations && !analysis.confounded.is_empty() {
            text += &format!(" No run tells {} apart.", listed(&analysis.confounded));
            text.extend(analysis.next_runs.iter().map(|run| format!(" {}.", repeat(run))));
        }
        writeln!(out, "{}", paragraph("   ", &text))?;
    }
    let rest =
        result.tests_left_out + result.tests[groups.len()..].iter().map(|group| group.names.len()).sum::<usize>();
    if rest > 0 { writeln!(out, "   and {}", count(rest, "more failing test")) } else { Ok(()) }
}

fn log_causes(result: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    if result.failed_logs > 0 {
        heading("In the failed runs' logs", out)?;
    }
    for (cause, runs) in &result.log_causes {
        writeln!(out, "{}", paragraph(" - ", &format!("{} ({}, in {})", cause.title, cause.id, count(*runs, "log"))))?;
        writeln!(out, "{}", paragraph("   Fix: ", &cause.fix))?;
    }
    match result.failed_logs - result.log_causes.iter().map(|(_, runs)| runs).sum::<usize>() {
        0 => Ok(()),
        unknown => writeln!(out, " - No known error in {}", count(unknown, "log")),
    }
}

fn repeat(run: &rocready_triage::runs::NextRun) -> String {
    let (changed, kept): (Vec<_>, Vec<_>) = run.setting.iter().partition(|(factor, _)| *factor == run.changed);
    let settings = |pairs: Vec<&(String, String)>| {
        pairs.iter().map(|(factor, value)| format!("{factor} = {}", shown(value))).collect::<Vec<_>>()
    };
    format!(
        "Repeat run {} with {}, keeping {}",
        run.like,
        listed(&settings(changed)),
        names(&settings(kept), SHOWN_NAMES, false)
    )
}

fn next(result: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let analysis = &result.analysis;
    let mut steps = Vec::new();
    for (index, run) in analysis.next_runs.iter().enumerate() {
        let outcome = if analysis.explanations[0].predicts_failure[index] { "fails" } else { "passes" };
        steps.push(format!("{}. If explanation 1 is right, it {outcome}.", repeat(run)));
    }
    if steps.is_empty() && analysis.total.failed > 0 {
        steps.push(
            match analysis.explanations.first() {
                Some(best) if !best.is_strong => {
                    "Repeat a passing and a failing run a few times, and add them to the table."
                }
                Some(_) if result.failed_logs > 0 => return Ok(()),
                Some(_) => "Run `rocready triage LOG` on a failed run's log, to learn why.",
                None => "Add columns, or each machine's `rocready doctor --save FILE` in a `snapshot` column.",
            }
            .to_owned(),
        );
    }
    if !steps.is_empty() {
        heading("Next", out)?;
    }
    if !analysis.confounded.is_empty() {
        writeln!(out, "{}", paragraph("   ", &format!("No run tells {} apart.", listed(&analysis.confounded))))?;
    }
    steps.iter().try_for_each(|step| writeln!(out, "{}", paragraph("   ", step)))
}
