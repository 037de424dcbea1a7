//! Paths inside a scanned tree: relative to its root, with `/`, and never touching the disk.

use crate::split_at_last;

/// The folder that holds `path`; empty at the root.
pub fn parent(path: &str) -> &str {
    split_at_last(path, b'/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    split_at_last(path, b'/').map_or(path, |(_, name)| name)
}

/// The file's name up to its last dot, and what follows that dot.
pub fn stem_and_extension(path: &str) -> (&str, &str) {
    let name = file_name(path);
    split_at_last(name, b'.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
}

/// `relative` as seen from `folder`, or `None` where that is outside the tree. Takes `\` for `/`.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with(['/', '\\']) {
        return None;
    }
    let mut joined = String::with_capacity(folder.len() + 1 + relative.len());
    for part in folder.split(['/']).chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(parent(&joined).len()),
            _ if joined.is_empty() => joined += part,
            _ => joined.extend(["/", part]),
        }
    }
    Some(joined)
}

/// The way from `folder` to `path`, with `..` for each step up.
pub fn relative(folder: &str, path: &str) -> String {
    let mut up = String::new();
    let mut common = folder;
    while !is_under(path, common) {
        up += "../";
        common = parent(common);
    }
    up + path[common.len()..].trim_start_matches('/')
}

/// The folders above `path`, nearest first and the root last.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// Whether `path` is somewhere below `folder`.
pub fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// Whether a path can be written into a generated file as it is: nothing in it ends a line, a string or a comment.
pub fn is_plain(path: &str) -> bool {
    path.chars().all(|c| c.is_alphanumeric() || "/._-+@, ()".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_without_leaving_the_tree() {
        assert_eq!(join("a/b", "../c/./d.txt").as_deref(), Some("a/c/d.txt"));
        assert_eq!(join("", r"deps\gpu.txt").as_deref(), Some("deps/gpu.txt"));
        assert_eq!(join("a", "../../x"), None);
        assert_eq!(join("a", "/etc/x"), None);
    }

    #[test]
    fn a_relative_path_leads_back_to_the_file() {
        for (folder, file, way) in
            [("a/b", "a/c/d.py", "../c/d.py"), ("a", "a/x.py", "x.py"), ("ab", "a/x", "../a/x"), ("", "x", "x")]
        {
            assert_eq!(relative(folder, file), way);
            assert_eq!(join(folder, way).as_deref(), Some(file));
        }
    }

    #[test]
    fn ancestors_end_at_the_root() {
        assert_eq!(ancestors("a/b/c.py").collect::<Vec<_>>(), ["a/b", "a", ""]);
        assert_eq!(ancestors("c.py").collect::<Vec<_>>(), [""]);
    }

    #[test]
    fn a_leading_dot_starts_no_extension() {
        assert_eq!(stem_and_extension("x/.bashrc"), (".bashrc", ""));
        assert_eq!(stem_and_extension("x/k.cu.in"), ("k.cu", "in"));
    }
}
