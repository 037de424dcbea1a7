//! Changes to files, as a patch that `git apply` takes.

use std::io::{self, Write};

use crate::diff::replacements;

const CONTEXT_LINES: usize = 3;

/// A changed or new file, by its path in the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    /// `None` for a new file.
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
}

impl Change {
    /// Works on bytes, and splits only at `\n` as git does, so any encoding and line end comes through.
    /// `name` is the path as the file system spells it, which need not be UTF-8.
    pub fn write_patch(&self, name: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let (old_name, new_name) = (quoted("a/", name), quoted("b/", name));
        writeln!(out, "diff --git {old_name} {new_name}")?;
        // A tab tells git where a name with blanks ends.
        let end = if name.contains(&b' ') { "\t" } else { "" };
        match self.before {
            Some(_) => writeln!(out, "--- {old_name}{end}")?,
            None => writeln!(out, "new file mode 100644\n--- /dev/null")?,
        }
        writeln!(out, "+++ {new_name}{end}")?;

        let [old, new] = [self.before.as_deref().unwrap_or(&[]), &self.after]
            .map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
        for hunk in replacements(&old, &new).chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT_LINES) {
            let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
            let (before, after) = (first.old.start.min(CONTEXT_LINES), (old.len() - last.old.end).min(CONTEXT_LINES));
            let header = |start: usize, end: usize| {
                let lines = before + end - start + after;
                format!("{},{lines}", start - before + usize::from(lines > 0))
            };
            writeln!(
                out,
                "@@ -{} +{} @@",
                header(first.old.start, last.old.end),
                header(first.new.start, last.new.end)
            )?;
            let mut done = first.old.start - before;
            for replacement in hunk {
                write_lines(b' ', &old[done..replacement.old.start], out)?;
                write_lines(b'-', &old[replacement.old.clone()], out)?;
                write_lines(b'+', &new[replacement.new.clone()], out)?;
                done = replacement.old.end;
            }
            write_lines(b' ', &old[done..done + after], out)?;
        }
        Ok(())
    }
}

fn write_lines(mark: u8, lines: &[&[u8]], out: &mut dyn Write) -> io::Result<()> {
    for line in lines {
        out.write_all(&[mark])?;
        out.write_all(line)?;
        if !line.ends_with(b"\n") {
            out.write_all(b"\n\\ No newline at end of file\n")?;
        }
    }
    Ok(())
}

/// A name as git writes it: in quotes and with octal escapes, if it has any but plain ASCII characters.
fn quoted(side: &str, name: &[u8]) -> String {
    let is_plain = |byte: &u8| (b' '..=b'~').contains(byte) && !b"\"\\".contains(byte);
    let spell = |byte: &u8| if is_plain(byte) { char::from(*byte).to_string() } else { format!("\\{byte:03o}") };
    let spelled: String = name.iter().map(spell).collect();
    if name.iter().all(is_plain) { format!("{side}{spelled}") } else { format!("\"{side}{spelled}\"") }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn content() -> impl Strategy<Value = Vec<u8>> {
        let pieces: Vec<&[u8]> =
            vec![b"a\n", b"b\n", b"c\r\n", b"\n", b"\r", b"\xE9", b"d\0\n\0", b"--- x\n", b"\\ ", b" "];
        prop::collection::vec(prop::sample::select(pieces), 1..30).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn git_applies_every_patch(name in "k[ é\"a\t]{0,3}\\.cu", before in prop::option::weighted(0.9, content()), after in content()) {
            prop_assume!(before.as_ref() != Some(&after));
            let folder = tempfile::tempdir().unwrap();
            let file = folder.path().join(&name);
            before.iter().for_each(|bytes| fs::write(&file, bytes).unwrap());
            let mut patch = Vec::new();
            Change { path: name.clone(), before, after: after.clone() }.write_patch(name.as_bytes(), &mut patch).unwrap();
            fs::write(folder.path().join("patch"), patch).unwrap();

            let git = Command::new("git").args(["apply", "--whitespace=nowarn", "patch"]).current_dir(&folder).output().unwrap();
            prop_assert!(git.status.success(), "{}", String::from_utf8_lossy(&git.stderr));
            prop_assert_eq!(fs::read(file).unwrap(), after);
        }
    }
}
