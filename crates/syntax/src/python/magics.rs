//! IPython's `!command` and `%magic` lines, taken out so that what is left of a notebook is plain Python.
//! The parser has a mode for them, but it panics on some cells.

use rocready_core::Span;

use super::logical_lines::statement_end;

/// A notebook's code with the same offsets as before.
pub struct PlainPython {
    pub text: String,
    /// Ranges that cover `text`, one Python cell in each, with a line feed between them.
    pub parts: Vec<Span>,
    /// Where each escape was, in order. A `0` stands at its start.
    pub escapes: Vec<Span>,
}

pub fn plain_python(code: &str, cells: &[Span]) -> PlainPython {
    let mut plain = PlainPython { text: String::new(), parts: Vec::new(), escapes: Vec::new() };
    for cell in cells {
        let start = plain.text.len();
        plain.text += &"\n".repeat(cell.start as usize - start);
        plain.add_cell(cell.text(code));
        plain.parts.push(Span::new(start, plain.text.len()));
        plain.text.push('\n');
    }
    plain
}

impl PlainPython {
    fn add_cell(&mut self, mut rest: &str) {
        while !rest.is_empty() {
            let line = rest.split('\n').next().unwrap_or(rest);
            let length = match escape_start(line) {
                Some(start) => {
                    let continued = |(at, _): &(usize, &str)| rest[..*at].ends_with('\\');
                    let end = rest.match_indices('\n').find(|found| !continued(found)).map_or(rest.len(), |(at, _)| at);
                    self.escapes.push(Span::new(start, end).shifted(self.text.len() as u32));
                    self.text += &format!("{}0{}", &rest[..start], " ".repeat(end - start - 1));
                    end
                }
                None => {
                    let end = rest.ceil_char_boundary(statement_end(rest.as_bytes()).max(1));
                    self.text += &rest[..end];
                    end
                }
            };
            rest = &rest[length..];
        }
    }
}

/// Where the escape starts in a line that is one, assigns one, or asks for help.
fn escape_start(line: &str) -> Option<usize> {
    let is_target = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_., ".contains(c));
    let statement = line.trim_start();
    let assigned =
        statement.split_once('=').filter(|(target, _)| is_target(target)).map(|(_, value)| value.trim_start());
    let asks_for_help = statement.trim_end().ends_with('?') && is_target(statement.trim_end().trim_end_matches('?'));
    let escape = assigned
        .filter(|value| value.starts_with(['!', '%']))
        .or_else(|| (asks_for_help || statement.starts_with(['!', '%', '?'])).then_some(statement))?;
    Some(line.len() - escape.len())
}
