//! Extractors, which read the parts of a request. A handler's order of arguments is the order in which faults are reported.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use axum::{
    body::HttpBody,
    extract::{ConnectInfo, FromRequest, FromRequestParts, Path, Request},
    http::{HeaderMap, header, request::Parts},
};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use twenty48_protocol::read_json;
use uuid::Uuid;

use super::{app::App, query::NoQuery};
use crate::domain::{
    caller::{Address, Caller},
    error::{Error, Result},
};

const BODY_LIMIT_BYTES: usize = 16 << 10;

/// Implements an extractor that looks only at a request's head.
macro_rules! from_head {
    ($name:ty, |$parts:ident, $app:pat_param| $body:expr) => {
        impl FromRequestParts<Arc<App>> for $name {
            type Rejection = Error;

            async fn from_request_parts($parts: &mut Parts, $app: &Arc<App>) -> Result<Self> {
                $body
            }
        }
    };
}

pub(crate) fn bearer(headers: &HeaderMap) -> Result<&str> {
    let value = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let (scheme, token) = value.and_then(|value| value.trim().split_once(' ')).ok_or(Error::NoToken)?;
    if scheme.eq_ignore_ascii_case("bearer") { Ok(token.trim()) } else { Err(Error::NoToken) }
}

/// A caller with a token of any scope. A plain [`Caller`] has a `full` one, and is not banned.
pub(crate) struct AnyScope(pub(crate) Caller);

from_head!(AnyScope, |parts, app| app.services.players.authenticate(bearer(&parts.headers)?).await.map(Self));

from_head!(Caller, |parts, app| {
    let AnyScope(caller) = AnyScope::from_request_parts(parts, app).await?;
    caller.require_player().map(|()| caller)
});

/// A caller with a `full` token, who may be banned. A ban leaves a player its tokens, and the right to delete itself.
pub(crate) struct Owner(pub(crate) Caller);

from_head!(Owner, |parts, app| {
    let AnyScope(caller) = AnyScope::from_request_parts(parts, app).await?;
    caller.require_full().map(|()| Self(caller))
});

/// An [`Owner`], if the request has an `Authorization` header.
pub(crate) struct MaybeCaller(pub(crate) Option<Caller>);

from_head!(MaybeCaller, |parts, app| {
    if !parts.headers.contains_key(header::AUTHORIZATION) {
        return Ok(Self(None));
    }
    Owner::from_request_parts(parts, app).await.map(|Owner(caller)| Self(Some(caller)))
});

/// The one parameter of a path.
pub(crate) struct Segment(pub(crate) String);

from_head!(Segment, |parts, app| {
    let Path(segment) = Path::from_request_parts(parts, app).await.map_err(|_| Error::NotFound("path"))?;
    Ok(Self(segment))
});

pub(crate) struct Id(pub(crate) Uuid);

from_head!(Id, |parts, app| {
    let Segment(id) = Segment::from_request_parts(parts, app).await?;
    parse_id(&id).map(Self)
});

/// The two parameters of a path.
pub(crate) struct Ids(pub(crate) Uuid, pub(crate) Uuid);

from_head!(Ids, |parts, app| {
    let path = Path::<(String, String)>::from_request_parts(parts, app).await;
    let Path((first, second)) = path.map_err(|_| Error::NotFound("path"))?;
    Ok(Self(parse_id(&first)?, parse_id(&second)?))
});

fn parse_id(text: &str) -> Result<Uuid> {
    text.trim().parse().map_err(|_| Error::NotFound("id: an id is a UUID"))
}

// Each proxy adds its own peer at the right, so the client is the last address that no trusted proxy has.
from_head!(Address, |parts, app| {
    let ConnectInfo(peer) = parts.extensions.get::<ConnectInfo<SocketAddr>>().expect("`connection` adds the peer");
    let headers = parts.headers.get_all("x-forwarded-for").into_iter();
    let mut hops = headers.flat_map(|value| value.as_bytes().split(|&byte| byte == b',')).rev().map(parse_hop);
    let mut client = peer.ip().to_canonical();
    while app.config.trusted_proxies.iter().any(|proxies| proxies.contains(&client))
        && let Some(Some(hop)) = hops.next()
    {
        client = hop.to_canonical();
    }
    Ok(client.into())
});

/// Some proxies add the port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.trim_matches(['[', ']']).parse().ok().or_else(|| Some(hop.parse::<SocketAddr>().ok()?.ip()))
}

/// A JSON body, whatever its `Content-Type`, on a route that takes no query.
pub(crate) struct Body<T>(pub(crate) T);

impl<T: DeserializeOwned> FromRequest<Arc<App>> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self> {
        let File::<BODY_LIMIT_BYTES>(bytes) = File::from_request(request, app).await?;
        Ok(Self(read_json(&bytes)?))
    }
}

/// The bytes of a body, whatever its `Content-Type`, on a route that takes no query.
pub(crate) struct File<const LIMIT_BYTES: usize>(pub(crate) Vec<u8>);

impl<const LIMIT_BYTES: usize> FromRequest<Arc<App>> for File<LIMIT_BYTES> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        NoQuery::from_request_parts(&mut parts, app).await?;
        let too_large = Error::TooLarge { limit_bytes: LIMIT_BYTES };
        if body.size_hint().lower() > LIMIT_BYTES as u64 {
            return Err(too_large);
        }
        let read = async {
            let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
            while let Some(chunk) = chunks.next().await {
                bytes.extend_from_slice(&chunk.map_err(|_| Error::BodyLost)?);
                if bytes.len() > LIMIT_BYTES {
                    return Err(too_large);
                }
            }
            Ok(bytes)
        };
        tokio::time::timeout(app.config.request_timeout, read).await.map_err(|_| Error::BodyLost)?.map(Self)
    }
}
