//! Takes user names, host names and secrets out of every text in a snapshot.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::root::Root;
use super::{Environment, variables};

const HIDDEN: &str = "<hidden>";
/// A path with this in it can still be pasted by its owner.
const USER: &str = "$USER";
/// For a name that the shell's `$USER` would not bring back.
const SOMEONE: &str = "<user>";
const HOST: &str = "<host>";

const SECRET_PARTS: &[&str] = &["TOKEN", "SECRET", "PASSW", "CREDENTIAL", "APIKEY", "COOKIE"];
const SECRET_WORDS: &[&str] = &["KEY", "PASS", "AUTH", "AUTHORIZATION", "PAT", "DSN", "PWD", "PW", "PASSPHRASE"];
const USER_WORDS: &[&str] = &["USER", "USERNAME", "LOGNAME", "OWNER", "ACTOR"];
const HOST_WORDS: &[&str] = &["HOST", "HOSTNAME", "NODENAME", "COMPUTERNAME", "ADDR", "SERVER"];
/// How the keys of common services start.
const KEY_PREFIXES: &[&str] = &["hf_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "sk-", "AKIA", "xox", "eyJ"];
/// Shorter values of secret variables are switches, and would match all over.
const MIN_SECRET_CHARACTERS: usize = 6;
const MIN_KEY_CHARACTERS: usize = 20;
/// Shorter values of other variables are switches, versions and words that a message may hold by chance.
const MIN_QUOTED_CHARACTERS: usize = 8;
/// A name this long is taken out of a path even where it is part of a longer word.
const MIN_DISTINCT_CHARACTERS: usize = 4;
/// The accounts of people; the others are the system's.
const PERSONAL_IDS: std::ops::Range<u32> = 1000..u32::MAX;
/// Accounts and hosts that name no one, and are words that paths and messages need.
#[rustfmt::skip]
const IMPERSONAL: &[&str] = &[
    "root", "user", "admin", "nobody", "ubuntu", "debian", "fedora", "linux", "localhost", "docker", "runner", "app",
    "dev", "test", "build", "ci", "amd", "rocm", "hip", "gpu", "cpu", "cuda", "python", "torch", "pytorch", "triton",
    "vllm", "aiter", "conda", "tmp", "home", "opt", "lib", "bin", "vm", "host", "set", "hidden", "default", "main",
    "true", "false", "none", "arch", "rocky", "centos", "nixos", "radeon", "instinct", "site", "local", "data",
];
/// Fields whose values are from a fixed vocabulary.
#[rustfmt::skip]
const VOCABULARY: &[&str] = &[
    "access", "outcome", "kind", "gfx", "target", "targets", "devices", "driver", "chosen_by", "group", "container",
];

/// An entry of a folder whose entries are named after people.
static HOME_FOLDER: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?i)([/\\](?:home(?:s|\d*)|users)[/\\]+)[^\s/\\:'",)]+"#));
/// How an error message names another machine or a person: by mail address, IP address, domain, or name and port.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?xi) [\w.+-]+ @ [a-z][\w-]* (?:\.[\w-]+)+
        | \b \d{1,3} (?:\.\d{1,3}){3} \b
        | \[ [0-9a-f]* (?: :[0-9a-f]* ){2,7} \]
        | \b (?:[a-z0-9-]+\.)+ (?:com|org|net|edu|gov|mil|cloud|corp|example|internal|intranet|lan|local|localdomain) \b (?:\.[a-z]{2}\b)?
        | \b (?P<before> host(?:name)? (?:=|:\s*|\s+)['"] | connect(?:ing|ion)?\s+to\s+['"]?) (?P<name> [a-z][\w.-]* ) (?P<after> ['":] )"#,
    )
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the tests use each pattern")
}

pub struct Redactor {
    home: Option<String>,
    /// What the shell has for `$USER`.
    own_name: Option<String>,
    /// Longest first, so that a host's full name goes before its first part.
    names: Vec<Name>,
    secrets: Vec<String>,
    /// The values of variables that no check reads, which an error message may quote.
    values: Vec<String>,
}

struct Name {
    text: String,
    stand_in: &'static str,
    /// Whether it is replaced only as the whole name of a folder, being too likely to mean something else.
    is_ambiguous: bool,
}

fn has_word(name: &str, words: &[&str]) -> bool {
    name.to_uppercase().split('_').any(|word| words.contains(&word))
}

fn is_secret_name(name: &str) -> bool {
    // A bare `PWD` is the working folder.
    name != "PWD"
        && (SECRET_PARTS.iter().any(|part| name.to_uppercase().contains(part)) || has_word(name, SECRET_WORDS))
}

impl Redactor {
    pub fn new(environment: &Environment, root: &Root) -> Self {
        let values_of = |is_wanted: &dyn Fn(&str, &str) -> bool| {
            let wanted = environment.iter().filter(|(name, value)| is_wanted(name, value));
            let mut values: Vec<String> = wanted.map(|(_, value)| value.clone()).collect();
            values.sort_by_key(|value| Reverse(value.len()));
            values
        };
        // By the last word alone: `SLURM_JOB_USER` holds a name, and `PIP_USER_AGENT` does not.
        let named = |words| values_of(&|name, _| has_word(name.rsplit('_').next().unwrap_or(name), words));
        let home = environment.get("HOME").map(|home| home.trim_end_matches('/').to_owned());
        let (own_account, other_accounts) = accounts(root);

        let mut users = named(USER_WORDS);
        users.extend(own_account.clone());
        // A directory service writes `DOMAIN\name` or `name@domain`.
        users.extend(
            users.clone().iter().filter_map(|user| Some(user.rsplit('\\').next()?.split('@').next()?.to_owned())),
        );
        let mut hosts = named(HOST_WORDS);
        for file in ["/proc/sys/kernel/hostname", "/etc/hostname"] {
            hosts.extend([root, &Root::LIVE].into_iter().filter_map(|root| root.line(file)));
        }
        hosts.extend(
            hosts
                .clone()
                .iter()
                .flat_map(|host| [':', '.'].map(|end| host.split(end).next().map(str::to_owned)))
                .flatten(),
        );
        let of_home = home.as_deref().and_then(|home| home.rsplit('/').next()).map(str::to_owned);
        let maybe_users = other_accounts.into_iter().chain(of_home).collect();

        let mut names: Vec<Name> = Vec::new();
        for (texts, stand_in, is_ambiguous) in
            [(users, SOMEONE, false), (hosts, HOST, false), (maybe_users, SOMEONE, true)]
        {
            let personal = texts.into_iter().filter(|text: &String| is_personal(text));
            names.extend(personal.map(|text| Name { is_ambiguous: is_ambiguous || text.len() < 3, text, stand_in }));
        }
        names.sort_by_key(|name| Reverse(name.text.len()));
        Self {
            home: home.filter(|home| home.starts_with('/')),
            own_name: environment.get("USER").cloned().or(own_account),
            names,
            secrets: values_of(&|name, value| is_secret_name(name) && value.len() >= MIN_SECRET_CHARACTERS),
            values: values_of(&|name, value| {
                !variables::is_needed(name) && value.len() >= MIN_QUOTED_CHARACTERS && !value.starts_with('/')
            }),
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
            // The user `max` is not meant in TORCHINDUCTOR_MAX_AUTOTUNE.
            Value::String(text) if variables::is_needed(text) => {}
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.walk(item)),
            Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| self.field(name, field)),
            _ => {}
        }
    }

    fn field(&self, name: &str, field: &mut Value) {
        match (name, field) {
            ("detail", Value::String(message)) => *message = self.message(message),
            ("variables", Value::Object(set)) => {
                let cleaned = |(name, mut value): (String, Value)| {
                    self.walk(&mut value);
                    (if variables::is_needed(&name) { name } else { self.without_names(&name) }, value)
                };
                *set = std::mem::take(set).into_iter().map(cleaned).collect();
            }
            (_, Value::String(_)) if VOCABULARY.contains(&name) => {}
            (_, Value::Array(items)) if VOCABULARY.contains(&name) && items.iter().all(Value::is_string) => {}
            (_, field) => self.walk(field),
        }
    }

    /// What another program said, which may quote anything.
    fn message(&self, message: &str) -> String {
        let message = ADDRESS.replace_all(&self.text(message), format!("${{before}}{HOST}${{after}}")).into_owned();
        self.values.iter().fold(message, |message, value| message.replace(value, HIDDEN))
    }

    fn text(&self, text: &str) -> String {
        let mut text = self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN));
        text = text.split_inclusive(char::is_whitespace).map(without_keys).collect();
        if let Some(home) = &self.home {
            let is_in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
            text = replaced(&text, home, |before, found, after| {
                (found == home && !before.ends_with(is_in_name) && !after.starts_with(is_in_name)).then_some("~")
            });
        }
        self.without_names(&HOME_FOLDER.replace_all(&text, format!("${{1}}${USER}")))
    }

    fn without_names(&self, text: &str) -> String {
        self.names.iter().fold(text.to_owned(), |text, name| {
            replaced(&text, &name.text, |before, found, after| {
                let is_own = name.stand_in == SOMEONE && self.own_name.as_deref() == Some(found);
                name.is_meant(before, found, after).then_some(if is_own { USER } else { name.stand_in })
            })
        })
    }
}

impl Name {
    /// Whether `found`, which is this name in some letter case, is no chance part of another word.
    fn is_meant(&self, before: &str, found: &str, after: &str) -> bool {
        let (left, right) = (before.chars().next_back(), after.chars().next());
        if self.is_ambiguous {
            return left == Some('/') && right.is_none_or(|right| right.is_whitespace() || "/:'\",)".contains(right));
        }
        let is_in_path = before.rsplit(char::is_whitespace).next().is_some_and(|word| word.contains(['/', '\\']));
        // A word ends where letters meet digits, or a capital follows a small letter.
        let joins = |a: Option<char>, b: Option<char>| {
            a.zip(b).is_some_and(|(a, b)| {
                a.is_numeric() && b.is_numeric()
                    || a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
            })
        };
        is_in_path && found.len() >= MIN_DISTINCT_CHARACTERS
            || !joins(left, found.chars().next()) && !joins(found.chars().next_back(), right)
    }
}

fn is_personal(name: &str) -> bool {
    let name = name.to_lowercase();
    // A host is often named after its GPU.
    let is_gpu = rocready_knowledge::gpus::named(&name).is_ok();
    name.contains(char::is_alphabetic)
        && !name.contains(['/', '<', '$'])
        && !IMPERSONAL.contains(&name.as_str())
        && !is_gpu
}

/// The account that this process runs as, which the variables need not name, and those of other people.
fn accounts(root: &Root) -> (Option<String>, Vec<String>) {
    let status = Root::LIVE.read("/proc/self/status").unwrap_or_default();
    let own_id = status.lines().find_map(|line| line.strip_prefix("Uid:")?.split_whitespace().next()?.parse().ok());
    let listed = |root: &Root| -> Vec<(String, u32)> {
        let account = |line: &str| Some((line.split(':').next()?.to_owned(), line.split(':').nth(2)?.parse().ok()?));
        root.read("/etc/passwd").unwrap_or_default().lines().filter_map(account).collect()
    };
    let live = listed(&Root::LIVE);
    let own = live.iter().find(|(_, id)| Some(*id) == own_id).map(|(name, _)| name.clone());
    let people = live.into_iter().chain(listed(root)).filter(|(_, id)| PERSONAL_IDS.contains(id));
    (own, people.map(|(name, _)| name).collect())
}

/// Replaces `word`, in any letter case, with what `stand_in` makes of the text before it, itself and the text after it.
fn replaced(text: &str, word: &str, stand_in: impl Fn(&str, &str, &str) -> Option<&'static str>) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (start, _) in text.char_indices() {
        let Some(found) = text.get(start..start + word.len()).filter(|_| start >= done) else { continue };
        let is_word = found.chars().flat_map(char::to_lowercase).eq(word.chars().flat_map(char::to_lowercase));
        if let Some(stand_in) = is_word.then(|| stand_in(&text[..start], found, &text[start + word.len()..])).flatten()
        {
            result.extend([&text[done..start], stand_in]);
            done = start + word.len();
        }
    }
    result + &text[done..]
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
            ("/lustre/LOGIN7/x /scratch/mylogin7work/y", "/lustre/<user>/x /scratch/my$USERwork/y"),
            ("C:\\Users\\L9\\a and /HOMES/l9 on RACK7", "C:\\Users\\$USER\\a and /HOMES/$USER on <host>"),
        ] {
            assert_eq!(redactor("login7").text(text), clean);
        }
        assert_eq!(redactor("rocm").text("/opt/rocm/lib"), "/opt/rocm/lib");
        assert_eq!(redactor("so").text("/data/so/liba.so"), "/data/$USER/liba.so");
    }

    #[test]
    fn a_message_names_no_other_machine() {
        for (message, clean) in [
            ("Error 111 connecting to cache3:6379.", "Error 111 connecting to <host>:6379."),
            ("Pool(host='hub', port=443) at 10.1.2.3", "Pool(host='<host>', port=443) at <host>"),
            ("ask a.b@lab.example about db.lab.internal", "ask <host> about <host>"),
            ("libamdhip64.so.6: no torch._C.init in hip.cpp:120", "libamdhip64.so.6: no torch._C.init in hip.cpp:120"),
        ] {
            assert_eq!(redactor("login7").message(message), clean);
        }
    }

    #[test]
    fn a_name_that_is_also_a_word_leaves_the_checks_their_facts() {
        let saved = serde_json::json!({
            "variables": {"TORCHINDUCTOR_MAX_AUTOTUNE": "1", "TRITON_MAX_DIR": "<set>"},
            "origin": {"name": "TORCHINDUCTOR_MAX_AUTOTUNE"},
            "folder": "/data/Max/climax",
        });
        let clean = redactor("max").apply(&saved).unwrap();
        assert_eq!(
            clean["variables"],
            serde_json::json!({"TORCHINDUCTOR_MAX_AUTOTUNE": "1", "TRITON_<user>_DIR": "<set>"})
        );
        assert_eq!((&clean["origin"], &clean["folder"]), (&saved["origin"], &"/data/<user>/climax".into()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_name_or_secret_survives(text in "((login7|LoGin7|opensesame|/home/login8|é|key=|://)[/ _:\n'-]){0,8}") {
            let clean = redactor("login7").text(&text);
            prop_assert!(!clean.to_lowercase().contains("login") && !clean.contains("opensesame"), "{clean}");
        }
    }
}
