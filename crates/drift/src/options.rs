use rocready_core::path::is_under;
use rocready_history::timeline::Date;
use rocready_scan::Target;

/// A folder of the fork, and where upstream keeps the same files. Either is empty for the top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub fork: String,
    pub upstream: String,
}

pub struct Options<'a> {
    /// Whether a path of the fork counts; with none, all do.
    pub filter: Option<&'a (dyn Fn(&str) -> bool + Sync)>,
    pub mappings: Vec<Mapping>,
    /// How many levels of folders are told apart.
    pub depth: usize,
    pub history: bool,
    /// The day that ages count to, in place of that of the newest commit.
    pub as_of: Option<Date>,
    /// The GPUs for which a test may be off.
    pub targets: Vec<Target>,
}

impl Options<'_> {
    pub(crate) fn is_filtered(&self) -> bool {
        self.filter.is_some()
    }

    pub(crate) fn includes(&self, path: &str) -> bool {
        self.filter.is_none_or(|filter| filter(path))
    }

    pub(crate) fn includes_upstream(&self, path: &str) -> bool {
        self.includes(path) || self.fork_path(path).is_some_and(|path| self.includes(&path))
    }

    pub(crate) fn upstream_path(&self, path: &str) -> Option<String> {
        moved(path, self.mappings.iter().map(|mapping| (&*mapping.fork, &*mapping.upstream)))
    }

    pub(crate) fn fork_path(&self, path: &str) -> Option<String> {
        moved(path, self.mappings.iter().map(|mapping| (&*mapping.upstream, &*mapping.fork)))
    }
}

/// `path` under the move of the deepest folder that holds it.
fn moved<'a>(path: &str, moves: impl Iterator<Item = (&'a str, &'a str)>) -> Option<String> {
    let (from, to) =
        moves.filter(|(from, _)| path == *from || is_under(path, from)).max_by_key(|(from, _)| from.len())?;
    let parts = [to, path[from.len()..].trim_start_matches('/')];
    Some(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deepest_folder_decides() {
        let moved = |path| moved(path, [("a", ""), ("a/b", "x/y"), ("c.h", "d.h")].into_iter());
        let found = ["a/k.c", "a/b/k.c", "c.h", "ab/k.c"].map(moved);
        assert_eq!(found.each_ref().map(Option::as_deref), [Some("k.c"), Some("x/y/k.c"), Some("d.h"), None]);
    }
}
