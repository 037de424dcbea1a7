//! The first screen of the text format.

use std::io::{self, Write};

use rocready_core::Verdict;
use rocready_scan::{Cause, Scan, Target};

use super::headline::Headline;
use super::{Detail, features, gaps};
use crate::terminal::{BOLD, DIM, inert, paragraph, verdict_style};
use crate::wording::{by_language, clipped, count, grouped, listed};

/// The rows of the plan that fit one screen beside the rest.
const PLAN_ROWS: usize = 10;
const NAMED_FEATURES: usize = 6;
const GAP_ROWS: usize = 6;
const GAP_CHARS: usize = 240;

pub fn write(scan: &Scan, subject: &str, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#} on {}\n", inert(subject), platform(&scan.targets))?;
    write_verdict(scan, out)?;
    let features = features::lines(&scan.unavailable(), if detail.all { usize::MAX } else { NAMED_FEATURES });
    if !scan.causes.is_empty() {
        let rows = if features.is_empty() { PLAN_ROWS } else { PLAN_ROWS - 1 - features.len() };
        write_plan(&scan.causes, if detail.all { usize::MAX } else { rows }, out)?;
    }
    write_features(&features, out)?;
    writeln!(out, "\n{}", paragraph("", &coverage(scan)))?;
    write_gaps(scan, detail, out)
}

fn write_features(lines: &[(&str, String)], out: &mut dyn Write) -> io::Result<()> {
    if !lines.is_empty() {
        writeln!(out, "\n{BOLD}Optional features{BOLD:#}")?;
    }
    lines.iter().try_for_each(|(state, names)| writeln!(out, "{}", paragraph(" - ", &format!("{state}: {names}."))))
}

pub fn write_gaps(scan: &Scan, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    let lines = gaps::lines(&scan.gaps);
    if !lines.is_empty() {
        writeln!(out, "\n{BOLD}Not judged{BOLD:#}")?;
    }
    let (shown, rest) = lines.split_at(if detail.all { lines.len() } else { lines.len().min(GAP_ROWS) });
    for (subject, message) in shown {
        let message = if detail.all { message.clone() } else { clipped(message, GAP_CHARS) };
        writeln!(out, "{}", paragraph(" - ", &format!("{subject}: {message}")))?;
    }
    if !rest.is_empty() {
        writeln!(out, "   and {} more; `--all` lists them", grouped(rest.len()))?;
    }
    Ok(())
}

pub fn platform(targets: &[Target]) -> String {
    let gpus: Vec<String> = match targets {
        [only] => vec![format!("{} ({})", only.gfx(), only.gpu.products[0])],
        _ => targets.iter().map(|target| target.gfx().to_owned()).collect(),
    };
    gpus.join(", ") + &targets.first().map(|target| format!(", ROCm {}", target.rocm)).unwrap_or_default()
}

fn write_verdict(scan: &Scan, out: &mut dyn Write) -> io::Result<()> {
    let Headline { verdict, label, sentence } = Headline::of(scan);
    let style = verdict.map_or(BOLD, verdict_style);
    let words = paragraph("", &format!("{label}. {sentence}"));
    writeln!(out, "{style}{label}.{style:#}{}\n", &words[label.len() + 1..])?;

    write!(out, "{BOLD}{}{BOLD:#}", super::score(scan.score()))?;
    let counts = scan.counts();
    for verdict in Verdict::GRAVEST_FIRST {
        let style = if counts[verdict] == 0 { DIM } else { verdict_style(verdict) };
        write!(out, "    {style}{} {verdict}{style:#}", grouped(counts[verdict]))?;
    }
    if !scan.ignored.is_empty() {
        write!(out, "    {} ignored", grouped(scan.ignored.len()))?;
    }
    writeln!(out)?;
    if scan.targets.len() > 1 && scan.score().is_some() {
        let scores: Vec<String> =
            scan.scores_by_target().map(|(target, score)| format!("{}: {score}", target.gfx())).collect();
        writeln!(out, "{}", paragraph("By GPU: ", &scores.join(", ")))?;
    }
    Ok(())
}

fn write_plan(causes: &[Cause], rows: usize, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{BOLD}Root causes, in the order to tackle them{BOLD:#}")?;
    writeln!(out, "{DIM}  #  verdict     reach     places  work         cause{DIM:#}")?;
    let (shown, rest) = causes.split_at(rows.min(causes.len()));
    for (number, cause) in (1..).zip(shown) {
        let style = verdict_style(cause.verdict);
        let (places, work) = (grouped(cause.findings.len()), super::effort(cause.effort));
        let title = cause.title();
        writeln!(
            out,
            "{number:3}  {style}{:10}{style:#}  {:8}  {places:>6}  {work:11}  {}",
            cause.verdict,
            cause.reach,
            inert(&title)
        )?;
    }
    if !rest.is_empty() {
        let places = grouped(rest.iter().map(|cause| cause.findings.len()).sum());
        writeln!(out, "{:25}  {places:>6}  {:11}  {} more, below", "", "", grouped(rest.len()))?;
    }
    Ok(())
}

/// What was read, and what was not.
pub fn coverage(scan: &Scan) -> String {
    let read = scan.files.analysed.values().sum();
    let mut text = format!("Read {}", count(read, "file"));
    if read > 0 {
        text += &format!(": {}", by_language(&scan.files.analysed, ' '));
    }
    text += ".";
    if !scan.files.not_analysed.is_empty() {
        text += &format!(" Not analysed: {}.", by_language(&scan.files.not_analysed, ' '));
    }
    if !scan.skipped.is_empty() {
        let named: Vec<String> =
            scan.skipped.iter().take(3).map(|skipped| format!("{} ({})", skipped.path, skipped.reason)).collect();
        let more = scan.skipped.len() - named.len();
        text += &format!(
            " Skipped: {}.",
            listed(&[named, Vec::from_iter((more > 0).then(|| format!("{more} more")))].concat())
        );
    }
    let troubled = scan.problems.chunk_by(|a, b| a.path == b.path).count();
    if troubled > 0 {
        text += &format!(" {} could not be read in full; see Problems below.", count(troubled, "file"));
    }
    if let Some((first, others)) = scan.assumptions.split_first() {
        text += &format!(" {first}");
        if !others.is_empty() {
            text += &format!(" The same holds for {}.", count(others.len(), "more build"));
        }
    }
    text
}
