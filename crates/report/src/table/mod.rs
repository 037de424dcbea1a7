//! A list that text, Markdown and HTML all show, before it has a format. Its HTML is `templates/table.html`.

pub mod markdown;
pub mod text;

use crate::wording::grouped;

pub enum Cell {
    Text(String),
    /// A path, a place or the name of a test.
    Code(String),
    /// `path:line`, with its address where the repository is hosted.
    Place(String, Option<String>),
    Number(usize),
    /// A figure with its unit.
    Figure(String),
    Commit {
        id: String,
        url: Option<String>,
    },
    /// The project's own words, and the issues that they name. It is the last of its row, and may be cut to fit.
    Quote(String, Vec<String>),
}

pub struct Table {
    /// Names it in a page's links.
    pub id: &'static str,
    pub title: String,
    /// Says what is listed. Backticks mark code.
    pub lead: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn quote(text: impl Into<String>) -> Self {
        Self::Quote(text.into(), Vec::new())
    }

    /// What it says, with any issue that its words leave out.
    pub fn plain(&self) -> String {
        match self {
            Self::Text(text)
            | Self::Code(text)
            | Self::Place(text, _)
            | Self::Figure(text)
            | Self::Commit { id: text, .. } => text.clone(),
            Self::Number(number) => grouped(*number),
            Self::Quote(text, issues) => {
                let unsaid = issues.iter().filter(|issue| !text.contains(*issue));
                unsaid.fold(text.clone(), |said, issue| format!("{said} {issue}")).trim_start().to_owned()
            }
        }
    }
}

impl Table {
    pub fn new(id: &'static str, title: impl Into<String>, lead: impl Into<String>, columns: &[&str]) -> Self {
        let columns = columns.iter().map(|&column| column.to_owned()).collect();
        Self { id, title: title.into(), lead: lead.into(), columns, rows: Vec::new() }
    }

    pub fn with(self, rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self { rows: rows.into_iter().collect(), ..self }
    }

    /// Whether the column holds figures, which stand to the right.
    pub fn is_numeric(&self, column: usize) -> bool {
        matches!(self.rows.first().and_then(|row| row.get(column)), Some(Cell::Number(_) | Cell::Figure(_)))
    }

    /// The first `limit` rows, and how many are left out. "And 1 more" takes the room of that one.
    pub fn first(&self, limit: usize) -> (&[Vec<Cell>], usize) {
        let shown = if self.rows.len() <= limit.saturating_add(1) { self.rows.len() } else { limit };
        (&self.rows[..shown], self.rows.len() - shown)
    }
}
