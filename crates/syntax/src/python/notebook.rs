//! Jupyter notebooks: the code of their cells as one text, and the way back from it to the `.ipynb` file.

use std::borrow::Cow;

use rocready_core::{Flaw, Span};
use serde::Deserialize;
use serde_json::value::RawValue;

/// Commands that IPython runs with no `%` or `!` before them.
const AUTOMAGICS: [&str; 4] = ["pip ", "pip3 ", "conda ", "mamba "];

#[derive(Debug, Default)]
pub struct Notebook {
    code: String,
    /// Offsets in `code` and in the file from which the two run alike, in order.
    anchors: Vec<(u32, u32)>,
    /// Where each cell starts in the file, code or not.
    pub cell_starts: Vec<u32>,
    pub(super) python_cells: Vec<Span>,
    pub(super) shell_cells: Vec<Span>,
    pub(super) kernel_cells: Vec<Span>,
}

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    cells: Option<Vec<Cell<'a>>>,
    /// Where format 3 keeps its cells.
    #[serde(borrow, default)]
    worksheets: Vec<Document<'a>>,
    #[serde(default)]
    metadata: serde_json::Value,
}

#[derive(Deserialize)]
struct Cell<'a> {
    #[serde(borrow)]
    cell_type: &'a RawValue,
    #[serde(borrow, alias = "input")]
    source: Option<&'a RawValue>,
}

impl Notebook {
    pub fn read(file: &str) -> Result<Self, Flaw> {
        let file = &*with_finite_numbers(file);
        let invalid = |cause: String| Flaw::whole_file(format!("not a valid notebook: {cause}"));
        let document: Document = serde_json::from_str(file).map_err(|error| invalid(error.to_string()))?;
        let language = ["/kernelspec/language", "/language_info/name"]
            .iter()
            .find_map(|key| document.metadata.pointer(key)?.as_str());
        if let Some(other) = language.filter(|language| !language.to_ascii_lowercase().contains("python")) {
            return Err(Flaw::whole_file(format!("its cells are in {other}, which is not analysed")));
        }
        let cells = document.cells.or_else(|| {
            document.worksheets.into_iter().filter_map(|sheet| sheet.cells).reduce(|mut all, more| {
                all.extend(more);
                all
            })
        });
        let mut notebook = Self::default();
        for cell in cells.ok_or_else(|| invalid("it has no `cells`".to_owned()))? {
            notebook.cell_starts.push(Span::of_slice(file, cell.source.unwrap_or(cell.cell_type).get()).start);
            if let ("\"code\"", Some(source)) = (cell.cell_type.get(), cell.source) {
                notebook.add_cell(file, source);
            }
        }
        Ok(notebook)
    }

    /// The text of all code cells, with a line feed between them.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// Where a span of [`Notebook::code`] is in the file.
    pub fn in_file(&self, span: Span) -> Span {
        let start = self.file_offset(span.start);
        Span { start, end: (self.file_offset(span.end.saturating_sub(1)) + 1).max(start) }
    }

    fn file_offset(&self, offset: u32) -> u32 {
        let anchor = self.anchors[..self.anchors.partition_point(|anchor| anchor.0 <= offset)].last();
        anchor.map_or(0, |(in_code, in_file)| in_file + offset - in_code)
    }

    fn add_cell(&mut self, file: &str, source: &RawValue) {
        let start = self.code.len();
        let pieces: Vec<&RawValue> = serde_json::from_str(source.get()).unwrap_or_else(|_| vec![source]);
        for piece in pieces {
            if let Some(content) = piece.get().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
                self.add_string(content, Span::of_slice(file, content).start as usize);
            }
        }
        let cell = Span::new(start, self.code.len());
        self.code.push('\n');
        self.classify(cell);
    }

    /// Decodes the content of a JSON string, which starts at `offset` in the file.
    fn add_string(&mut self, content: &str, offset: usize) {
        let mut at = 0;
        while at < content.len() {
            let rest = &content[at..];
            let starts_line = self.code.is_empty() || self.code.ends_with('\n');
            if starts_line
                && AUTOMAGICS
                    .iter()
                    .any(|command| rest.strip_prefix(command).is_some_and(|rest| rest.starts_with("install")))
            {
                self.code.push('!');
            }
            self.anchors.push((self.code.len() as u32, (offset + at) as u32));
            let length = match rest.as_bytes() {
                [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', _, _, b'\\', b'u', ..] => 12,
                [b'\\', b'u', ..] => 6,
                [b'\\', ..] => 2,
                _ => rest.find('\\').unwrap_or(rest.len()),
            };
            match rest.get(..length).unwrap_or(rest) {
                "\\r" if rest[2..].starts_with("\\n") => {}
                "\\r" | "\\n" => self.code.push('\n'),
                escape if escape.starts_with('\\') => {
                    self.code +=
                        &serde_json::from_str::<String>(&format!("\"{escape}\"")).unwrap_or_else(|_| "?".to_owned());
                }
                plain => self.code += plain,
            }
            at += length;
        }
    }

    /// A `%%` line at the top of a cell says what language the rest is in.
    fn classify(&mut self, cell: Span) {
        let text = cell.text(&self.code);
        let is_preamble = |line: &&str| line.trim().is_empty() || line.starts_with('#');
        let first = text.split_inclusive('\n').find(|line| !is_preamble(line)).unwrap_or("");
        let Some(magic) = first.trim_start().strip_prefix("%%") else { return self.python_cells.push(cell) };
        let body = Span { start: Span::of_slice(&self.code, first).end, end: cell.end };
        let words: Vec<&str> = magic.split_whitespace().collect();
        let written =
            |extensions: &[&str]| words.iter().any(|word| extensions.iter().any(|extension| word.ends_with(extension)));
        match words.as_slice() {
            ["time" | "timeit" | "capture" | "prun" | "debug" | "python" | "python3" | "px", ..] => {
                self.python_cells.push(body)
            }
            ["bash" | "sh" | "shell" | "system" | "sx" | "!", ..] | ["script", "bash" | "sh", ..] => {
                self.shell_cells.push(body)
            }
            ["cuda" | "cu", ..] => self.kernel_cells.push(body),
            ["writefile" | "file", ..] if written(&[".py"]) => self.python_cells.push(body),
            ["writefile" | "file", ..] if written(&[".sh"]) => self.shell_cells.push(body),
            ["writefile" | "file", ..] if written(&[".cu", ".cuh"]) => self.kernel_cells.push(body),
            _ => {}
        }
    }
}

/// Python writes `NaN` and `Infinity` into JSON, which has neither. Each becomes a number of the same length.
fn with_finite_numbers(file: &str) -> Cow<'_, str> {
    let (mut finite, mut at, mut in_string) = (Cow::Borrowed(file), 0, false);
    let bytes = file.as_bytes();
    while let Some(rest) = bytes.get(at..) {
        let next = if in_string { memchr::memchr2(b'"', b'\\', rest) } else { memchr::memchr3(b'"', b'N', b'I', rest) };
        let Some(skipped) = next else { break };
        at += skipped;
        match bytes[at] {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            _ => {
                if let Some(word) = ["NaN", "Infinity"].into_iter().find(|word| file[at..].starts_with(word)) {
                    finite.to_mut().replace_range(at..at + word.len(), &"1".repeat(word.len()));
                }
            }
        }
        at += 1;
    }
    finite
}
