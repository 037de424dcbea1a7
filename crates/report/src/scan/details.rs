//! The findings of the text format, one section for each root cause.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer};
use rocready_core::{Confidence, Verdict};
use rocready_scan::{Cause, Finding, ModelAdvice, Scan};

use super::{Detail, Invocation, run_tests, write_next};
use crate::terminal::{BOLD, DIM, LOG_COMMAND, WIDTH, diff_line, inert, is_active, paragraph, verdict_style};
use crate::wording::{count, grouped};

/// How many places of a cause are shown with their source, and how many more files are named, unless all are asked for.
const SHOWN_PLACES: usize = 3;
const NAMED_FILES: usize = 5;
const NAMED_LINES: usize = 8;
const SHOWN_PROBLEMS: usize = 20;

pub fn write(scan: &Scan, detail: Detail, typed: &Invocation, out: &mut dyn Write) -> io::Result<()> {
    for (number, cause) in (1..).zip(&scan.causes) {
        write_cause(scan, number, cause, detail, out)?;
    }
    if detail.works {
        write_list("Works as it is", scan.findings.iter().filter(|finding| !finding.is_fault()), out)?;
    }
    if detail.all {
        write_list("Ignored", scan.ignored.iter(), out)?;
    }
    write_problems(scan, detail, out)?;
    let mut steps = Vec::new();
    let fixable = scan.faults().filter(|finding| finding.fix.is_some()).count();
    if fixable > 0 {
        let lead = if typed.path.is_none() { "Clone it first. In the clone, " } else { "" };
        steps.push(format!("{lead}{} mends {}.", typed.command("fix"), count(fixable, "place")));
    }
    let more = if detail.all { "" } else { " `--all` shows every place." };
    steps.extend(scan.causes.first().map(|it| format!("`rocready explain {}` shows why and how.{more}", it.rule.id)));
    let has_python = scan.files.analysed.contains_key("Python");
    if let Some(words) = run_tests(scan.kernels, scan.uses_triton, has_python) {
        let lead = if typed.path.is_none() && fixable == 0 { "In a clone, " } else { "" };
        steps.push(format!("{lead}{} runs the project's tests on a mock GPU.", typed.command(words)));
    }
    if steps.is_empty() { Ok(()) } else { write_next(&steps, out) }
}

fn write_cause(scan: &Scan, number: usize, cause: &Cause, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    let style = verdict_style(cause.verdict);
    writeln!(out, "\n{style}{number}. {}{style:#}", inert(&cause.title()))?;
    let (places, files) = (count(cause.findings.len(), "place"), count(cause.files, "file"));
    let points = cause.deduction;
    writeln!(
        out,
        "{DIM}   {}, {}, {places} in {files}, {points:.1} points [{}]{DIM:#}",
        cause.verdict, cause.reach, cause.rule.id
    )?;

    let findings: Vec<&Finding> = cause.findings.iter().map(|&index| &scan.findings[index]).collect();
    let (shown, rest) = if detail.all { (findings, Vec::new()) } else { representatives(findings) };
    for (index, finding) in shown.iter().enumerate() {
        let previous = index.checked_sub(1).map(|before| shown[before]);
        if previous.is_none_or(|previous| previous.message != finding.message) {
            writeln!(out, "\n{}", paragraph("   ", &finding.message))?;
        }
        writeln!(out, "\n   {BOLD}{}{BOLD:#}{DIM}{}{DIM:#}", place(finding), remarks(scan, finding, cause))?;
        write_snippet(finding, out)?;
        if let Some(chain) = finding.chain.as_ref().filter(|_| index == 0 || detail.all) {
            writeln!(out, "{DIM}{}{DIM:#}", paragraph("   Reached through ", &chain.join(" > ")))?;
        }
        if shown.get(index + 1).is_none_or(|next| next.advice != finding.advice) {
            writeln!(out, "\n{}", paragraph("   Fix: ", &finding.advice))?;
        }
        if let Some(diff) = finding.diff.as_ref().filter(|_| index == 0 || detail.all) {
            writeln!(out, "\n   `rocready fix` writes:")?;
            diff.lines().try_for_each(|line| writeln!(out, "   {}", diff_line(line)))?;
        }
    }
    write_rest(rest, out)?;
    cause.findings.iter().try_for_each(|&index| write_model_advice(&scan.findings[index], out))
}

fn write_model_advice(finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    let Some(ModelAdvice { model, answer }) = finding.model_advice.as_deref() else { return Ok(()) };
    match answer {
        Ok(answer) => {
            writeln!(
                out,
                "\n   {BOLD}Unchecked advice from the model {}{BOLD:#} on {}:",
                inert(model),
                place(finding)
            )?;
            answer.lines().try_for_each(|line| writeln!(out, "   {DIM}|{DIM:#} {}", inert(&line.replace('\t', "    "))))
        }
        Err(cause) => writeln!(out, "\n{}", paragraph("   ", &format!("The model {model} gave no advice: {cause}."))),
    }
}

/// The findings to show in full, and the others. Those that say something new go before repeats.
fn representatives(findings: Vec<&Finding>) -> (Vec<&Finding>, Vec<&Finding>) {
    let (mut shown, mut rest): (Vec<&Finding>, Vec<&Finding>) = Default::default();
    for finding in findings {
        let is_new = shown.len() < SHOWN_PLACES && shown.iter().all(|other| other.message != finding.message);
        if is_new { &mut shown } else { &mut rest }.push(finding);
    }
    (shown, rest)
}

fn write_rest(mut rest: Vec<&Finding>, out: &mut dyn Write) -> io::Result<()> {
    rest.sort_by_key(|finding| (std::cmp::Reverse(finding.reach), &finding.path, finding.line));
    let files: Vec<&[&Finding]> = rest.chunk_by(|a, b| a.path == b.path).collect();
    for (index, file) in files.iter().take(NAMED_FILES).enumerate() {
        let lines: Vec<String> = file.chunk_by(|a, b| a.line == b.line).map(|same| same[0].line.to_string()).collect();
        let more =
            if lines.len() > NAMED_LINES { format!(" and {} more", lines.len() - NAMED_LINES) } else { String::new() };
        let lead = if index == 0 { "\n   Also: " } else { "         " };
        writeln!(out, "{lead}{}:{}{more}", inert(&file[0].path), lines[..lines.len().min(NAMED_LINES)].join(", "))?;
    }
    if let Some(unnamed) = files.get(NAMED_FILES..).filter(|unnamed| !unnamed.is_empty()) {
        let places = count(unnamed.iter().map(|file| file.len()).sum(), "place");
        writeln!(out, "         and {places} in {}", count(unnamed.len(), "more file"))?;
    }
    Ok(())
}

fn place(finding: &Finding) -> String {
    format!("{}:{}:{}", inert(&finding.path), finding.line, finding.column)
}

/// How a finding differs from what its cause's heading says.
fn remarks(scan: &Scan, finding: &Finding, cause: &Cause) -> String {
    let targets: Vec<&str> = scan.targets_of(finding).map(|(target, _)| target.gfx()).collect();
    let remarks = [
        finding.cell.map(|cell| format!("cell {cell}")),
        (finding.verdict != cause.verdict).then(|| finding.verdict.to_string()),
        (finding.reach != cause.reach).then(|| finding.reach.to_string()),
        (finding.confidence == Confidence::Likely).then(|| finding.confidence.to_string()),
        (targets.len() < scan.targets.len()).then(|| format!("on {}", targets.join(" "))),
    ];
    let remarks: Vec<String> = remarks.into_iter().flatten().collect();
    if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) }
}

fn write_snippet(finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    let Some(snippet) = &finding.snippet else { return Ok(()) };
    // One `?` for each byte keeps the marked range in place.
    let masked =
        |c: char| if is_active(c) && !matches!(c, '\n' | '\t') { "?".repeat(c.len_utf8()) } else { c.to_string() };
    let text: String = snippet.text.replace(LOG_COMMAND, "##?").chars().map(masked).collect();
    let source = annotate_snippets::Snippet::source(&text)
        .line_start(finding.line as usize)
        .fold(false)
        .annotation(AnnotationKind::Primary.span(snippet.marked.start as usize..snippet.marked.end as usize));
    let renderer = Renderer::styled().term_width(WIDTH + 20).error(verdict_style(finding.verdict)).line_num(DIM);
    // The renderer's first line is an empty gutter.
    for line in renderer.render(&[Group::with_level(Level::ERROR).element(source)]).lines().skip(1) {
        writeln!(out, "   {line}")?;
    }
    Ok(())
}

pub fn write_list<'a>(
    heading: &str,
    findings: impl Iterator<Item = &'a Finding>,
    out: &mut dyn Write,
) -> io::Result<()> {
    for (index, finding) in findings.enumerate() {
        if index == 0 {
            writeln!(out, "\n{BOLD}{heading}{BOLD:#}")?;
        }
        writeln!(out, "   {}: {} {DIM}[{}]{DIM:#}", place(finding), inert(&finding.message), finding.rule.id)?;
    }
    Ok(())
}

fn write_problems(scan: &Scan, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    if scan.problems.is_empty() {
        return Ok(());
    }
    let style = verdict_style(Verdict::Risk);
    writeln!(out, "\n{style}Problems{style:#} (what could be read of these files still counts)")?;
    let shown = if detail.all { scan.problems.len() } else { scan.problems.len().min(SHOWN_PROBLEMS) };
    for problem in &scan.problems[..shown] {
        writeln!(out, "   {}: {}", inert(&problem.path), inert(&problem.message))?;
    }
    if shown < scan.problems.len() {
        writeln!(out, "   and {} more; `--all` lists them", grouped(scan.problems.len() - shown))?;
    }
    Ok(())
}
