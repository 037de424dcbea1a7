//! `rocready explain`: the rules' pages.

use std::io::{self, Write};

use rocready_scan::Rule;
use serde::Serialize;

use crate::terminal::{BOLD, DIM};

pub fn list(rules: &[&Rule], out: &mut dyn Write) -> io::Result<()> {
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    for rule in rules {
        writeln!(out, "{BOLD}{:width$}{BOLD:#}  {}", rule.id, rule.title())?;
    }
    writeln!(out, "\nRun `rocready explain RULE` for what breaks, why, and an example before and after.")
}

pub fn page(rule: &Rule, out: &mut dyn Write) -> io::Result<()> {
    let mut in_code = false;
    for line in rule.page.lines() {
        if let Some(fence) = line.strip_prefix("```") {
            in_code = !in_code;
            let options: Vec<&str> = fence.split(' ').filter_map(|word| Some(word.split_once('=')?.1)).collect();
            if !options.is_empty() {
                writeln!(out, "  {DIM}{}{DIM:#}", options.join(", "))?;
            }
        } else if in_code {
            writeln!(out, "{}", format!("    {line}").trim_end())?;
        } else if line.starts_with('#') {
            writeln!(out, "{BOLD}{}{BOLD:#}", line.trim_start_matches(['#', ' ']))?;
        } else {
            writeln!(out, "{line}")?;
        }
    }
    Ok(())
}

pub fn json(rules: &[&Rule], out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Report {
        schema: &'static str,
        rules: Vec<Page>,
    }
    #[derive(Serialize)]
    struct Page {
        id: &'static str,
        title: &'static str,
        markdown: &'static str,
    }
    let rules = rules.iter().map(|rule| Page { id: rule.id, title: rule.title(), markdown: rule.page }).collect();
    crate::write_json(&Report { schema: "rocready.explain/1", rules }, out)
}
