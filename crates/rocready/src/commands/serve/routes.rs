//! What the server answers.

use std::io::{self, Write};
use std::sync::Arc;

use axum::extract::rejection::FormRejection;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use rocready_report::html::serve::{Form, write_progress};
use serde::Deserialize;

use super::Server;
use super::queue::MOST_UNDER_WAY;

const LARGEST_BODY: usize = 8 << 10;
const NO_SCAN: (StatusCode, &str) =
    (StatusCode::NOT_FOUND, "The server does not know this scan; it may have been restarted. Ask for it again.");

/// Each page holds its own policy; these add what a page cannot say of itself.
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

type Shared = State<Arc<Server>>;

pub fn router(server: Arc<Server>) -> Router {
    Router::new()
        .route("/", get(index))
        .route("/index.html", get(index))
        .route("/scans", post(submit).get(Redirect::to("/")))
        .route("/scans/{number}", get(progress))
        .route("/scans/{number}/status", get(status))
        .fallback(get(file))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .layer(middleware::from_fn(guard))
        .with_state(server)
}

async fn guard(request: Request, next: Next) -> Response {
    if let Some(refusal) = refusal(&request) {
        return (StatusCode::FORBIDDEN, refusal).into_response();
    }
    let mut response = next.run(request).await;
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Keeps out other sites' pages: by Host those whose name was pointed at this machine, and by Origin the rest.
fn refusal(request: &Request) -> Option<&'static str> {
    let value = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or(""));
    let Some(host) = value("host").filter(|host| is_loopback(host)) else {
        return Some("This server answers only as localhost or 127.0.0.1.");
    };
    let foreign_origin = value("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host));
    let foreign_site = value("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
    (foreign_origin || (foreign_site && !request.method().is_safe()))
        .then_some("This server takes no request from another site's page.")
}

/// On any port, since a tunnel may bring the server to another.
fn is_loopback(host: &str) -> bool {
    let is_ours = |name: &str| ["localhost", "127.0.0.1", "[::1]"].iter().any(|ours| ours.eq_ignore_ascii_case(name));
    !host.contains('@') && host.parse::<Authority>().is_ok_and(|authority| is_ours(authority.host()))
}

async fn index(State(server): Shared) -> Response {
    ranking(&server, "", None)
}

fn ranking(server: &Server, url: &str, refusal: Option<&str>) -> Response {
    let form = Form { allowed: server.allowed.prefixes(), url, refusal, jobs: &server.queue.listed() };
    page(|out| server.site().board.write_page(Some(&form), out))
}

#[derive(Deserialize)]
struct Submission {
    url: String,
}

async fn submit(State(server): Shared, form: Result<axum::Form<Submission>, FormRejection>) -> Response {
    let url = match form {
        Ok(axum::Form(Submission { url })) => url,
        Err(rejection) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => {
            let refusal = format!("The request is larger than the limit of {} KiB.", LARGEST_BODY >> 10);
            return (rejection.status(), refusal).into_response();
        }
        Err(rejection) => return rejection.into_response(),
    };
    let (code, refusal) = match server.allowed.admit(&url).map(|url| server.queue.push(url)) {
        Ok(Some(number)) => return Redirect::to(&format!("/scans/{number}")).into_response(),
        Ok(None) => (
            StatusCode::TOO_MANY_REQUESTS,
            format!("The queue is full, with {MOST_UNDER_WAY} scans. Try again when one has ended."),
        ),
        Err(error) => (StatusCode::BAD_REQUEST, format!("That URL cannot be scanned here: {error}.")),
    };
    (code, ranking(&server, &url, Some(&refusal))).into_response()
}

async fn progress(State(server): Shared, Path(number): Path<u64>) -> Response {
    let Some(job) = server.queue.job(number) else { return NO_SCAN.into_response() };
    match &job.status.report {
        Some(report) => Redirect::to(report).into_response(),
        None => page(|out| write_progress(&job.url, &job.status, out)),
    }
}

async fn status(State(server): Shared, Path(number): Path<u64>) -> Response {
    server.queue.job(number).map(|job| Json(job.status)).ok_or(NO_SCAN).into_response()
}

async fn file(State(server): Shared, uri: Uri) -> Response {
    let kind = match uri.path().rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/json",
    };
    let read = move || {
        let file = server.site().file(uri.path().strip_prefix('/')?)?;
        std::fs::read(file).ok()
    };
    match tokio::task::spawn_blocking(read).await {
        Ok(Some(bytes)) => ([(header::CONTENT_TYPE, kind)], bytes).into_response(),
        _ => (StatusCode::NOT_FOUND, "There is no such page.").into_response(),
    }
}

fn page(render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Response {
    let mut bytes = Vec::new();
    match render(&mut bytes) {
        Ok(()) => Html(bytes).into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}
