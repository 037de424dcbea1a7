//! Where a file's tests, functions and classes stand, found line by line and with no parser.

use memchr::{memchr, memmem};
use rocready_core::Span;

use crate::search::{WINDOW_BYTES, first_of, marks_in_window, one_of};

const MAX_CLASS_NESTING: usize = 32;
/// The body of a function that is indented further is read line by line.
const MAX_SKIPPED_INDENT: usize = 8;
const GTEST_MACROS: [&str; 5] = ["TEST", "TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P"];

/// The classes, and the functions that are inside no other, in the order of the file.
#[derive(Debug, Default)]
pub struct Outline {
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub is_class: bool,
    pub name: Span,
    /// Whole lines, from the first decorator on.
    pub span: Span,
    pub indent: u32,
    /// The index of the class that holds it.
    pub class: Option<u32>,
}

impl Outline {
    pub fn of_python(text: &str) -> Self {
        let bytes = text.as_bytes();
        let mut reader = Reader::default();
        let mut quotes = ["\"\"\"", "'''"].map(|quote| {
            let finder = memmem::Finder::new(quote);
            let first = finder.find(bytes);
            (finder, first.unwrap_or(usize::MAX))
        });
        let (mut start, mut continues, mut searched) = (0, false, 0);
        while start < bytes.len() {
            if let Some(indent) =
                reader.function_indent.filter(|&indent| indent <= MAX_SKIPPED_INDENT && searched < start)
            {
                searched =
                    end_of_deeper_lines(&bytes[..quotes[0].1.min(quotes[1].1).min(bytes.len())], start - 1, indent);
                // The last of those lines is still read, since the next may continue it.
                let passed = bytes.get(start..searched).unwrap_or(&[]).trim_ascii_end();
                start += memchr::memrchr(b'\n', passed).map_or(0, |line_feed| line_feed + 1);
            }
            let mut end = first_of(bytes, start, b"\n");
            if quotes.iter().any(|(_, next)| *next < end) {
                end = end_of_strings(bytes, start);
                for (finder, next) in quotes.iter_mut().filter(|(_, next)| *next < end) {
                    *next = finder.find(&bytes[end..]).map_or(usize::MAX, |found| end + found);
                }
            }
            let line = &bytes[start..end];
            let most = reader.function_indent.map_or(usize::MAX, |indent| indent + 1);
            let indent = line.iter().take(most).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            if indent < most && line.get(indent).is_some_and(|first| !b"#)]}".contains(first)) {
                // A formatter moves a long value to the next line.
                let wraps = line.ends_with(b"= (") && end < bytes.len();
                let line = if wraps { &bytes[start..first_of(bytes, end + 1, b"\n")] } else { line };
                reader.line(line, start, indent, continues);
            }
            if indent < line.len() {
                continues = b",([{\\".contains(&line[line.len() - 1]) && line[indent] != b'#';
            }
            start = end + 1;
        }
        reader.close(0, bytes.len());
        reader.outline
    }

    /// Each GoogleTest test, as a function in a class that is its suite. One ends where the next begins, or at a `}`
    /// that is as far indented as it is.
    pub fn of_gtest(text: &str) -> Self {
        let mut blocks: Vec<Block> = Vec::new();
        for found in memmem::find_iter(text.as_bytes(), "TEST") {
            let start = text[..found].strip_suffix("TYPED_").map_or(found, str::len);
            let before = text[..start].trim_end_matches([' ', '\t']);
            let Some([suite, name]) =
                gtest_names(&text[start..]).filter(|_| before.is_empty() || before.ends_with('\n'))
            else {
                continue;
            };
            let span = Span::new(before.len(), text.len());
            blocks.iter_mut().rev().take(2).for_each(|earlier| earlier.span.end = span.start);
            let block = |name: &str, class: Option<u32>| Block {
                is_class: class.is_none(),
                name: Span::of_slice(text, name),
                span,
                indent: (start - before.len()) as u32,
                class,
            };
            blocks.extend([block(suite, None), block(name, Some(blocks.len() as u32))]);
        }
        for block in &mut blocks {
            let closer = format!("\n{}}}", &block.span.text(text)[..block.indent as usize]);
            let first_line = block.span.text(text).lines().next().unwrap_or("");
            if first_line.ends_with('}') {
                block.span.end = block.span.start + first_line.len() as u32;
            } else if let Some(found) = block.span.text(text).find(&closer) {
                block.span.end = block.span.start + (found + closer.len()) as u32;
            }
        }
        Self { blocks }
    }

    /// `Class::name`.
    pub fn qualified(&self, block: &Block, text: &str) -> String {
        let outward = std::iter::successors(Some(block), |inner| Some(&self.blocks[inner.class? as usize]));
        let mut names: Vec<&str> = outward.map(|block| block.name.text(text)).collect();
        names.reverse();
        names.join("::")
    }
}

/// The first line feed from `at` on that leads to a line which is not empty and has at most `indent` blanks, or else an offset
/// near the end.
fn end_of_deeper_lines(bytes: &[u8], mut at: usize, indent: usize) -> usize {
    /// The rest of a window shows the indents of these bytes' lines.
    const STRIDE: usize = WINDOW_BYTES - (MAX_SKIPPED_INDENT + 1);
    while let Some(window) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let [feeds, blanks] = [b"\n", b" "].map(|byte| marks_in_window(window, |chunk| one_of(chunk, byte)));
        let deeper = (1..indent + 2).fold(u64::MAX, |all, column| all & blanks >> column);
        let first = (feeds & !(deeper | feeds >> 1)).trailing_zeros() as usize;
        at += first.min(STRIDE);
        if first < STRIDE {
            break;
        }
    }
    at
}

/// Whether a line of a class makes a test of another method, as `test_gpu = partialmethod(Base._test_sum)` does.
fn binds_a_test(line: &[u8]) -> bool {
    let line = str::from_utf8(line).ok().filter(|line| line.starts_with("test"));
    let Some((name, value)) = line.and_then(|line| line.split_once('=')) else { return false };
    let value = value.trim().trim_start_matches('(').trim_start();
    let path = &value[..value.bytes().take_while(|&byte| is_name_byte(byte) || byte == b'.').count()];
    let last = path.rsplit('.').next().unwrap_or(path);
    let is_method = last.starts_with("_test") || last.starts_with("test") && path.starts_with(char::is_uppercase);
    name.trim_end().bytes().all(is_name_byte) && (last == "partialmethod" || path == value && is_method)
}

fn gtest_names(text: &str) -> Option<[&str; 2]> {
    const MAX_HEAD_BYTES: usize = 512;
    let (name, rest) = text[..text.floor_char_boundary(MAX_HEAD_BYTES)].split_once('(')?;
    let (suite, test) = rest.split_once(')')?.0.split_once(',')?;
    let is_name = |name: &str| !name.is_empty() && name.bytes().all(is_name_byte);
    let names = [suite.trim(), test.trim()];
    (GTEST_MACROS.contains(&name.trim_end()) && names.into_iter().all(is_name)).then_some(names)
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    /// Indices of blocks, outermost first.
    open: Vec<usize>,
    /// That of the function being read, whose deeper lines say nothing.
    function_indent: Option<usize>,
    /// Where the decorators of the next block start, and their indent.
    decorators: Option<(usize, usize)>,
}

impl Reader {
    /// `continues` is for a line that may go on with the statement before it, however it is indented.
    fn line(&mut self, line: &[u8], start: usize, indent: usize, continues: bool) {
        let code = &line[indent..];
        let keyword = ["def ", "async def ", "class "].into_iter().find(|word| code.starts_with(word.as_bytes()));
        if keyword.is_none() && (continues && code[0] != b'@' || self.decorators.is_some()) {
            return;
        }
        let first = self.decorators.take().filter(|(_, at)| *at == indent).map_or(start, |(first, _)| first);
        self.close(indent, first);
        let is_bound_test = || !self.open.is_empty() && binds_a_test(code);
        let Some(keyword) = keyword.or_else(|| is_bound_test().then_some("")) else {
            // A line of a matrix product has a blank after its `@`.
            self.decorators = (code[0] == b'@' && code.get(1) != Some(&b' ')).then_some((start, indent));
            return;
        };
        let name = &code[keyword.len()..].trim_ascii_start();
        let name_start = start + line.len() - name.len();
        let is_class = keyword == "class " && self.open.len() < MAX_CLASS_NESTING;
        self.outline.blocks.push(Block {
            is_class,
            name: Span::new(name_start, name_start + name.iter().take_while(|&&byte| is_name_byte(byte)).count()),
            span: Span::new(first, first),
            indent: indent as u32,
            class: self.open.last().map(|&class| class as u32),
        });
        self.open.push(self.outline.blocks.len() - 1);
        self.function_indent = (!is_class).then_some(indent);
    }

    fn close(&mut self, indent: usize, end: usize) {
        while let Some(index) = self.open.pop_if(|index| self.outline.blocks[*index].indent as usize >= indent) {
            self.outline.blocks[index].span.end = end as u32;
            self.function_indent = None;
        }
    }
}

/// The end of the line that starts here, or of a later one if a string in triple quotes runs on.
fn end_of_strings(bytes: &[u8], mut at: usize) -> usize {
    let line_end = |from: usize| memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |found| from + found);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\n' | b'#' => return line_end(at),
            b'"' | b'\'' => {
                let is_triple = bytes[at..].starts_with(&[byte; 3]);
                let quote = &[byte; 3][..if is_triple { 3 } else { 1 }];
                let ender = if is_triple { byte } else { b'\n' };
                at += quote.len();
                loop {
                    let found = bytes.get(at..).and_then(|rest| memchr::memchr3(byte, b'\\', ender, rest));
                    let Some(found) = found else { return bytes.len() };
                    at += found;
                    match bytes[at] {
                        b'\n' => return at,
                        b'\\' => at += 2,
                        _ if bytes[at..].starts_with(quote) => break at += quote.len(),
                        _ => at += 1,
                    }
                }
            }
            _ => at += 1,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn functions(outline: &Outline, text: &str) -> Vec<(String, usize)> {
        let functions = outline.blocks.iter().filter(|block| !block.is_class);
        functions.map(|block| (outline.qualified(block, text), block.span.text(text).lines().count())).collect()
    }

    #[test]
    fn strings_and_continued_lines_hide_nothing_and_add_nothing() {
        let text = r#"
class A:
    @mark(
        1,
    )
    async def test_a(self):
        code = """
def test_in_a_string(): '''
"""
        quote = '"""'  # '''
        data = [
1, 2]
        def test_inner(): pass
    class B:
        def test_b(self): pass
if X:
    def test_c(): pass
"#;
        let expected = [("A::test_a", 11), ("A::B::test_b", 1), ("test_c", 1)];
        assert_eq!(functions(&Outline::of_python(text), text), expected.map(|(name, lines)| (name.into(), lines)));
    }

    #[test]
    fn a_gtest_test_is_in_its_suite() {
        let text = "TYPED_TEST(Sum, Adds) {\n  MY_TEST(a, b);\n}\nint x;\n// TEST(No, No)\nTEST_F(Sum,\n  Wraps) {}";
        assert_eq!(functions(&Outline::of_gtest(text), text), [("Sum::Adds".into(), 3), ("Sum::Wraps".into(), 2)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn long_bodies_change_no_outline(lines in prop::collection::vec((0..6usize, r#"def a\(|class b:|@c|x = 1|y,|"""|# z|"#, 0..90usize), 0..30)) {
            let outline = |is_long: bool| {
                let line = |(indent, code, length): &(usize, String, usize)| {
                    let filler = if is_long && code == "x = 1" { *length } else { 0 };
                    format!("{}{code}{}\n", " ".repeat(*indent), "0".repeat(filler))
                };
                let text: String = lines.iter().map(line).collect();
                functions(&Outline::of_python(&text), &text)
            };
            prop_assert_eq!(outline(true), outline(false));
        }

        #[test]
        fn blocks_nest_and_hold_their_names(text in r#"(def é|class b|@c|TEST\(a,b\)|"""|[ \n\n'"\\#,(}]){0,40}"#) {
            for outline in [Outline::of_python(&text), Outline::of_gtest(&text)] {
                for block in &outline.blocks {
                    prop_assert!(block.span.contains(block.name) && text.get(block.span.range()).is_some());
                    prop_assert!(block.class.is_none_or(|class| outline.blocks[class as usize].span.contains(block.span)));
                }
            }
        }
    }
}
