//! SARIF 2.1.0, within what GitHub's code scanning takes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rocready_core::{EditSet, Lines, Position, Source, Span};
use rocready_scan::{Finding, Fix, Rule, Scan, Tree};
use serde_json::{Value, json};

use super::{gaps, gravest_first, in_repository, json as stored, level};
use crate::terminal::inert;
use crate::wording::grouped;

const MAX_RESULTS: usize = 25_000;
/// GitHub's limit is 10 MB, compressed. This leaves room for base64 and for the fingerprints that its uploader adds.
const MAX_COMPRESSED_BYTES: usize = 7_000_000;
const MAX_PROBLEMS: usize = 1000;
const MAX_DESCRIPTION_CHARS: usize = 1000;

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Writes every fault that fits, and returns a sentence if some did not. `prefix` is the scanned folder's path in its
/// repository, and `sources` has the files of the faults.
pub fn write(scan: &Scan, prefix: &str, sources: &dyn Tree, out: &mut dyn Write) -> io::Result<Option<String>> {
    let mut faults = gravest_first(scan);
    let total = faults.len();
    faults.truncate(MAX_RESULTS);
    loop {
        let cut = (faults.len() < total).then(|| {
            let (kept, total) = (grouped(faults.len()), grouped(total));
            format!(
                "To fit GitHub's limits, this SARIF has the most severe {kept} of {total} findings; JSON has them all."
            )
        });
        let text = serde_json::to_vec_pretty(&log(scan, &faults, prefix, sources, cut.as_deref()))?;
        if faults.is_empty() || fits(&text)? {
            out.write_all(&text)?;
            return writeln!(out).map(|()| cut);
        }
        faults.truncate(faults.len() * 3 / 4);
    }
}

fn fits(text: &[u8]) -> io::Result<bool> {
    if text.len() <= MAX_COMPRESSED_BYTES {
        return Ok(true);
    }
    let mut compressed = GzEncoder::new(Vec::new(), Compression::default());
    compressed.write_all(text)?;
    Ok(compressed.finish()?.len() <= MAX_COMPRESSED_BYTES)
}

fn log(scan: &Scan, faults: &[&Finding], prefix: &str, sources: &dyn Tree, cut: Option<&str>) -> Value {
    let mut rules: Vec<&Rule> = faults.iter().map(|finding| finding.rule).collect();
    rules.sort_by_key(|rule| rule.id);
    rules.dedup_by_key(|rule| rule.id);
    let mut by_file: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    faults.iter().for_each(|finding| by_file.entry(&finding.path).or_default().push(finding));
    let files: BTreeMap<&str, File> =
        by_file.into_iter().map(|(path, findings)| (path, File::read(path, &findings, prefix, sources))).collect();

    let problems = scan.problems.iter().take(MAX_PROBLEMS).map(|problem| {
        let location = json!({"physicalLocation": {"artifactLocation": artifact(prefix, &problem.path)}});
        json!({"level": "warning", "message": message(&problem.message), "locations": [location]})
    });
    let more_problems = scan.problems.len().checked_sub(MAX_PROBLEMS).filter(|more| *more > 0);
    let more_problems = more_problems.map(|more| format!("{} more problems are left out.", grouped(more)));
    let caveats = Some(gaps::caveats(&scan.gaps)).filter(|text| !text.is_empty());
    let cuts = cut.into_iter().chain(more_problems.as_deref()).chain(caveats.as_deref().map(str::trim_start));
    let notifications: Vec<Value> =
        cuts.map(|text| json!({"level": "warning", "message": message(text)})).chain(problems).collect();
    let mut log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "rocready",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(|rule| descriptor(rule)).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notifications}],
            "properties": {
                "status": stored::Status::from(scan.status()),
                "score": scan.score(),
                "gaps": scan.gaps.iter().take(MAX_PROBLEMS).map(stored::Gap::from).collect::<Vec<_>>(),
                "targets": scan.targets.iter().map(|target| target.gfx()).collect::<Vec<_>>(),
            },
        }],
    });
    log["runs"][0]["results"] =
        faults.iter().map(|finding| result(scan, finding, &rules, &files[&*finding.path])).collect();
    log
}

fn descriptor(rule: &Rule) -> Value {
    let opening = rule.page.split("\n\n").skip(2).find(|part| !part.starts_with(['#', '`'])).unwrap_or(rule.title());
    let description: String = opening.trim().replace('\n', " ").chars().take(MAX_DESCRIPTION_CHARS).collect();
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.title()},
        "fullDescription": {"text": description},
        "help": {"text": format!("Run `rocready explain {}`.", rule.id), "markdown": rule.page},
        "properties": {"tags": ["portability", "rocm"]},
    })
}

fn result(scan: &Scan, finding: &Finding, rules: &[&Rule], file: &File) -> Value {
    let whole_lines = || json!({"startLine": finding.line, "startColumn": finding.column, "endLine": finding.end_line});
    let mut result = json!({
        "ruleId": finding.rule.id,
        "ruleIndex": rules.partition_point(|rule| rule.id < finding.rule.id),
        "level": level(finding),
        "message": message(&format!("{} {}", finding.message, finding.advice)),
        "locations": [{"physicalLocation": {
            "artifactLocation": file.artifact,
            "region": file.region(finding.span).filter(|region| region["endLine"] == finding.end_line).unwrap_or_else(whole_lines),
        }}],
        "partialFingerprints": {"rocready/v1": format!("{:016x}", finding.fingerprint)},
        "properties": {
            "verdict": finding.verdict.name(),
            "reach": finding.reach.name(),
            "confidence": finding.confidence.name(),
            "targets": scan.targets_of(finding).map(|(target, _)| target.gfx()).collect::<Vec<_>>(),
        },
    });
    if let Some(new) = finding.new {
        result["baselineState"] = if new { "new" } else { "unchanged" }.into();
    }
    if let Some(fix) = local_fix(finding).and_then(|fix| file.fix(fix)) {
        result["fixes"] = json!([fix]);
    }
    if let Some(advice) = &finding.model_advice {
        let key = if advice.answer.is_ok() { "text" } else { "error" };
        let (Ok(text) | Err(text)) = &advice.answer;
        result["properties"]["uncheckedModelAdvice"] = json!({"model": advice.model, key: text});
    }
    result
}

/// SARIF cannot create a file, and half of a repair would break the build.
fn local_fix(finding: &Finding) -> Option<&Fix> {
    finding.fix.as_deref().filter(|fix| fix.variant.is_none() && fix.generated.is_none() && !fix.edits.is_empty())
}

/// Scanned text must read neither as an embedded link, `[text](target)`, nor as a placeholder, `{0}`.
fn message(text: &str) -> Value {
    let text = inert(text).replace("](", "] (");
    let has_placeholder = text.split('{').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    json!({"text": if has_placeholder { text.replace('{', "{{").replace('}', "}}") } else { text }})
}

fn artifact(prefix: &str, path: &str) -> Value {
    json!({"uri": utf8_percent_encode(&in_repository(prefix, path), ESCAPED_IN_PATH).to_string()})
}

/// Where the findings and repairs of one file stand.
struct File {
    artifact: Value,
    positions: BTreeMap<u32, Position>,
    line_end: &'static str,
}

impl File {
    fn read(path: &str, findings: &[&Finding], prefix: &str, sources: &dyn Tree) -> Self {
        let mut file = Self { artifact: artifact(prefix, path), positions: BTreeMap::new(), line_end: "\n" };
        let Ok(bytes) = sources.bytes(path) else { return file };
        if bytes.split(|&byte| byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r")) {
            file.line_end = "\r\n";
        }
        let Ok(source) = Source::decode(bytes) else { return file };
        let edits = findings.iter().filter_map(|finding| local_fix(finding)).flat_map(|fix| &fix.edits);
        let spans = findings.iter().map(|finding| finding.span).chain(edits.map(|edit| edit.span));
        // In order, so that one huge line is counted once.
        let mut offsets: Vec<u32> = spans.flat_map(|span| [span.start, span.end]).collect();
        offsets.sort_unstable();
        let lines = Lines::new(source.text());
        file.positions = offsets.into_iter().map(|offset| (offset, lines.position(offset))).collect();
        file
    }

    fn region(&self, span: Span) -> Option<Value> {
        let (start, end) = (self.positions.get(&span.start)?, self.positions.get(&span.end)?);
        Some(
            json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column}),
        )
    }

    fn fix(&self, fix: &Fix) -> Option<Value> {
        let replacement = |(span, text): (Span, &str)| {
            let inserted = json!({"text": text.replace('\n', self.line_end)});
            Some(json!({"deletedRegion": self.region(span)?, "insertedContent": inserted}))
        };
        let replacements: Vec<Value> =
            EditSet::from(fix.edits.as_slice()).iter().map(replacement).collect::<Option<_>>()?;
        Some(json!({
            "description": {"text": "The repair that `rocready fix` writes."},
            "artifactChanges": [{"artifactLocation": self.artifact, "replacements": replacements}],
        }))
    }
}
