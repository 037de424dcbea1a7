//! The plot stretches to its box and its labels are placed in percent, so text keeps its size at any width.

use askama::Template;

use super::{Chart, Series, Tone, Unit};

const MAX_PERIOD_LABELS: usize = 6;
const GRID_STEPS: f64 = 4.0;

#[derive(Template)]
#[template(path = "chart.html")]
struct Figure<'a> {
    title: &'a str,
    /// Each series' class and name, where there are several.
    legend: Vec<(&'static str, &'a str)>,
    /// Heights from the top in percent, and their values.
    grid: Vec<(f64, String)>,
    periods: Vec<(f64, &'a str)>,
    /// Where a period is pointed out, and why.
    mark: Option<(f64, &'a str)>,
    /// Classes and path data.
    shapes: Vec<(String, String)>,
    /// The left edge of each period's strip, and what pointing at it tells.
    strips: Vec<(f64, String)>,
    strip_width: f64,
}

/// The range of values that a plot spans, in round steps.
struct Scale {
    low: f64,
    high: f64,
    step: f64,
}

impl Chart<'_> {
    /// A `<figure>` with a line for each series.
    pub fn curves(&self) -> String {
        self.marked_curves(None)
    }

    /// The same, with some words at one period.
    pub fn marked_curves(&self, mark: Option<(usize, &str)>) -> String {
        self.figure(mark, |scale, _, series| {
            let points = series.values.iter().enumerate();
            let mut points: Vec<String> =
                points.map(|(at, value)| format!("{} {}", self.x(at, 0.5), scale.y(*value))).collect();
            // A lone point is a line of no length, which its round cap makes a dot.
            points.extend(points.last().cloned());
            let line = format!("M{}", points.join("L"));
            let floor = format!("V{}H{}Z", scale.y(0.0), self.x(0, 0.5));
            let area = (self.series.len() == 1).then(|| ("area", format!("{line}{floor}")));
            area.into_iter().chain([("curve", line)]).collect()
        })
    }

    /// A `<figure>` with a bar for each series and period. Bars on the same side of zero stand side by side.
    pub fn bars(&self) -> String {
        let hangs = |series: &Series| series.values.iter().any(|value| *value < 0.0);
        self.figure(None, |scale, index, series| {
            let alike = |all: &[Series]| all.iter().filter(|other| hangs(other) == hangs(series)).count() as f64;
            let is_opposed = self.series.len() == 2 && self.series[0].tone != self.series[1].tone;
            let is_opposed = is_opposed && self.series[1].values.iter().all(|value| *value <= 0.0);
            let (place, places) =
                if is_opposed { (0.0, 1.0) } else { (alike(&self.series[..index]), alike(self.series)) };
            let edge = |at: usize, place: f64| self.x(at, 0.15 + 0.7 * place / places);
            let bar = |(at, value): (usize, &f64)| {
                let floor = scale.y(0.0);
                format!("M{} {floor}V{}H{}V{floor}Z", edge(at, place), scale.y(*value), edge(at, place + 1.0))
            };
            vec![("bars", series.values.iter().enumerate().filter(|(_, value)| **value != 0.0).map(bar).collect())]
        })
    }

    fn figure(
        &self,
        mark: Option<(usize, &str)>,
        draw: impl Fn(&Scale, usize, &Series) -> Vec<(&'static str, String)>,
    ) -> String {
        let scale = Scale::around(self.series.iter().flat_map(|series| series.values.iter().copied()), self.unit);
        let steps = ((scale.high - scale.low) / scale.step).round() as usize;
        let above = (0..=steps).rev().map(|step| scale.high - step as f64 * scale.step);
        let grid = [scale.low].into_iter().chain(above.filter(|value| *value > scale.low + scale.step / 100.0));
        let drawn = self.series.iter().enumerate().filter(|(_, series)| !series.values.is_empty());
        let shapes = drawn.flat_map(|(index, series)| {
            draw(&scale, index, series)
                .into_iter()
                .map(|(kind, path)| (format!("{kind} {}", series.tone.class()), path))
        });
        let tell = |at: usize, label: &String| {
            let value =
                |series: &Series| Some(format!("\n{}: {}", series.name, self.unit.show(*series.values.get(at)?)));
            self.series.iter().filter_map(value).fold(label.clone(), |told, line| told + &line)
        };
        let legend = self.series.iter().filter(|_| self.series.len() > 1);
        let labels = || self.labels.iter().enumerate();
        Figure {
            title: self.title,
            legend: legend.map(|series| (series.tone.class(), series.name)).collect(),
            grid: grid.map(|value| (scale.y(value), self.unit.show(value))).collect(),
            periods: ticks(self.labels).into_iter().map(|at| (self.x(at, 0.5), self.labels[at].as_str())).collect(),
            mark: mark.map(|(at, words)| (self.x(at, 0.5), words)),
            shapes: shapes.collect(),
            strips: labels().map(|(at, label)| (self.x(at, 0.0), tell(at, label))).collect(),
            strip_width: self.x(1, 0.0),
        }
        .to_string()
    }

    /// How far across the plot a share of a period's strip is, in percent.
    fn x(&self, period: usize, share: f64) -> f64 {
        rounded((period as f64 + share) / self.labels.len().max(1) as f64 * 100.0)
    }
}

impl Scale {
    fn around(values: impl Iterator<Item = f64>, unit: Unit) -> Self {
        let (low, high) = values.fold((0.0, 0.0), |(low, high): (f64, f64), value| (low.min(value), high.max(value)));
        let least = ((high - low) / GRID_STEPS).max(if unit == Unit::Count { 1.0 } else { 0.01 });
        let step = round_above(least);
        // Small values below zero get no whole step, only the room that their label needs.
        let is_shallow = low < 0.0 && -low < step;
        let low =
            if is_shallow { -round_above((-low).max(high / 12.0)).min(step) } else { (low / step).floor() * step };
        Self { low, high: ((high / step).ceil() * step).max(low + step), step }
    }

    fn y(&self, value: f64) -> f64 {
        rounded((self.high - value) / (self.high - self.low) * 100.0)
    }
}

/// The next of 1, 2, 5, 10, 20 and so on.
fn round_above(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|round| *round >= least).unwrap_or(10.0 * power)
}

/// The periods to name, newest first. Months and quarters go by the calendar, so that a long history shows its years.
fn ticks(labels: &[String]) -> Vec<usize> {
    let least = labels.len().div_ceil(MAX_PERIOD_LABELS).max(1);
    let by_calendar = || {
        let (year, part) = labels.first()?.split_once('-')?;
        let per_year = if part.starts_with('Q') { 4 } else { 12 };
        let first = year.parse::<usize>().ok()? * per_year + part.trim_start_matches('Q').parse::<usize>().ok()?;
        let stride = (least..).find(|&stride| per_year.is_multiple_of(stride) || stride.is_multiple_of(per_year))?;
        Some((0..labels.len()).rev().filter(|at| (first + at) % stride == 1 % stride).collect())
    };
    by_calendar().unwrap_or_else(|| (0..labels.len()).rev().step_by(least).collect())
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Bad => "blocker",
            Self::Good => "works",
            Self::Neutral => "mechanical",
        }
    }
}

fn rounded(percent: f64) -> f64 {
    (percent * 1000.0).round() / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn both(values: &[f64]) -> [String; 2] {
        let labels: Vec<String> = (0..values.len()).map(|at| format!("<{at}>")).collect();
        let series = [Series { name: "off", tone: Tone::Bad, values: values.to_vec() }];
        let chart = Chart { title: "Tests", labels: &labels, series: &series, unit: Unit::Count };
        [chart.curves(), chart.bars()]
    }

    #[test]
    fn values_are_drawn_to_a_round_scale() {
        let [curves, bars] = both(&[10.0, 35.0]);
        assert!(curves.contains(r#"d="M25 75L75 12.5L75 12.5""#) && curves.contains(">40</text>"), "{curves}");
        assert!(bars.contains("M7.5 100V75H42.5V100Z"), "{bars}");
    }

    #[test]
    fn nothing_and_zero_can_be_drawn_and_labels_stay_text() {
        for figure in [both(&[]), both(&[0.0]), both(&[-3.0, 0.0])].concat() {
            assert!(!figure.contains("NaN") && !figure.contains("inf") && !figure.contains("<0>"), "{figure}");
        }
    }
}
