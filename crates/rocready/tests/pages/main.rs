//! The HTML report, the leaderboard and `serve`: as files, over HTTP, and in real Chromium.

mod addresses;
mod browser;
mod fixtures;
mod in_browser;
mod leaderboard;
mod serve;
mod servers;
