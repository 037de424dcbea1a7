//! `rocready scan --format html`.

use std::collections::BTreeSet;
use std::io::{self, Write};

use askama::Template;
use pulldown_cmark::{Options, Parser};
use rocready_scan::Rule;
use rustc_hash::FxHashMap;

use super::forge::Hosted;
use super::overview::{OnGpu, Overview, by_language, explained, platform, product};
use super::text::{Number, count, grouped, prose, reach_name, verdict_name, visible};
use super::{Link, Page, findings};
use crate::scan::features;
use crate::scan::json::{Cause, Finding, Report, Verdict};
use crate::wording::short_commit;

/// The steps of the plan that are shown at once, and how many rows any list holds in all.
const FIRST_STEPS: usize = 8;
const MOST_ROWS: usize = 1000;
const MOST_FEATURES: usize = 30;

const SCRIPT: &str = concat!(
    include_str!("../../templates/script/elements.js"),
    include_str!("../../templates/script/finding.js"),
    include_str!("../../templates/script/findings.js"),
);

const SECTIONS: [Link; 4] = [
    Link { text: "Plan", href: "#plan" },
    Link { text: "GPUs", href: "#gpus" },
    Link { text: "Findings", href: "#findings" },
    Link { text: "Coverage", href: "#coverage" },
];

#[derive(Template)]
#[template(path = "scan.html")]
struct Body<'a> {
    report: &'a Report<'a>,
    name: &'a str,
    commit: Option<&'a str>,
    hosted: Option<Hosted<'a>>,
    overview: Overview<'a>,
    steps: Vec<Step<'a>>,
    /// The optional features that have faults, by what that means for them.
    features: Vec<(&'static str, String)>,
    gpus: Vec<OnGpu<'a>>,
    explanations: Vec<Explanation>,
    faults: usize,
    fixable: usize,
    run_tests: Option<&'static str>,
    /// How many faults are new, where the scan was compared with an earlier one.
    new: Option<usize>,
}

struct Step<'a> {
    number: usize,
    cause: &'a Cause<'a>,
    advice: &'a str,
    effort: Option<&'static str>,
    /// Whether other places have other advice.
    varies: bool,
    fixable: usize,
    /// Its deduction as a percentage of the largest.
    share: f64,
}

struct Explanation {
    rule: &'static str,
    /// Markup, from the rule's own page.
    text: String,
    sources: Vec<&'static str>,
}

/// `back` leads to the leaderboard that the page is a part of.
pub fn write(report: &Report, back: Option<Link>, out: &mut dyn Write) -> io::Result<()> {
    let name = visible(report.name.as_deref().unwrap_or("Project"));
    let origin = report.origin.as_ref();
    let hosted = origin.and_then(|origin| Hosted::at(origin.url.as_deref()?, &origin.commit));
    let links = hosted.as_ref().zip(origin).map(|(hosted, origin)| hosted.line_links(&origin.prefix));
    let faults = || report.findings.iter().filter(|finding| finding.verdict != Verdict::Works);
    let body = Body {
        report,
        name: &name,
        commit: origin.map(|origin| &*origin.commit),
        hosted,
        overview: Overview::of(report),
        steps: steps(&report.causes, faults()),
        features: features::lines(&report.features.iter().flatten().map(Into::into).collect::<Vec<_>>(), MOST_FEATURES),
        gpus: report.targets.iter().map(|gfx| OnGpu::of(report, gfx)).collect(),
        explanations: explanations(report),
        faults: faults().count(),
        fixable: faults().filter(|finding| finding.fixable).count(),
        run_tests: crate::scan::run_tests(
            report.kernels,
            report.uses_triton,
            report.files.analysed.contains_key("Python"),
        ),
        new: faults()
            .any(|finding| finding.new.is_some())
            .then(|| faults().filter(|finding| finding.new == Some(true)).count()),
    };
    Page {
        title: &format!("{name}: ROCm readiness"),
        body: &body.render().map_err(io::Error::other)?,
        script: SCRIPT,
        data: Some(&findings::data(report, links)?),
        back,
        sections: &SECTIONS,
        ..Page::default()
    }
    .write(out)
}

fn steps<'a>(causes: &'a [Cause], faults: impl Iterator<Item = &'a Finding<'a>>) -> Vec<Step<'a>> {
    let mut by_cause: FxHashMap<(&str, &str), Vec<&Finding>> = FxHashMap::default();
    faults.for_each(|finding| by_cause.entry((&finding.rule, &finding.subject)).or_default().push(finding));
    let largest = causes.iter().map(|cause| cause.deduction).fold(f64::MIN_POSITIVE, f64::max);
    let step = |(number, cause): (usize, &'a Cause)| {
        let places = by_cause.get(&(&*cause.rule, &*cause.subject)).map_or(&[][..], Vec::as_slice);
        let typical = places.iter().find(|place| (place.verdict, place.reach) == (cause.verdict, cause.reach));
        let advice = typical.or(places.first()).map_or("", |place| &place.advice);
        Step {
            number,
            cause,
            advice,
            effort: cause.effort.map(|effort| crate::scan::effort(effort.into())),
            varies: places.iter().any(|place| place.advice != advice),
            fixable: places.iter().filter(|place| place.fixable).count(),
            share: (100.0 * cause.deduction / largest).round().clamp(2.0, 100.0),
        }
    };
    (1..).zip(causes).take(MOST_ROWS).map(step).collect()
}

/// A saved report may name rules that are unknown here; their findings go without.
fn explanations(report: &Report) -> Vec<Explanation> {
    let ids: BTreeSet<&str> = report.findings.iter().chain(&report.ignored).map(|finding| &*finding.rule).collect();
    let explain = |rule: &'static Rule| {
        let markdown = ["What breaks", "Why"].map(|heading| rule.section(heading).unwrap_or("")).join("\n\n");
        let mut text = String::new();
        pulldown_cmark::html::push_html(&mut text, Parser::new_ext(&markdown, Options::ENABLE_TABLES));
        let words = rule.section("Sources").unwrap_or("").split_whitespace();
        let sources = words.filter(|word| word.starts_with("https://")).map(|url| url.trim_end_matches([',', ';']));
        Explanation { rule: rule.id, text, sources: sources.collect() }
    };
    rocready_scan::rules().into_iter().filter(|rule| ids.contains(rule.id)).map(explain).collect()
}
