//! The client's settings, and how it sends an HTTP request and reads the reply.

use std::{fmt, sync::Arc, time::Duration};

use reqwest::{
    Method, RequestBuilder, Response,
    header::{CONTENT_TYPE, LOCATION, RETRY_AFTER},
    redirect,
};
use rustls_platform_verifier::BuilderVerifierExt;
use serde::{Serialize, de::DeserializeOwned};
use url::{Host, Url};

use crate::{
    Error,
    error::root_cause,
    retry::{Failure, Outlook, Repeat, Retries},
};

/// Well above the largest real reply, the review of the longest game.
const MAX_REPLY_BYTES: usize = 32 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// A client for one server, with an optional token. Clones are cheap, and share their connections.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    server: Arc<Url>,
    token: Option<Arc<str>>,
    patience: Duration,
    pub(crate) timeout: Duration,
}

impl Client {
    /// A client with no token, for an address such as `https://example.com` or `localhost:2048`. Nothing is sent yet.
    pub fn new(server: &str) -> Result<Self, Error> {
        let server = parse_address(server)?;
        let http = http_client(&server).map_err(|error| Error::Setup(format!("cannot set up TLS: {error}")))?;
        let (patience, timeout) = (Duration::from_secs(30), Duration::from_secs(20));
        Ok(Self { http, server: Arc::new(server), token: None, patience, timeout })
    }

    /// The same client, acting with this token.
    #[must_use]
    pub fn with_token(&self, token: &str) -> Self {
        Self { token: Some(token.trim().into()), ..self.clone() }
    }

    /// The same client, retrying a call for this long after its first failure. The default is 30 seconds.
    #[must_use]
    pub fn with_patience(&self, patience: Duration) -> Self {
        Self { patience, ..self.clone() }
    }

    /// The same client, trying each call once.
    #[must_use]
    pub fn without_retries(&self) -> Self {
        self.with_patience(Duration::ZERO)
    }

    /// The same client, giving each try this long. The default is 20 seconds.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    /// The server's address in its standard form, with no slash at the end.
    pub fn server(&self) -> &str {
        self.server.as_str().trim_end_matches('/')
    }

    pub(crate) fn retries(&self, repeat: Repeat) -> Retries {
        Retries::new(repeat, self.patience)
    }

    pub(crate) fn url(&self, path: &[&str], query: &[(&str, String)]) -> Url {
        let mut url = Url::clone(&self.server);
        url.path_segments_mut().expect("an HTTP address has a path").pop_if_empty().extend(["api", "v1"]).extend(path);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    pub(crate) fn request(&self, method: Method, url: &Url) -> RequestBuilder {
        let request = self.http.request(method, url.clone());
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    /// Sends a request, and repeats it for as long as `retries` allows. Pass `&()` to send no body.
    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        url: Url,
        body: &impl Serialize,
        retries: &mut Retries,
    ) -> Result<T, Error> {
        let body = serde_json::to_string(body).expect("requests have string keys");
        let with_body = |request: RequestBuilder| match &*body {
            "null" => request,
            _ => request.header(CONTENT_TYPE, "application/json").body(body.clone()),
        };
        self.repeat(|| with_body(self.request(method.clone(), &url)), retries).await
    }

    /// Makes a request and sends it, again and again for as long as `retries` allows. The reply is read as JSON.
    pub(crate) async fn repeat<T: DeserializeOwned>(
        &self,
        request: impl Fn() -> RequestBuilder,
        retries: &mut Retries,
    ) -> Result<T, Error> {
        let body = self.repeat_for_bytes(request, retries).await?;
        let json = if body.is_empty() { b"null" } else { body.as_slice() };
        serde_json::from_slice(json).map_err(|error| self.unexpected(format_args!("unreadable reply ({error})")).error)
    }

    pub(crate) async fn repeat_for_bytes(
        &self,
        request: impl Fn() -> RequestBuilder,
        retries: &mut Retries,
    ) -> Result<Vec<u8>, Error> {
        loop {
            match self.exchange(request().timeout(self.timeout)).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => retries.wait(failure).await?,
            }
        }
    }

    async fn exchange(&self, request: RequestBuilder) -> Result<Vec<u8>, Failure> {
        let response = request.send().await.map_err(|error| self.transport_failure(&error))?;
        if !response.status().is_success() {
            return Err(self.refusal(response).await);
        }
        self.read_body(response).await
    }

    async fn read_body(&self, mut response: Response) -> Result<Vec<u8>, Failure> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.transport_failure(&error))? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_REPLY_BYTES {
                return Err(self.unexpected(format_args!("a reply of over {} MiB", MAX_REPLY_BYTES >> 20)));
            }
        }
        Ok(body)
    }

    pub(crate) async fn refusal(&self, response: Response) -> Failure {
        let status = response.status();
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
        let retry_after = header(RETRY_AFTER).and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
        let moved_to = header(LOCATION).map(|to| format!(", pointing to {to}")).unwrap_or_default();
        match self.read_body(response).await.map(|body| serde_json::from_slice(&body)) {
            Ok(Ok(problem)) => Failure::refused(problem, retry_after),
            Ok(Err(_)) => {
                let error = self.unexpected(format_args!("status {status}{moved_to}")).error;
                Failure { error, outlook: Outlook::of_status(status.as_u16()), retry_after }
            }
            Err(failure) => Failure { retry_after, ..failure },
        }
    }

    pub(crate) fn transport_failure(&self, error: &reqwest::Error) -> Failure {
        if error.is_builder() {
            return Failure::new(Error::Setup("the token has characters that no token has".into()), Outlook::Final);
        }
        self.no_answer(root_cause(error), if error.is_connect() { Outlook::NotDone } else { Outlook::MaybeDone })
    }

    pub(crate) fn no_answer(&self, cause: impl fmt::Display, outlook: Outlook) -> Failure {
        Failure::new(Error::Network { server: self.server().into(), cause: cause.to_string() }, outlook)
    }

    pub(crate) fn unexpected(&self, cause: impl fmt::Display) -> Failure {
        Failure::new(Error::Unexpected { server: self.server().into(), cause: cause.to_string() }, Outlook::Final)
    }
}

/// Leaves the token out, so that it reaches no log.
impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("server", &self.server()).finish_non_exhaustive()
    }
}

fn parse_address(text: &str) -> Result<Url, Error> {
    let refuse = |cause: &dyn fmt::Display| {
        Error::Setup(format!("a server's address looks like http://127.0.0.1:2048, but this one is wrong: {cause}"))
    };
    let text = text.trim();
    let scheme = if text.contains("://") { "" } else { "http://" };
    let mut url = Url::parse(&format!("{scheme}{text}")).map_err(|error| refuse(&error))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(refuse(&"it starts with neither http:// nor https://"));
    }
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err(refuse(&"it has a user name, a password or a query"));
    }
    let path = url.path().trim_end_matches('/').trim_end_matches("/api/v1").to_owned();
    url.set_path(&path);
    url.set_fragment(None);
    Ok(url)
}

fn http_client(server: &Url) -> Result<reqwest::Client, Box<dyn std::error::Error>> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far quicker than aws-lc")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    // Plain HTTP should work on a machine with no certificates, and not wait for them to load.
    let tls = match server.scheme() {
        "https" => tls.with_platform_verifier()?,
        _ => tls.with_root_certificates(rustls::RootCertStore::empty()),
    };
    let builder = reqwest::Client::builder()
        .tls_backend_preconfigured(tls.with_no_client_auth())
        .user_agent(concat!("twenty48-client/", env!("CARGO_PKG_VERSION")))
        .http1_only()
        .connect_timeout(CONNECT_TIMEOUT)
        // A server of 0.1.0 closes a connection after ten idle seconds. A request sent just then would fail as if its
        // reply were lost, and some requests are not safe to repeat.
        .pool_idle_timeout(Duration::from_secs(5))
        // Following a redirect would turn a POST into a GET.
        .redirect(redirect::Policy::none());
    let loopback = match server.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    Ok(if loopback { builder.no_proxy() } else { builder }.build()?)
}
