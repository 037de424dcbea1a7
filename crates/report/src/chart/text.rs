use super::Unit;
use crate::terminal::{DIM, inert};

const ROWS: usize = 5;
const MAX_COLUMNS: usize = 80;
const MAX_COLUMN_WIDTH: usize = 4;
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Lines that draw one series, with the first and last of `labels` below. Of many periods, every few are drawn.
pub fn columns(labels: &[String], values: &[f64], unit: Unit) -> String {
    let mut shown: Vec<f64> = values.iter().copied().rev().step_by(values.len().div_ceil(MAX_COLUMNS).max(1)).collect();
    shown.reverse();
    let width = (MAX_COLUMNS / shown.len().max(1)).clamp(1, MAX_COLUMN_WIDTH);
    let most = shown.iter().copied().fold(0.0, f64::max);
    let eighths = |value: f64| if value > 0.0 { (value / most * (ROWS * 8) as f64).ceil() as usize } else { 0 };
    let (top, bottom) = (unit.show(most), unit.show(0.0));
    let margin = top.len();
    let mut text = String::new();
    for row in (0..if most > 0.0 { ROWS } else { 1 }).rev() {
        let mark = if row == 0 {
            &bottom
        } else if row == ROWS - 1 {
            &top
        } else {
            ""
        };
        let block = |value: &f64| BLOCKS[eighths(*value).saturating_sub(row * 8).min(8)];
        let blocks: String = shown.iter().flat_map(|value| std::iter::repeat_n(block(value), width)).collect();
        text += &format!("  {DIM}{mark:>margin$} │{DIM:#}{}\n", blocks.trim_end());
    }
    let first = labels.first().map(|label| inert(label)).unwrap_or_default();
    let last = labels.last().filter(|_| labels.len() > 1).map(|label| inert(label)).unwrap_or_default();
    let rest = (shown.len() * width).saturating_sub(first.chars().count() + 1);
    let axis = format!("{first} {last:>rest$}");
    text + &format!("  {:margin$}  {DIM}{}{DIM:#}\n", "", axis.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_rise_with_their_values() {
        let labels = ["May", "June", "July"].map(String::from);
        let text = columns(&labels, &[0.0, 40.0, 12.0], Unit::Count);
        let text = text.replace(&DIM.to_string(), "").replace(&format!("{DIM:#}"), "");
        let lines: Vec<&str> = text.lines().collect();
        assert_eq!(lines[0], "  40 │    ████");
        assert_eq!(lines[3..], ["     │    ████▄▄▄▄", "   0 │    ████████", "      May     July"]);
    }
}
