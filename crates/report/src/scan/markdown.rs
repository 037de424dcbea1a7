//! A report that fits a pull request comment.

use std::fmt::Write as _;
use std::io::{self, Write};

use rocready_core::{Confidence, Verdict};
use rocready_scan::{Cause, Finding, Scan};

use super::headline::Headline;
use super::{change, features, gaps, summary};
use crate::markup::{block, code, prose};
use crate::wording::{clipped, count, grouped};

/// GitHub takes 65,536 characters in a comment. The rest is room for the closing lines, and for a bot's own.
const MAX_BYTES: usize = 60_000;
const PLAN_ROWS: usize = 20;
const LISTED_PLACES: usize = 10;
const LISTED_PROBLEMS: usize = 10;
const ITEM_CHARS: usize = 1000;

/// After a comparison, only what is new.
pub fn write(scan: &Scan, subject: &str, out: &mut dyn Write) -> io::Result<()> {
    let new = scan.only_new();
    let shown = new.as_ref().unwrap_or(scan);
    let mut page = head(scan, shown, subject);
    let mut add = |part: String| {
        let fits = page.len() + part.len() <= MAX_BYTES;
        page += if fits { &part } else { "" };
        fits
    };
    add(plan(&shown.causes));
    add(list("Optional features", features::lines(&shown.unavailable(), LISTED_PLACES)));
    add(format!("\n{}\n", prose(&summary::coverage(shown))));
    add(list("Not judged", gaps::lines(&shown.gaps)));
    add(problems(shown));
    let written = shown.causes.iter().take_while(|cause| add(section(shown, cause))).count();
    if written < shown.causes.len() {
        let left = count(shown.causes.len() - written, "more root cause");
        let _ = writeln!(page, "\nLeft out to fit a comment: {left}. `rocready scan --all` shows everything.");
    }
    out.write_all(page.as_bytes())
}

fn head(scan: &Scan, shown: &Scan, subject: &str) -> String {
    let title = format!("## rocready: {} on {}", prose(subject), summary::platform(&scan.targets));
    if let Some(comparison) = &scan.comparison {
        let headline = prose(&change::headline(shown, comparison));
        return format!("{title}\n\n**{headline}**\n\n{}\n", change::standing(scan, comparison));
    }
    let (Headline { label, sentence, .. }, counts) = (Headline::of(scan), scan.counts());
    let counts = Verdict::GRAVEST_FIRST.map(|verdict| format!("{} {verdict}", grouped(counts[verdict])));
    format!(
        "{title}\n\n**{label}.** {}\n\n**{}** · {}\n",
        prose(&sentence),
        super::score(scan.score()),
        counts.join(" · ")
    )
}

fn plan(causes: &[Cause]) -> String {
    let mut table = String::new();
    if !causes.is_empty() {
        table += "\n| Verdict | Reach | Places | Work | Root cause |\n| --- | --- | ---: | --- | --- |\n";
    }
    for cause in causes.iter().take(PLAN_ROWS) {
        let (places, title) = (grouped(cause.findings.len()), prose(&cause.title()));
        let _ = writeln!(
            table,
            "| {} | {} | {places} | {} | {title} |",
            cause.verdict,
            cause.reach,
            super::effort(cause.effort)
        );
    }
    if causes.len() > PLAN_ROWS {
        let places = grouped(causes[PLAN_ROWS..].iter().map(|cause| cause.findings.len()).sum());
        let _ = writeln!(table, "| | | {places} | | and {} more |", grouped(causes.len() - PLAN_ROWS));
    }
    table
}

fn list(heading: &str, lines: Vec<(impl AsRef<str>, String)>) -> String {
    let mut list = if lines.is_empty() { String::new() } else { format!("\n**{heading}**\n\n") };
    for (subject, message) in lines.iter().take(LISTED_PROBLEMS) {
        let _ = writeln!(list, "- {}: {}", prose(subject.as_ref()), prose(&clipped(message, ITEM_CHARS)));
    }
    if lines.len() > LISTED_PROBLEMS {
        let _ = writeln!(list, "- and {} more", grouped(lines.len() - LISTED_PROBLEMS));
    }
    list
}

fn problems(scan: &Scan) -> String {
    let mut list = String::from(if scan.problems.is_empty() { "" } else { "\n**Problems**\n\n" });
    for problem in scan.problems.iter().take(LISTED_PROBLEMS) {
        let _ = writeln!(list, "- {}: {}", code(&problem.path), prose(&problem.message));
    }
    if scan.problems.len() > LISTED_PROBLEMS {
        let _ = writeln!(list, "- and {} more", grouped(scan.problems.len() - LISTED_PROBLEMS));
    }
    list
}

fn section(scan: &Scan, cause: &Cause) -> String {
    let findings: Vec<&Finding> = cause.findings.iter().map(|&index| &scan.findings[index]).collect();
    let first = findings[0];
    // Markdown is not read inside <summary>, so that holds the rule's own words only.
    let label = format!("{}: <code>{}</code>, {}", cause.verdict, cause.rule.id, count(findings.len(), "place"));
    let mut text = format!("\n<details><summary>{label}</summary>\n\n{}: {}\n\n", place(first), prose(&first.message));
    text.extend(first.snippet.as_ref().map(|snippet| block("", &snippet.text)));
    let _ = writeln!(text, "**Fix:** {}\n", prose(&first.advice));
    text.extend(first.diff.as_ref().map(|diff| format!("`rocready fix` writes:\n\n{}", block("diff", diff))));
    for advice in findings.iter().filter_map(|finding| finding.model_advice.as_deref()) {
        let model = code(&advice.model);
        text += &match &advice.answer {
            Ok(answer) => format!("**Unchecked advice from the model {model}:**\n\n{}", block("", answer)),
            Err(cause) => format!("The model {model} gave no advice: {}.\n\n", prose(cause)),
        };
    }
    if findings.len() > 1 {
        let others: Vec<String> = findings[1..].iter().take(LISTED_PLACES).map(|finding| place(finding)).collect();
        let more = findings.len() - 1 - others.len();
        let more = if more > 0 { format!(" and {} more", grouped(more)) } else { String::new() };
        let _ = writeln!(text, "Also at {}{more}.\n", others.join(", "));
    }
    text + "</details>\n"
}

fn place(finding: &Finding) -> String {
    let doubt = if finding.confidence == Confidence::Likely { " (likely)" } else { "" };
    code(&format!("{}:{}", finding.path, finding.line)) + doubt
}
