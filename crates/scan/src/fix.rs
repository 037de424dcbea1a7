//! The repair of one finding, and how it is shown.

use std::fmt::Write;

use rocready_core::{Edit, EditSet, Lines, Span};

/// How much of a repair a finding shows.
const MAX_PREVIEW_LINES: usize = 40;
const MAX_PREVIEW_LINE_BYTES: usize = 300;

/// How `fix` writes a port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// One source for both vendors, in CUDA's spelling.
    #[default]
    Portable,
    /// Renamed outright, for ROCm alone.
    Hip,
}

/// Edits to the finding's own file, made all together or not at all. Edits that several repairs share are made once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fix {
    pub edits: Vec<Edit>,
    /// The path of a ROCm variant of the file, where the edits go into that copy and the original stays as it is.
    pub variant: Option<String>,
    /// Lines that the repair adds to a generated file, to show beside its edits.
    pub generated: Option<(String, String)>,
}

impl From<Vec<Edit>> for Fix {
    fn from(edits: Vec<Edit>) -> Self {
        Self { edits, ..Self::default() }
    }
}

impl Fix {
    /// The repair as unified hunks with no context, cut short if long.
    pub(crate) fn preview(&self, text: &str, lines: &Lines) -> Box<str> {
        let mut preview = String::with_capacity(1024);
        preview.extend(self.variant.iter().flat_map(|path| ["+++ ", path, "\n"]));
        let mut edits = self.edits.clone();
        edits.sort_by_key(|edit| edit.span);
        for near in edits.chunk_by(|a, b| lines.end_line(a.span) >= lines.line_of(b.span.start)).take(MAX_PREVIEW_LINES)
        {
            write_hunk(near, text, lines, &mut preview);
        }
        if let Some((path, added)) = &self.generated {
            let _ = writeln!(preview, "+++ {path}");
            write_lines('+', added.lines(), &mut preview);
        }
        let last_shown = memchr::memchr_iter(b'\n', preview.as_bytes()).nth(MAX_PREVIEW_LINES - 1);
        if let Some(end) = last_shown.map(|line_feed| line_feed + 1).filter(|&end| end < preview.len()) {
            preview.replace_range(end.., "...\n");
        }
        preview.as_str().into()
    }
}

fn write_hunk(edits: &[Edit], text: &str, lines: &Lines, out: &mut String) {
    let touched = edits.iter().fold(edits[0].span, |all, edit| all.to(edit.span));
    let first = lines.line_of(touched.start);
    let margin = MAX_PREVIEW_LINE_BYTES as u32;
    let start = text.ceil_char_boundary(lines.span(first).start.max(touched.start.saturating_sub(margin / 2)) as usize);
    let end =
        text.floor_char_boundary((lines.span(lines.line_of(touched.end)).end + 1).min(touched.end + margin) as usize);
    let old = Span::new(start, end).text(text);
    let moved = |edit: &Edit| {
        Edit::replace(
            Span { start: edit.span.start - start as u32, end: edit.span.end - start as u32 },
            edit.text.as_str(),
        )
    };
    let Some(new) = EditSet::from(edits.iter().map(moved).collect::<Vec<_>>().as_slice()).apply(old) else { return };

    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let same_end =
        old[same_start..].iter().rev().zip(new[same_start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let _ = writeln!(out, "@@ line {} @@", first as usize + same_start);
    write_lines('-', old[same_start..old.len() - same_end].iter().copied(), out);
    write_lines('+', new[same_start..new.len() - same_end].iter().copied(), out);
}

fn write_lines<'a>(mark: char, lines: impl Iterator<Item = &'a str>, out: &mut String) {
    for line in lines.take(MAX_PREVIEW_LINES) {
        out.push(mark);
        out.push_str(&line[..line.floor_char_boundary(MAX_PREVIEW_LINE_BYTES)]);
        out.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preview_shows_the_lines_that_change() {
        let text = "one\ntwo\nthree\n";
        let fix = Fix::from(vec![Edit::replace(Span::new(8, 10), "TH"), Edit::insert(0, "zero\n")]);
        assert_eq!(&*fix.preview(text, &Lines::new(text)), "@@ line 1 @@\n+zero\n@@ line 3 @@\n-three\n+THree\n");
    }
}
