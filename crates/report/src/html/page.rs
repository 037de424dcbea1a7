//! The layout, stylesheet and security policy that every page shares.

use std::io::{self, Write};

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

const STYLE: &str = concat!(
    include_str!("../../templates/style/base.css"),
    include_str!("../../templates/style/parts.css"),
    include_str!("../../templates/style/report.css"),
    include_str!("../../templates/style/drift.css"),
    include_str!("../../templates/style/findings.css"),
    include_str!("../../templates/style/leaderboard.css"),
    include_str!("../../templates/style/chart.css"),
    include_str!("../../templates/style/skips.css"),
);

#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub text: &'a str,
    pub href: &'a str,
}

/// The policy allows no `style` attribute, so bars and charts are inline SVG with classes.
#[derive(Default, Template)]
#[template(path = "layout.html")]
pub struct Page<'a> {
    pub title: &'a str,
    /// Markup, as a template rendered it.
    pub body: &'a str,
    pub script: &'static str,
    /// JSON for the script, which finds it in the element `#data`.
    pub data: Option<&'a str>,
    /// The page above this one.
    pub back: Option<Link<'a>>,
    pub sections: &'a [Link<'a>],
    /// Whether the page may call, and post forms to, the server that it came from.
    pub served: bool,
    /// Whether the page loads itself again and again where scripts are off.
    pub refreshes: bool,
}

impl Page<'_> {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_into(out)
    }

    fn style(&self) -> &'static str {
        STYLE
    }

    fn policy(&self) -> String {
        let (style, script) = (hash(STYLE), hash(self.script));
        let server = if self.served { "'self'" } else { "'none'" };
        format!(
            "default-src 'none'; style-src '{style}'; script-src '{script}'; img-src data:; base-uri 'none'; \
             connect-src {server}; form-action {server}"
        )
    }
}

/// Browsers hash an element's text after they have made every line end a line feed.
fn hash(source: &str) -> String {
    format!("sha256-{}", STANDARD.encode(Sha256::digest(source.replace("\r\n", "\n"))))
}

/// JSON that cannot end its `script` element. `<` stands only in strings, where the escape means the same.
fn embedded(json: &str) -> String {
    json.replace('<', "\\u003c")
}
