//! Takes user names, the host's name and secrets out of every text in a snapshot.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Environment;
use super::root::Root;

pub const HIDDEN: &str = "<hidden>";
/// A path with this in it can still be pasted by its owner.
pub const USER: &str = "$USER";

const SECRET_PARTS: &[&str] = &["TOKEN", "SECRET", "PASSW", "CREDENTIAL", "APIKEY", "COOKIE"];
const SECRET_WORDS: &[&str] = &["KEY", "PASS", "AUTH", "AUTHORIZATION", "PAT", "DSN"];
/// How the keys of common services start.
const KEY_PREFIXES: &[&str] = &["hf_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "sk-", "AKIA", "xox", "eyJ"];
/// Shorter values of secret variables are switches, and would match all over.
const MIN_SECRET_CHARACTERS: usize = 6;
const MIN_KEY_CHARACTERS: usize = 20;
/// Accounts and hosts that name no one, and are words that paths and messages need.
#[rustfmt::skip]
const IMPERSONAL: &[&str] = &[
    "root", "user", "admin", "nobody", "ubuntu", "debian", "fedora", "linux", "localhost", "docker", "runner", "app",
    "dev", "test", "build", "ci", "amd", "rocm", "hip", "gpu", "cpu", "cuda", "python", "torch", "pytorch", "triton",
    "vllm", "aiter", "conda", "tmp", "home", "opt", "lib", "bin", "vm",
];
/// The folders whose entries are named after people.
const HOMES: [&str; 3] = ["/home/", "/Users/", "/users/"];
/// Fields whose values are from a fixed vocabulary.
const VOCABULARY: &[&str] =
    &["access", "outcome", "kind", "gfx", "target", "driver", "chosen_by", "group", "container"];

pub struct Redactor {
    home: Option<String>,
    users: Vec<String>,
    hosts: Vec<String>,
    secrets: Vec<String>,
}

pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_uppercase();
    SECRET_PARTS.iter().any(|part| name.contains(part)) || name.split('_').any(|word| SECRET_WORDS.contains(&word))
}

impl Redactor {
    pub fn new(environment: &Environment, root: &Root) -> Self {
        let named =
            |names: &[&str]| names.iter().filter_map(|name| environment.get(*name).cloned()).collect::<Vec<_>>();
        let home = environment.get("HOME").map(|home| home.trim_end_matches('/').to_owned());
        let mut users = named(&["USER", "LOGNAME", "SUDO_USER", "USERNAME"]);
        users.extend(account());
        let mut hosts = named(&["HOSTNAME"]);
        hosts.extend([root, &Root::LIVE].into_iter().filter_map(|root| root.line("/proc/sys/kernel/hostname")));
        hosts.extend(hosts.clone().iter().filter_map(|host| Some(host.split_once('.')?.0.to_owned())));
        let secrets =
            environment.iter().filter(|(name, value)| is_secret_name(name) && value.len() >= MIN_SECRET_CHARACTERS);
        let is_personal = |name: &String| name.contains(char::is_alphabetic) && !IMPERSONAL.contains(&name.as_str());
        Self {
            home: home.filter(|home| home.starts_with('/')),
            users: users.into_iter().filter(is_personal).collect(),
            hosts: hosts.into_iter().filter(is_personal).collect(),
            secrets: secrets.map(|(_, value)| value.clone()).collect(),
        }
    }

    /// Works on the saved form, so that a new field cannot be forgotten.
    pub fn apply<T: Serialize + DeserializeOwned>(&self, data: &T) -> serde_json::Result<T> {
        let mut value = serde_json::to_value(data)?;
        self.walk(&mut value);
        serde_json::from_value(value)
    }

    fn walk(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.walk(item)),
            Value::Object(fields) => {
                let free =
                    fields.iter_mut().filter(|(name, field)| field.is_object() || !VOCABULARY.contains(&name.as_str()));
                free.for_each(|(_, field)| self.walk(field));
            }
            _ => {}
        }
    }

    fn text(&self, text: &str) -> String {
        let mut text = self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN));
        text = text.split_inclusive(char::is_whitespace).map(without_keys).collect();
        if let Some(home) = &self.home {
            let is_in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
            text = replaced(&text, home, "~", is_in_name);
        }
        text = HOMES.iter().fold(text, |text, homes| without_owners(&text, homes));
        for (names, stand_in) in [(&self.hosts, "<host>"), (&self.users, USER)] {
            // A name of two letters is too likely to be part of something else, unless it is a whole folder's.
            let joins = |name: &str, c: char| c.is_alphanumeric() || (name.len() < 3 && c != '/');
            text = names.iter().fold(text, |text, name| replaced(&text, name, stand_in, |c| joins(name, c)));
        }
        text
    }
}

/// The name of the account that this process runs as, which the variables need not give.
fn account() -> Option<String> {
    let status = Root::LIVE.read("/proc/self/status").ok()?;
    let id = status.lines().find_map(|line| line.strip_prefix("Uid:"))?.split_whitespace().next()?;
    let accounts = Root::LIVE.read("/etc/passwd").ok()?;
    Some(accounts.lines().find(|line| line.split(':').nth(2) == Some(id))?.split(':').next()?.to_owned())
}

/// Replaces `word` where it has no neighbour that `joins` it to something longer.
fn replaced(text: &str, word: &str, stand_in: &str, joins: impl Fn(char) -> bool) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(word) {
        if !text[..at].ends_with(&joins) && !text[at + word.len()..].starts_with(&joins) {
            result.extend([&text[done..at], stand_in]);
            done = at + word.len();
        }
    }
    result + &text[done..]
}

fn without_owners(text: &str, homes: &str) -> String {
    let mut parts = text.split(homes);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |result, part| {
        let end = part.find(|c: char| c.is_whitespace() || "/:'\",)".contains(c)).unwrap_or(part.len());
        result + homes + if end == 0 { "" } else { USER } + &part[end..]
    })
}

/// One word, without an address, a service's key, or the value in `token=value`.
fn without_keys(word: &str) -> String {
    let blank = &word[word.trim_end().len()..];
    if let Some((scheme, _)) = word.split_once("://") {
        return format!("{scheme}://{HIDDEN}{blank}");
    }
    let mut equals = word.match_indices('=').map(|(at, _)| at);
    if let Some(at) = equals
        .find(|&at| word[..at].rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().is_some_and(is_secret_name))
    {
        return format!("{}={HIDDEN}{blank}", &word[..at]);
    }
    let runs = word.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
    let keys =
        runs.filter(|run| run.len() >= MIN_KEY_CHARACTERS && KEY_PREFIXES.iter().any(|start| run.starts_with(start)));
    keys.fold(word.to_owned(), |word, key| word.replace(key, HIDDEN))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn redactor(user: &str) -> Redactor {
        let variables =
            [("USER", user), ("HOME", "/nfs/h1"), ("HOSTNAME", "rack7.lab.example"), ("DB_PASSWORD", "opensesame")];
        Redactor::new(
            &variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(),
            &Root::LIVE,
        )
    }

    #[test]
    fn names_and_secrets_go_and_the_rest_stays() {
        for (text, clean) in [
            ("/nfs/h1/venv:/nfs/h10/lib", "~/venv:/nfs/h10/lib"),
            ("/tmp/torchinductor_login7/x", "/tmp/torchinductor_$USER/x"),
            ("File \"/home/login8/a.py\" and /mnt/c/Users/L9", "File \"/home/$USER/a.py\" and /mnt/c/Users/$USER"),
            ("rack7.lab.example and rack7: login77", "<host> and <host>: login77"),
            ("no https://a:b@example.org/x for opensesame", "no https://<hidden> for <hidden>"),
            ("a=1,api_key=abc and 'hf_abcdefghijklmnopqrstuvwxyz'", "a=1,api_key=<hidden> and '<hidden>'"),
        ] {
            assert_eq!(redactor("login7").text(text), clean);
        }
        assert_eq!(redactor("rocm").text("/opt/rocm/lib"), "/opt/rocm/lib");
        assert_eq!(redactor("so").text("/data/so/liba.so"), "/data/$USER/liba.so");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_name_or_secret_survives(text in "((login7|opensesame|/home/login8|é|key=|://)[/ _:\n'-]){0,8}") {
            let clean = redactor("login7").text(&text);
            prop_assert!(!clean.contains("login") && !clean.contains("opensesame"), "{clean}");
        }
    }
}
