//! Turns each error into a *problem*, the API's error reply (RFC 9457).

use std::time::Duration;

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use twenty48_protocol::{Code, Problem, Reason};

use super::connection::HangUp;
use crate::domain::{
    error::{Bar, Error},
    view,
};

pub(crate) const PROBLEM_JSON: &str = "application/problem+json";

/// A failure of the server's own is logged here, and not described to the client.
pub(crate) fn problem(error: Error) -> Problem {
    let (status, code) = match error {
        Error::Malformed(_) | Error::BodyLost => (StatusCode::BAD_REQUEST, Code::Malformed),
        Error::NoToken | Error::UnknownToken => (StatusCode::UNAUTHORIZED, Code::Unauthorized),
        Error::Forbidden(_) | Error::Barred(_) | Error::ContestForbids(..) => (StatusCode::FORBIDDEN, Code::Forbidden),
        Error::NotFound(_) | Error::MisplacedCode(_) => (StatusCode::NOT_FOUND, Code::NotFound),
        Error::NotRanked => (StatusCode::NOT_FOUND, Code::NotRanked),
        Error::MethodNotAllowed => (StatusCode::METHOD_NOT_ALLOWED, Code::MethodNotAllowed),
        Error::StaleTurn { .. } | Error::Rewound(_) => (StatusCode::CONFLICT, Code::StaleTurn),
        Error::GameFinished(_) => (StatusCode::CONFLICT, Code::GameFinished),
        Error::GameActive | Error::GameGoing(_) => (StatusCode::CONFLICT, Code::GameActive),
        Error::CannotUndo(_) => (StatusCode::CONFLICT, Code::CannotUndo),
        Error::NameTaken | Error::EntrantNameTaken => (StatusCode::CONFLICT, Code::NameTaken),
        Error::SeedTaken => (StatusCode::CONFLICT, Code::SeedTaken),
        Error::TooManyGames => (StatusCode::CONFLICT, Code::TooManyGames),
        Error::ContestClosed(..) => (StatusCode::CONFLICT, Code::ContestClosed),
        Error::NoGamesLeft { .. } => (StatusCode::CONFLICT, Code::NoGamesLeft),
        Error::TooLarge { .. } => (StatusCode::PAYLOAD_TOO_LARGE, Code::TooLarge),
        Error::Invalid(_) | Error::BlockedWord | Error::WrongScope(_) => {
            (StatusCode::UNPROCESSABLE_ENTITY, Code::InvalidRequest)
        }
        Error::IllegalMove(_) => (StatusCode::UNPROCESSABLE_ENTITY, Code::IllegalMove),
        Error::RateLimited { .. } => (StatusCode::TOO_MANY_REQUESTS, Code::RateLimited),
        Error::Damaged(_) | Error::Internal(_) => (StatusCode::INTERNAL_SERVER_ERROR, Code::Internal),
        Error::Unavailable(_) | Error::ReviewPending | Error::Database(_) => {
            (StatusCode::SERVICE_UNAVAILABLE, Code::Unavailable)
        }
    };
    let game = error.game().map(|game| Box::new(view::game(game)));
    let title = status.canonical_reason().unwrap_or_default().into();
    let mut problem = Problem {
        status: status.as_u16(),
        title,
        code,
        detail: error.to_string(),
        game,
        turn: None,
        pending: None,
        reason: None,
    };
    match error {
        Error::IllegalMove(illegal) => problem.turn = Some(illegal.turn),
        Error::Barred(bar) => problem.reason = Some(reason_for(bar)),
        Error::BlockedWord => problem.reason = Some(Reason::BlockedWord),
        Error::WrongScope(_) => problem.reason = Some(Reason::WrongScope),
        Error::MisplacedCode(_) => problem.reason = Some(Reason::MisplacedCode),
        Error::ReviewPending => problem.pending = Some(true),
        Error::ContestForbids(reason, _) | Error::ContestClosed(reason, _) => problem.reason = Some(reason),
        Error::Database(error) => {
            tracing::warn!(%error, "the database failed");
            problem.detail = "the database cannot answer now".into();
        }
        Error::Damaged(error) => {
            tracing::error!(error, "a request failed; `twenty48 admin verify` lists damaged games")
        }
        Error::Internal(error) => {
            tracing::error!(error, "a request failed");
            problem.detail = "the server has a fault, which is in its log".into();
        }
        _ => {}
    }
    problem
}

fn reason_for(bar: Bar) -> Reason {
    match bar {
        Bar::Banned => Reason::Banned,
        Bar::NameLocked => Reason::NameLocked,
        Bar::InviteNeeded => Reason::InviteNeeded,
        Bar::WrongInvite => Reason::WrongInvite,
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let seconds = |wait: Duration| HeaderValue::from(wait.as_secs_f64().ceil() as u64);
        let extra = match self {
            Self::RateLimited { retry_after, .. } => Some((header::RETRY_AFTER, seconds(retry_after))),
            Self::Unavailable(_) | Self::ReviewPending | Self::Database(_) => {
                Some((header::RETRY_AFTER, HeaderValue::from(1)))
            }
            Self::NoToken | Self::UnknownToken => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            // The rest of the body is thrown away only up to a point, so the connection may not outlast it.
            Self::TooLarge { .. } => Some((header::CONNECTION, HeaderValue::from_static("close"))),
            _ => None,
        };
        let hang_up = matches!(self, Self::BodyLost);
        let problem = problem(self);
        let status = StatusCode::from_u16(problem.status).expect("the number came from a status");
        let mut response = (status, [(header::CONTENT_TYPE, PROBLEM_JSON)], Json(problem)).into_response();
        response.headers_mut().extend(extra);
        if hang_up {
            response.extensions_mut().insert(HangUp);
        }
        response
    }
}
