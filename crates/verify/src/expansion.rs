//! Puts the words of response files, and those that nvcc hands to the host compiler, in place of their options.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use rocready_core::{MAX_FILE_BYTES, grouped, read_text};

/// How deep response files may name each other, and how many words a command may come to.
const MAX_DEPTH: usize = 4;
const MAX_WORDS: usize = 100_000;

#[derive(Default)]
pub struct Expansion {
    pub words: Vec<String>,
    /// The first reason why words are missing.
    pub gap: Option<String>,
}

impl Expansion {
    pub fn of(words: &[String], folder: &Path) -> Self {
        let mut expansion = Self::default();
        expansion.add(words, folder, 0);
        expansion
    }

    fn add(&mut self, words: &[String], folder: &Path, depth: usize) {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if self.words.len() >= MAX_WORDS {
                self.gap.get_or_insert_with(|| format!("it is past the limit of {} words", grouped(MAX_WORDS)));
                return;
            }
            let (name, joined) =
                word.split_once('=').map_or((word.as_str(), None), |(name, value)| (name, Some(value)));
            let mut value = || joined.or_else(|| words.next().map(String::as_str)).unwrap_or_default();
            let read = |file: &str| {
                response_file(&folder.join(file)).with_context(|| format!("cannot read the response file {file}"))
            };
            let inner = match name {
                _ if !is_expanded(word, name) => {
                    self.words.push(word.clone());
                    continue;
                }
                _ if depth >= MAX_DEPTH => Err(anyhow!("response files nest past the limit of {MAX_DEPTH} deep")),
                "--options-file" | "-optf" => read(value()),
                "-Xcompiler" | "--compiler-options" => split(&value().replace(',', " ")),
                _ => read(&word[1..]),
            };
            // Even an option that gave nothing counts, so that files that name each other soon reach the limit.
            self.words.push(String::new());
            match inner {
                Ok(inner) => self.add(&inner, folder, depth + 1),
                Err(error) => self.gap = self.gap.take().or_else(|| Some(format!("{error:#}"))),
            }
        }
    }
}

fn is_expanded(word: &str, name: &str) -> bool {
    word.starts_with('@') || matches!(name, "--options-file" | "-optf" | "-Xcompiler" | "--compiler-options")
}

fn response_file(file: &Path) -> Result<Vec<String>> {
    ensure!(file.is_file(), "there is no such file");
    split(&read_text(File::open(file)?, MAX_FILE_BYTES)?)
}

fn split(text: &str) -> Result<Vec<String>> {
    shlex::split(text).context("a quote is not closed")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn reads_any_encoding_and_says_what_it_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let wide: Vec<u8> = "\u{feff}-DA\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        fs::write(folder.path().join("wide.rsp"), wide).unwrap();
        fs::write(folder.path().join("marked.rsp"), "\u{feff}-DA\r\n-I\"b c\"\r\n").unwrap();
        fs::write(folder.path().join("loop.rsp"), "@loop.rsp").unwrap();
        let of = |word: &str| Expansion::of(&[word.to_owned()], folder.path());
        assert_eq!(of("@wide.rsp").words, ["", "-DA"]);
        assert_eq!(of("@wide.rsp").gap, None);
        assert_eq!(of("@marked.rsp").words, ["", "-DA", "-Ib c"]);
        assert!(of("@loop.rsp").gap.unwrap().contains("limit of 4 deep"));
        assert!(of("@none.rsp").gap.unwrap().contains("none.rsp"));
    }
}
