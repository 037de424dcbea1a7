mod allow;
mod queue;
mod routes;

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use rocready_scan::Options;
use serde::Deserialize;

use self::allow::{AllowList, PUBLIC_FORGES};
use self::queue::Queue;
use super::leaderboard::site::Site;
use super::leaderboard::source::{CloneLimits, Source, impartial};
use crate::Outcome;
use crate::output::note;
use crate::project::Platforms;
use crate::remote::Limits;

const EXAMPLES: &str = "Examples:
  rocready serve
  rocready serve site --port 9000 --allow https://git.example.com/ml/";

/// Show a leaderboard on this machine, with a box to scan a repository by its URL
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The site's folder, in which reports are kept; it may hold a leaderboard already
    #[arg(value_name = "DIR", default_value = "rocready-site")]
    folder: PathBuf,
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 8942)]
    port: u16,
    /// Take only URLs under PREFIX [default: `allow` in DIR/serve.toml, or the big public forges]
    #[arg(long, value_name = "PREFIX", value_delimiter = ',')]
    allow: Vec<String>,
    #[command(flatten)]
    platforms: Platforms,
    #[command(flatten)]
    limits: CloneLimits,
}

struct Server {
    allowed: AllowList,
    queue: Queue,
    site: Mutex<Site>,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let options = impartial(&arguments.platforms)?;
    // A redirect could lead git out of the allowed addresses.
    let limits = Limits { follow_redirects: false, ..arguments.limits.limits() };
    let allowed = allow_list(&arguments.allow, &arguments.folder)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, arguments.port)))
        .with_context(|| format!("cannot listen on port {}; choose another with --port", arguments.port))?;
    let site = Site::open(&arguments.folder)?;
    note(format_args!("Serving {} at http://{}/ (Ctrl-C stops it)", site.folder().display(), listener.local_addr()?));

    let server = Arc::new(Server { allowed, queue: Queue::default(), site: Mutex::new(site) });
    let worker = Arc::clone(&server);
    std::thread::spawn(move || worker.scan_forever(&options, &limits));
    runtime.block_on(axum::serve(listener, routes::router(server)).into_future()).context("cannot serve")?;
    Ok(Outcome::Done)
}

impl Server {
    fn site(&self) -> MutexGuard<'_, Site> {
        self.site.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn scan_forever(&self, options: &Options, limits: &Limits) {
        loop {
            let job = self.queue.next();
            let report = Source::Url(job.url).report(options, limits, &|now| self.queue.advance(job.number, now));
            let page = report.and_then(|report| {
                let mut site = self.site();
                let _only_writer = site.lock()?;
                site.paste(&report)
            });
            if let Err(error) = &page {
                note(format_args!("warning: {error:#}"));
            }
            self.queue.end(job.number, page);
        }
    }
}

/// The server's own settings are apart from `rocready.toml`, so that no scanned project's file can widen the list.
fn allow_list(flags: &[String], folder: &Path) -> Result<AllowList> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct ServerSettings {
        allow: Vec<String>,
    }
    let file = folder.join("serve.toml");
    if !flags.is_empty() {
        AllowList::new(flags)
    } else if file.exists() {
        let read = || AllowList::new(&toml::from_str::<ServerSettings>(&crate::input::text(&file)?)?.allow);
        read().with_context(|| format!("bad settings in {}", file.display()))
    } else {
        AllowList::new(&PUBLIC_FORGES.map(String::from))
    }
}
