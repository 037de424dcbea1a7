//! A project's status and score as an image for its README.

use askama::Template;

use super::leaderboard::Entry;
use crate::scan::json::{Reach, Verdict};

const LABEL_WIDTH: usize = 100;
const CHARACTER_WIDTH: usize = 7;
const PADDING: usize = 12;

#[derive(Template)]
#[template(path = "badge.svg")]
struct Badge {
    value: String,
    colour: &'static str,
    value_width: usize,
}

pub fn badge(entry: &Entry) -> String {
    let judged = entry.standing.as_ref().and_then(|standing| Some((standing.score?, standing.worst)));
    let label = entry.standing.as_ref().map_or(String::new(), |standing| standing.label.to_lowercase());
    let is_partial = entry
        .standing
        .iter()
        .flat_map(|standing| standing.gaps.iter().flatten())
        .any(|gap| gap.reach == Reach::Required);
    let remark = if is_partial { ", with gaps" } else { "" };
    let value = judged.map_or_else(|| "unknown".to_owned(), |(score, _)| format!("{label} {score}/100{remark}"));
    let colour = match judged.map(|(_, worst)| worst) {
        Some(Verdict::Works) => "#1a7348",
        Some(Verdict::Mechanical) => "#2160b8",
        Some(Verdict::Risk) => "#965a00",
        Some(Verdict::Blocker) => "#bb2d28",
        None => "#666b74",
    };
    Badge { value_width: value.len() * CHARACTER_WIDTH + PADDING, value, colour }.to_string()
}
