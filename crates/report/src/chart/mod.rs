//! Figures over time: curves and bars as SVG for a page, and columns of blocks for a terminal.

mod svg;
mod text;

pub use text::columns;

use crate::wording::grouped;

/// One or more series over the same periods.
#[derive(Clone, Copy)]
pub struct Chart<'a> {
    /// Says what is drawn, above it.
    pub title: &'a str,
    /// The name of each period, oldest first.
    pub labels: &'a [String],
    pub series: &'a [Series<'a>],
    pub unit: Unit,
}

pub struct Series<'a> {
    pub name: &'a str,
    pub tone: Tone,
    /// One for each period. A bar below zero hangs down, and is named by its size.
    pub values: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Bad,
    Good,
    Neutral,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Count,
    Percent,
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            Self::Count => grouped(value.abs().round() as usize),
            Self::Percent => format!("{}%", (value.abs() * 100.0).round() / 100.0),
        }
    }
}
