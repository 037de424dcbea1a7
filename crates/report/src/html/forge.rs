//! Links into a hosted repository, for the forges whose addresses are known.

use std::fmt::Write;

use serde::Serialize;

struct Forge {
    host: &'static str,
    /// What stands between a repository and a commit id, for a file and for the commit itself.
    file: &'static str,
    commit: &'static str,
    /// Asks for the source of a file that the forge would otherwise render.
    plain: &'static str,
    /// What stands before the first line's number, and before the last one's.
    lines: [&'static str; 2],
}

const FORGES: [Forge; 4] = [
    Forge { host: "github.com", file: "blob", commit: "commit", plain: "?plain=1", lines: ["#L", "-L"] },
    Forge { host: "gitlab.com", file: "-/blob", commit: "-/commit", plain: "?plain=1", lines: ["#L", "-"] },
    Forge { host: "codeberg.org", file: "src/commit", commit: "commit", plain: "?display=source", lines: ["#L", "-L"] },
    Forge { host: "bitbucket.org", file: "src", commit: "commits", plain: "", lines: ["#lines-", ":"] },
];

/// A commit on a known forge. Its links are built from the parts of a remote, so no credentials reach them.
pub struct Hosted<'a> {
    forge: &'static Forge,
    repository: &'a str,
    commit: &'a str,
}

/// What a script needs to link to a line.
#[derive(Serialize)]
pub struct LineLinks {
    host: &'static str,
    folder: String,
    plain: &'static str,
    lines: [&'static str; 2],
}

impl<'a> Hosted<'a> {
    pub fn at(remote: &'a str, commit: &'a str) -> Option<Self> {
        let (authority, path) = match remote.split_once("://") {
            Some(("https" | "http" | "ssh" | "git", rest)) => rest.split_once('/')?,
            Some(_) => return None,
            None => remote.split_once(':')?,
        };
        let host = authority.rsplit('@').next()?.split(':').next()?;
        let forge = FORGES.iter().find(|forge| forge.host.eq_ignore_ascii_case(host))?;
        let path = path.trim_matches('/');
        let repository = path.strip_suffix(".git").unwrap_or(path);
        let is_name = |name: &str| !matches!(name, "" | "." | "..") && name.bytes().all(is_unreserved);
        let is_commit = !commit.is_empty() && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        (is_commit && repository.split('/').all(is_name)).then_some(Self { forge, repository, commit })
    }

    /// `github.com/owner/name`.
    pub fn label(&self) -> String {
        format!("{}/{}", self.forge.host, self.repository)
    }

    pub fn commit_url(&self) -> String {
        format!("https://{}/{}/{}", self.label(), self.forge.commit, self.commit)
    }

    pub fn line_url(&self, prefix: &str, path: &str, line: u32) -> String {
        let file = self.line_links(&format!("{prefix}/{path}")).folder;
        format!("{}{}{line}", file.trim_end_matches('/'), self.forge.lines[0])
    }

    /// `prefix` is the scanned folder within the repository.
    pub fn line_links(&self, prefix: &str) -> LineLinks {
        let mut folder = format!("https://{}/{}/{}/", self.label(), self.forge.file, self.commit);
        for name in prefix.split('/').filter(|name| !name.is_empty()) {
            for byte in name.bytes() {
                let _ =
                    if is_unreserved(byte) { folder.write_char(byte.into()) } else { write!(folder, "%{byte:02X}") };
            }
            folder.push('/');
        }
        LineLinks { host: self.forge.host, folder, plain: self.forge.plain, lines: self.forge.lines }
    }
}

fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._~".contains(&byte)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_gives_the_same_https_link() {
        for remote in [
            "https://github.com/a/b",
            "http://GitHub.com/a/b.git/",
            "https://user:secret@github.com/a/b.git",
            "git@github.com:a/b.git",
            "ssh://git@github.com:22/a/b",
        ] {
            assert_eq!(Hosted::at(remote, "ab12").unwrap().commit_url(), "https://github.com/a/b/commit/ab12");
        }
    }

    #[test]
    fn other_hosts_and_odd_parts_give_no_link() {
        for remote in [
            "https://github.com.example.org/a/b",
            "https://github.com@example.org/a/b",
            "javascript://github.com/a/b",
            "https://github.com/a/../b",
            "https://github.com/a/b?token=secret",
            "/srv/git/b",
        ] {
            assert!(Hosted::at(remote, "ab12").is_none(), "{remote}");
        }
        assert!(Hosted::at("https://github.com/a/b", "../x").is_none());
    }

    #[test]
    fn a_scanned_subfolder_is_part_of_the_link() {
        let links = Hosted::at("git@gitlab.com:a/b/c.git", "ab12").unwrap().line_links("src/my #1/");
        assert_eq!(links.folder, "https://gitlab.com/a/b/c/-/blob/ab12/src/my%20%231/");
    }
}
