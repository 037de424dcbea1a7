//! Which repositories the server may clone.

use anyhow::{Context, Result, bail, ensure};
use axum::http::Uri;

pub const PUBLIC_FORGES: [&str; 4] =
    ["https://github.com/", "https://gitlab.com/", "https://codeberg.org/", "https://bitbucket.org/"];
const LONGEST_URL: usize = 500;

pub struct AllowList {
    /// Normalised, each with a `/` at its end, so that a prefix never ends within a host or a name.
    prefixes: Vec<String>,
}

impl AllowList {
    pub fn new(prefixes: &[String]) -> Result<Self> {
        let prefix = |text: &String| Ok(normalised(text).with_context(|| format!("cannot allow `{text}`"))? + "/");
        Ok(Self { prefixes: prefixes.iter().map(prefix).collect::<Result<_>>()? })
    }

    pub fn prefixes(&self) -> &[String] {
        &self.prefixes
    }

    /// The URL to give git, which is the one that was checked and not the one that was typed.
    pub fn admit(&self, typed: &str) -> Result<String> {
        let url = repository_of(normalised(&as_url(typed.trim()))?);
        ensure!(url.matches('/').count() > 2, "it names no repository");
        let within = format!("{url}/");
        ensure!(self.prefixes.iter().any(|prefix| within.starts_with(prefix)), "it is not under an allowed address");
        // GitLab answers only with a redirect, which git may not follow, where the suffix is missing.
        let needs_suffix = url.contains("://gitlab.") && !url.ends_with(".git");
        Ok(if needs_suffix { url + ".git" } else { url })
    }
}

/// What was pasted, as a URL: with https in place of ssh or of nothing, and without a page's query.
fn as_url(typed: &str) -> String {
    let typed = typed.split(['?', '#']).next().unwrap_or(typed);
    match (typed.strip_prefix("git@"), typed.strip_prefix("ssh://git@")) {
        (Some(place), _) => format!("https://{}", place.replacen(':', "/", 1)),
        (_, Some(place)) => format!("https://{place}"),
        _ if typed.contains("://") => typed.to_owned(),
        _ => format!("https://{typed}"),
    }
}

/// Without what a forge adds for a page of the repository, such as `/tree/main`.
fn repository_of(url: String) -> String {
    /// The scheme, an empty part, the host, the owner and the name.
    const LEAST_PARTS: usize = 5;
    let mut parts: Vec<&str> = url.split('/').collect();
    let is_flat = PUBLIC_FORGES.iter().any(|forge| url.starts_with(forge)) && !url.contains("://gitlab.");
    let starts_page = |part: &&str| is_flat || matches!(*part, "-" | "tree" | "blob");
    if let Some(page) = parts.iter().skip(LEAST_PARTS).position(starts_page) {
        parts.truncate(LEAST_PARTS + page);
    }
    parts.join("/")
}

/// `scheme://host[:port]/names`, of characters that no two readers of URLs take differently.
fn normalised(text: &str) -> Result<String> {
    ensure!(text.len() <= LONGEST_URL, "it is longer than {LONGEST_URL} characters");
    let uri: Uri = text.parse().ok().context("it is not a URL such as https://github.com/owner/project")?;
    let (scheme, usual_port) = match uri.scheme_str().map(str::to_ascii_lowercase).as_deref() {
        Some("https") => ("https", ":443"),
        Some("http") => ("http", ":80"),
        Some("git") => ("git", ":9418"),
        _ => bail!("it must start with https://, http:// or git://"),
    };
    let authority = uri.authority().map_or("", |authority| authority.as_str()).to_ascii_lowercase();
    ensure!(!authority.contains('@'), "it must hold no user or password");
    let is_host =
        authority.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '[') && made_of(&authority, "-.:[]");
    ensure!(is_host, "its host is not a plain name");
    ensure!(uri.query().is_none(), "it must hold no query");

    let mut url = format!("{scheme}://{}", authority.strip_suffix(usual_port).unwrap_or(&authority));
    for name in uri.path().split('/').filter(|name| !name.is_empty()) {
        let is_plain = made_of(name, "-._~+") && name.contains(|c| c != '.');
        ensure!(is_plain, "its path must be plain names, with no `..` and no escapes");
        url.extend(["/", name]);
    }
    Ok(url)
}

fn made_of(text: &str, marks: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn list() -> AllowList {
        AllowList::new(&["https://forge.example/team".to_owned()]).unwrap()
    }

    #[test]
    fn spellings_of_an_allowed_url_are_normalised() {
        for typed in [
            " HTTPS://Forge.Example:443/team//a/ ",
            "forge.example/team/a",
            "https://forge.example/team/a#top",
            "https://forge.example/team/a?tab=readme",
            "https://forge.example/team/a/tree/main/src",
            "https://forge.example/team/a/-/issues",
            "git@forge.example:team/a",
            "ssh://git@forge.example/team/a",
        ] {
            assert_eq!(list().admit(typed).unwrap(), "https://forge.example/team/a");
        }
    }

    #[test]
    fn a_gitlab_page_is_cloned_with_its_suffix() {
        let list = AllowList::new(&["https://gitlab.example".to_owned()]).unwrap();
        for typed in ["gitlab.example/team/a", "gitlab.example/team/a.git"] {
            assert_eq!(list.admit(typed).unwrap(), "https://gitlab.example/team/a.git");
        }
        assert!(list.admit("gitlab.example").is_err());
    }

    #[test]
    fn look_alikes_are_refused() {
        for typed in [
            "https://forge.example/team-b/a",
            "https://forge.example/team/../other/a",
            "https://forge.example/team/%2e%2e/other",
            "https://forge.example/team/..\\other",
            "https://forge.example/team/..;/other",
            "https://forge.example.other.example/team/a",
            "https://forge.example@other.example/team/a",
            "https://user@forge.example/team/a",
            "https://forge.example:8443/team/a",
            "https://f\u{43e}rge.example/team/a",
            "http://forge.example/team/a",
            "file:///team/a",
            "--upload-pack=x",
            "",
        ] {
            assert!(list().admit(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn the_default_list_is_normalised_already() {
        assert_eq!(AllowList::new(&PUBLIC_FORGES.map(String::from)).unwrap().prefixes(), PUBLIC_FORGES);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_is_admitted_stays_under_the_prefix(tail in r"(/|\.\.|\.|a|@|%2e|\\|#|\?|:){0,6}") {
            if let Ok(url) = list().admit(&format!("https://forge.example/team{tail}")) {
                let within = format!("{url}/");
                prop_assert!(within.starts_with("https://forge.example/team/") && !within.contains("/../"));
                prop_assert!(!url.contains(['@', '%', '\\', '#', '?']));
                prop_assert_eq!(list().admit(&url).unwrap(), url);
            }
        }
    }
}
