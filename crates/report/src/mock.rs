//! The result of `mock --compare`, as text.

use std::io::{self, Write};

use crate::terminal::{inert, paragraph};
use crate::wording::{count, listed};

/// How much of a long line is shown before its first different byte, and in all.
const LEAD: usize = 40;
const WIDTH: usize = 100;

pub struct Comparison {
    pub runs: Vec<Run>,
    /// Of the first run from each other one.
    pub differences: Vec<Difference>,
    /// How many files the first run wrote.
    pub files: usize,
}

#[derive(Clone)]
pub struct Run {
    pub gfx: &'static str,
    pub wave: u32,
    pub exit_code: u8,
    pub launched_kernel: bool,
}

pub struct Difference {
    pub runs: [Run; 2],
    pub place: Place,
}

pub enum Place {
    /// An output that has ended has no line.
    Line {
        /// Or the path of a file.
        stream: String,
        lines: [Option<Line>; 2],
    },
    Missing {
        file: String,
        is_written: [bool; 2],
    },
    ExitCode,
}

pub struct Line {
    pub number: usize,
    /// How many bytes come before it.
    pub offset: usize,
    pub bytes: Vec<u8>,
}

pub fn text(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let Comparison { runs, differences, files } = comparison;
    let all_ran = runs.iter().all(|run| run.launched_kernel);
    if differences.is_empty() {
        let (names, code) = (listed(&runs.iter().map(label).collect::<Vec<_>>()), runs[0].exit_code);
        let files = if *files > 0 { format!(", {}", count(*files, "written file")) } else { String::new() };
        let lead = if all_ran { "No difference" } else { "Nothing was compared, as not every GPU ran a kernel" };
        return writeln!(out, "{lead}: the same output{files} and exit code {code} on {names}.");
    }
    for difference in differences {
        write_difference(difference, out)?;
    }
    let next = if all_ran {
        "`rocready scan` finds code that counts on 32 lanes. If the line holds a time or the GPU's name, leave it out \
         with --ignore-lines."
    } else {
        "not every GPU ran a kernel; build the program with an --offload-arch for each."
    };
    writeln!(out, "{}", paragraph("Next: ", next).trim_end())
}

fn write_difference(Difference { runs, place }: &Difference, out: &mut dyn Write) -> io::Result<()> {
    let [first, other] = runs.each_ref().map(|run| run.gfx);
    let shown = match place {
        Place::ExitCode => {
            writeln!(out, "{first} and {other} give the same output, but differ in their exit code:")?;
            runs.each_ref().map(|run| run.exit_code.to_string())
        }
        Place::Missing { file, is_written } => {
            writeln!(out, "{first} and {other} differ in the files that they write:")?;
            is_written
                .map(|is_written| format!("{} {}", if is_written { "writes" } else { "does not write" }, inert(file)))
        }
        Place::Line { stream, lines: [Some(a), Some(b)] }
            if a.bytes.contains(&0) || str::from_utf8(&a.bytes).is_err() =>
        {
            let common = a.bytes.iter().zip(&b.bytes).take_while(|(a, b)| a == b).count();
            writeln!(out, "{first} and {other} first differ at byte {} of {}:", a.offset + common, inert(stream))?;
            [a, b].map(|line| {
                line.bytes[common..].iter().take(16).map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
            })
        }
        Place::Line { stream, lines } => {
            let stream = inert(stream);
            let number = lines.iter().flatten().next().map_or(1, |line| line.number);
            writeln!(out, "{first} and {other} first differ at line {number} of {stream}:")?;
            excerpts(lines)
        }
    };
    for (run, text) in runs.iter().zip(shown) {
        writeln!(out, "  {:<17} {text}", label(run))?;
    }
    if !matches!(place, Place::ExitCode) && runs[0].exit_code != runs[1].exit_code {
        writeln!(out, "The exit code is {} on {first} and {} on {other}.", runs[0].exit_code, runs[1].exit_code)?;
    }
    writeln!(out)
}

fn label(run: &Run) -> String {
    format!("{} (wave{})", run.gfx, run.wave)
}

fn excerpts(lines: &[Option<Line>; 2]) -> [String; 2] {
    let (common, longest) = match lines {
        [Some(a), Some(b)] => {
            (a.bytes.iter().zip(&b.bytes).take_while(|(a, b)| a == b).count(), a.bytes.len().max(b.bytes.len()))
        }
        _ => (0, 0),
    };
    let start = if longest > WIDTH { common.saturating_sub(LEAD) } else { 0 };
    lines
        .each_ref()
        .map(|line| line.as_ref().map_or_else(|| "(no more output)".to_owned(), |line| excerpt(&line.bytes, start)))
}

fn excerpt(line: &[u8], start: usize) -> String {
    let (text, ending) = line.strip_suffix(b"\n").map_or((line, " (no newline)"), |text| (text, ""));
    let end = text.len().min(start + WIDTH);
    let (before, after) = (if start > 0 { "..." } else { "" }, if end < text.len() { "..." } else { ending });
    format!("{before}{}{after}", inert(&String::from_utf8_lossy(&text[start.min(end)..end])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_shown_where_it_differs_and_stays_text() {
        let line = |middle: &str| {
            Some(Line { number: 1, offset: 0, bytes: format!("{0}{middle}{0}\n", "0 ".repeat(500)).into() })
        };
        let [left, right] = excerpts(&[line("17"), line("\x1b[2J")]);
        assert!(left.starts_with("...0 0") && left.contains("17") && left.len() < 120, "{left}");
        assert!(right.contains("[2J") && !right.contains('\x1b'), "{right}");
    }
}
