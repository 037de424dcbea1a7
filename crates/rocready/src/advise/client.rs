//! One chat completion from an OpenAI-compatible server.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use rocready_history::url::redacted;
use serde_json::{Value, json};
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

const OWN_KEY: &str = "ROCREADY_API_KEY";
const COMMON_KEY: &str = "OPENAI_API_KEY";
const MAX_RESPONSE_BYTES: u64 = 1 << 20;
const MAX_ADVICE_CHARS: usize = 8000;
const MAX_RETRIES: usize = 3;
const MAX_COMPLAINT_CHARS: usize = 200;

pub struct Client {
    pub model: String,
    agent: ureq::Agent,
    endpoint: String,
    /// The variable's name, and the key.
    key: Option<(&'static str, String)>,
    time: Duration,
    tokens: u32,
}

pub enum Failure {
    /// No answer came, or a status of failure.
    Unserved(String),
    Nonsense(String),
}

impl Client {
    pub fn new(url: &str, model: &str, time: Duration, tokens: u32) -> Result<Self> {
        let is_http = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some();
        let uri = url.parse().ok().filter(is_http).with_context(|| {
            format!("`{}` is not a server address; give --advise one such as http://localhost:8080/v1", redacted(url))
        })?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());

        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        // The code goes to the server that was named, and to no other that it names.
        let config = ureq::Agent::config_builder().max_redirects(0).http_status_as_error(false);
        let config = config.timeout_global(Some(time)).tls_config(tls.build());
        let config = if is_local { config.proxy(None) } else { config };
        let key = key(is_local || uri.scheme_str() == Some("https"))?;
        Ok(Self {
            model: model.to_owned(),
            agent: config.build().into(),
            endpoint: endpoint(url, &uri),
            key,
            time,
            tokens,
        })
    }

    pub fn ask(&self, instructions: &str, question: &str) -> Result<String, Failure> {
        let messages = json!([{"role": "system", "content": instructions}, {"role": "user", "content": question}]);
        let with_limit = |name: &str| self.post(&json!({"model": self.model, "messages": messages, name: self.tokens}));
        let (mut status, mut body) = with_limit("max_tokens")?;
        // OpenAI's reasoning models know the limit by another name, and say so.
        if status == 400 && body.to_string().contains("max_completion_tokens") {
            (status, body) = with_limit("max_completion_tokens")?;
        }
        if !(200..300).contains(&status) {
            return Err(Failure::Unserved(self.refusal(status, &body)));
        }
        let choice = &body["choices"][0];
        let is_cut = choice["finish_reason"] == "length";
        let lack = if is_cut {
            "the model used up its tokens (see --advise-tokens)"
        } else {
            "the answer is not a chat completion with text"
        };
        let text = Some(answer(&choice["message"]["content"])).filter(|text| text.contains(char::is_alphanumeric));
        let text = text.ok_or_else(|| Failure::Nonsense(lack.to_owned()))?;
        let text = self.without_key(text.trim());
        let kept: String = text.chars().take(MAX_ADVICE_CHARS).collect();
        Ok(if is_cut || kept.len() < text.len() { kept + "\n[cut short]" } else { kept })
    }

    /// The status, and the body if it is JSON. A busy server is asked again when it says to, within the time limit.
    fn post(&self, body: &Value) -> Result<(u16, Value), Failure> {
        let (start, mut retries) = (Instant::now(), 0..MAX_RETRIES);
        loop {
            let (status, answer, wait) = self.post_once(body)?;
            match wait.filter(|wait| matches!(status, 429 | 503) && *wait < self.time.saturating_sub(start.elapsed())) {
                Some(wait) if retries.next().is_some() => std::thread::sleep(wait),
                _ => return Ok((status, answer)),
            }
        }
    }

    /// As [`Client::post`], with the wait that `Retry-After` asks for.
    fn post_once(&self, body: &Value) -> Result<(u16, Value, Option<Duration>), Failure> {
        let mut request = self.agent.post(&self.endpoint).content_type("application/json");
        if let Some((_, key)) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let failure = |error| match error {
            ureq::Error::Timeout(_) => {
                Failure::Unserved(format!("timed out after {} s (see --advise-timeout)", self.time.as_secs()))
            }
            ureq::Error::BodyExceedsLimit(_) => {
                Failure::Nonsense(format!("the answer is too long, past the limit of {} MiB", MAX_RESPONSE_BYTES >> 20))
            }
            error => Failure::Unserved(format!("the request failed ({error})")),
        };
        let mut response = request.send(body.to_string()).map_err(failure)?;
        let bytes = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec().map_err(failure)?;
        let wait = response.headers().get("retry-after").and_then(|value| wait_of(value.to_str().ok()?));
        Ok((response.status().as_u16(), serde_json::from_slice(&bytes).unwrap_or_default(), wait))
    }

    fn refusal(&self, status: u16, body: &Value) -> String {
        let hint = match status {
            300..=399 => " (redirects are not followed)".to_owned(),
            401 | 403 => format!(" (set {OWN_KEY})"),
            404 => " (check the address and the model's name)".to_owned(),
            429 => " (too many requests)".to_owned(),
            _ => String::new(),
        };
        let said = body["error"]["message"].as_str().or(body["error"].as_str()).map(|said| {
            let said: String = self.without_key(said).chars().take(MAX_COMPLAINT_CHARS).collect();
            format!(", saying {said:?}")
        });
        format!("the server answered {status}{hint}{}", said.unwrap_or_default())
    }

    /// Servers repeat a key that they refuse, and reports are shared. A very short key is a placeholder.
    fn without_key(&self, text: &str) -> String {
        let key = self.key.as_ref().filter(|(_, key)| key.len() >= 6);
        key.map_or_else(|| text.to_owned(), |(_, key)| text.replace(key, "[key]"))
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.key.as_ref().map_or_else(|| "no key".to_owned(), |(name, _)| format!("the key in {name}"));
        write!(f, "{} at {}, with {key}", self.model, redacted(&self.endpoint))
    }
}

/// `Retry-After` holds seconds or a date.
fn wait_of(header: &str) -> Option<Duration> {
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    header.parse().map(Duration::from_secs).or_else(|_| httpdate::parse_http_date(header).map(until)).ok()
}

/// The text of a message, whether it comes whole or in parts, without the model's reasoning.
fn answer(content: &Value) -> String {
    let parts = content.as_array().into_iter().flatten().filter(|part| part["type"] == "text");
    let text: String = content.as_str().into_iter().chain(parts.filter_map(|part| part["text"].as_str())).collect();
    // Some servers leave the opening tag out, and an answer that is cut short has no closing one.
    let after = text.rsplit("</think>").next().unwrap_or_default();
    after.split("<think>").next().unwrap_or_default().to_owned()
}

/// A key that was set for other programs does not cross a network in the clear.
fn key(is_private: bool) -> Result<Option<(&'static str, String)>> {
    let read = |name: &'static str| Some((name, std::env::var(name).ok()?.trim().to_owned()));
    // An empty key of our own turns the other off.
    let key = read(OWN_KEY).or_else(|| read(COMMON_KEY).filter(|_| is_private)).filter(|(_, key)| !key.is_empty());
    if let Some((name, key)) = &key {
        ensure!(
            key.bytes().all(|byte| byte.is_ascii_graphic()),
            "{name} holds characters that cannot be part of a key; set it again"
        );
    }
    Ok(key)
}

/// Takes a bare server, its base address, or the endpoint itself.
fn endpoint(url: &str, uri: &Uri) -> String {
    let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let rest = match uri.path().trim_end_matches('/') {
        "" => "/v1/chat/completions",
        path if path.ends_with("/chat/completions") => "",
        _ => "/chat/completions",
    };
    format!("{}{rest}{query}", base.trim_end_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_address_leads_to_the_endpoint() {
        for url in ["http://h:1", "http://h:1/", "http://h:1/v1", "http://h:1/v1/", "http://h:1/v1/chat/completions"] {
            assert_eq!(endpoint(url, &url.parse().unwrap()), "http://h:1/v1/chat/completions");
        }
        let url = "https://h/a?api-version=1";
        assert_eq!(endpoint(url, &url.parse().unwrap()), "https://h/a/chat/completions?api-version=1");
    }
}
