//! A table of runs as spreadsheets save it: any encoding and separator, with titles above it and empty rows in it.

use std::collections::BTreeSet;

use rocready_core::{DecodeError, Source};

pub const MAX_RUNS: usize = 100_000;
pub const MAX_COLUMNS: usize = 1_000;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How far down the header may be.
const TITLE_ROWS: usize = 50;

const PASSES: [&str; 13] =
    ["pass", "passed", "passing", "ok", "success", "successful", "succeeded", "good", "green", "true", "✓", "✔", "✅"];
const FAILURES: [&str; 21] = [
    "fail",
    "failed",
    "failing",
    "failure",
    "error",
    "errored",
    "crash",
    "crashed",
    "hang",
    "hung",
    "timeout",
    "timed out",
    "timed_out",
    "bad",
    "red",
    "broken",
    "false",
    "✗",
    "✘",
    "❌",
    "tmpfail",
];
const NO_RESULT: [&str; 15] = [
    "",
    "-",
    "?",
    "n/a",
    "na",
    "#n/a",
    "null",
    "none",
    "skip",
    "skipped",
    "cancelled",
    "canceled",
    "pending",
    "running",
    "neutral",
];

/// Each message continues "cannot read FILE: ".
#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("it is a spreadsheet's own file; save it as CSV")]
    Workbook,
    #[error(transparent)]
    Decode(#[from] DecodeError),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error("it is empty; it needs a header in its first {TITLE_ROWS} rows, and a row for each run")]
    Empty,
    #[error(
        "it has no `result` column, only {0}; add one that says pass or fail, or a `junit` or `log` column, in a \
         header within the first {TITLE_ROWS} rows"
    )]
    NoResultColumn(String),
    #[error("two columns are named {0:?}; rename one")]
    DuplicateColumn(String),
    #[error("line {line}: the result {value:?} is neither a pass nor a failure; write pass, fail or skipped")]
    UnknownResult { line: u64, value: String },
    #[error("line {line} has {cells} cells, and the header has {columns}; quote any value that holds the separator")]
    LongRow { line: u64, cells: usize, columns: usize },
    #[error("it has more than {MAX_RUNS} rows or {MAX_COLUMNS} columns, which is the limit")]
    TooLarge,
    #[error("no row has a result{0}")]
    NoRuns(String),
    #[error("it has no factor; add a column for each thing that differs between runs, or a `snapshot` column")]
    NoFactors,
}

pub struct Sheet {
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub line: u64,
    /// As many as the header has.
    pub cells: Vec<String>,
}

impl Sheet {
    pub fn parse(bytes: Vec<u8>) -> Result<Self, TableError> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            return Err(TableError::Workbook);
        }
        let source = Source::decode(bytes)?;
        let (separator, header) = find_header(source.text())?;
        let mut sheet = Self { header: header.cells, rows: Vec::new() };
        let mut seen = BTreeSet::new();
        if let Some(name) = sheet.header.iter().find(|name| !name.is_empty() && !seen.insert(name.to_lowercase())) {
            return Err(TableError::DuplicateColumn(name.clone()));
        }
        for row in rows(source.text(), separator) {
            let mut row = row?;
            if row.line <= header.line || sheet.is_decoration(&row) {
                continue;
            }
            let columns = sheet.header.len();
            if row.cells.iter().skip(columns).any(|cell| !cell.is_empty()) {
                return Err(TableError::LongRow { line: row.line, cells: row.cells.len(), columns });
            }
            if sheet.rows.len() == MAX_RUNS || columns > MAX_COLUMNS {
                return Err(TableError::TooLarge);
            }
            row.cells.resize(columns, String::new());
            sheet.rows.push(row);
        }
        Ok(sheet)
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|title| title.eq_ignore_ascii_case(name))
    }

    /// An empty row, a rule, a comment, or the header again where two files were joined.
    fn is_decoration(&self, row: &Row) -> bool {
        let is_rule = row.cells.iter().all(|cell| cell.chars().all(|c| "-:=".contains(c)));
        is_rule || row.cells == self.header || row.cells[0].starts_with("# ")
    }
}

/// Whether the first bytes of a file hold the header of a table of runs.
pub fn has_header(head: Vec<u8>) -> bool {
    Source::decode(head).is_ok_and(|head| find_header(head.text()).is_ok_and(|(_, header)| header.cells.len() > 1))
}

/// Whether a run failed; `None` for one that has no result.
pub fn failed(cell: &str, line: u64) -> Result<Option<bool>, TableError> {
    match cell.to_lowercase().as_str() {
        word if PASSES.contains(&word) => Ok(Some(false)),
        word if FAILURES.contains(&word) => Ok(Some(true)),
        word if NO_RESULT.contains(&word) => Ok(None),
        // 0 and 1 are refused too: as exit codes and as truth values, they mean opposite things.
        _ => Err(TableError::UnknownResult { line, value: cell.chars().take(60).collect() }),
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = csv::Result<Row>> {
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().map(move |record| {
        let record = record?;
        // The reader's position is that of the empty lines before a row.
        let (line, byte) = record.position().map_or((0, 0), |position| (position.line(), position.byte() as usize));
        let empty_lines = text.bytes().skip(byte).take_while(|&byte| byte == b'\n').count();
        Ok(Row { line: line + empty_lines as u64, cells: record.iter().map(clean).collect() })
    })
}

/// Spreadsheets write `="5.7"` and `'5.7` to keep text from becoming a number. A quote after a blank is left to us.
fn clean(cell: &str) -> String {
    let cell = cell.trim().trim_start_matches('\u{feff}');
    let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let marked = cell.strip_prefix('\'').filter(|rest| !rest.contains('\''));
    quoted.or(marked).unwrap_or(cell).trim().to_owned()
}

/// The first row that names a column of results, and the separator that shows it.
fn find_header(text: &str) -> Result<(u8, Row), TableError> {
    let top = || {
        let with = |separator| rows(text, separator).take(TITLE_ROWS).flatten().map(move |row| (separator, row));
        SEPARATORS.into_iter().flat_map(with)
    };
    let filled = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count();
    for wanted in [&["result"][..], &["junit", "log"]] {
        let is_header = |row: &Row| row.cells.iter().any(|cell| wanted.contains(&cell.to_lowercase().as_str()));
        // A title may be the one word "Result".
        if let Some(found) = top().filter(|(_, row)| is_header(row)).min_by_key(|(_, row)| (filled(row) < 2, row.line))
        {
            return Ok(found);
        }
    }
    let widest = top().map(|(_, row)| row).filter(|row| filled(row) > 0).min_by_key(|row| usize::MAX - filled(row));
    let names = widest.ok_or(TableError::Empty)?.cells.into_iter().take(12);
    let names: Vec<_> = names.map(|name| format!("{:?}", name.chars().take(30).collect::<String>())).collect();
    Err(TableError::NoResultColumn(names.join(", ")))
}
