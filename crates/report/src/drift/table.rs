//! What text, Markdown and HTML all show, before it has a format.

use rocready_drift::Status;

use super::Side;
use crate::html::forge::Hosted;
use crate::wording::grouped;

const SHORT_ID: usize = 10;

pub enum Cell {
    Text(String),
    /// A path or the name of a test.
    Code(String),
    Number(usize),
    /// A figure with its unit.
    Figure(String),
    Commit {
        id: String,
        url: Option<String>,
    },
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

    pub fn commit(id: &str, side: &Side) -> Self {
        let url = side.url.as_deref().and_then(|url| Hosted::at(url, id)).map(|hosted| hosted.commit_url());
        Self::Commit { id: short(id), url }
    }

    pub fn plain(&self) -> String {
        match self {
            Self::Text(text) | Self::Code(text) | Self::Figure(text) | Self::Commit { id: text, .. } => text.clone(),
            Self::Number(number) => grouped(*number),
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
        self.rows.first().is_some_and(|row| matches!(row[column], Cell::Number(_) | Cell::Figure(_)))
    }

    /// The first `limit` rows, and how many are left out. "And 1 more" takes the room of that one.
    pub fn first(&self, limit: usize) -> (&[Vec<Cell>], usize) {
        let shown = if self.rows.len() <= limit.saturating_add(1) { self.rows.len() } else { limit };
        (&self.rows[..shown], self.rows.len() - shown)
    }
}

pub fn short(id: &str) -> String {
    id.chars().take(SHORT_ID).collect()
}

pub fn label(status: Status) -> &'static str {
    if status == Status::PartlyUpstreamed { "partly upstreamed" } else { status.name() }
}
