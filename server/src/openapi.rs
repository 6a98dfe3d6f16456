//! The parts of the OpenAPI document that no single route gives.

use std::sync::Arc;

use axum::{
    body::Bytes,
    http::header,
    routing::{MethodRouter, get},
};
use twenty48_protocol::Problem;
use utoipa::openapi::{
    ContentBuilder, OpenApi, Ref, ResponseBuilder,
    security::{Http, HttpAuthScheme, SecurityScheme},
};

use crate::web::{app::App, problem::PROBLEM_JSON, query::NoQuery};

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "twenty48",
        version = "1",
        description = "Play 2048, ask an engine for hints, and read the leaderboard.\n\n\
            Sign up with `POST /api/v1/players`, give its `token` to **Authorize**, and start a game. A body is JSON \
            whatever its `Content-Type`, a null stands for an absent key, words match in any letter case, and an \
            unknown key is refused by name. A success reply to a change is sent only once the change is on disk.",
    ),
    components(schemas(Problem))
)]
struct Outline;

pub(crate) fn outline() -> OpenApi {
    let mut outline = <Outline as utoipa::OpenApi>::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    outline.components.get_or_insert_default().add_security_scheme("token", bearer);
    outline
}

/// Adds the problems that any route can give, and serves the result.
pub(crate) fn route(mut document: OpenApi) -> MethodRouter<Arc<App>> {
    let paths = document.paths.paths.values_mut();
    for operation in paths.flat_map(|path| [&mut path.get, &mut path.post, &mut path.patch, &mut path.delete]).flatten()
    {
        for (statuses, description) in [
            ("4XX", "Refused, and nothing changed. Match on `code`."),
            ("5XX", "Failed. A change may or may not have been made, so retry with `turn`."),
        ] {
            let problem = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
            let response = ResponseBuilder::new().description(description).content(PROBLEM_JSON, problem);
            operation.responses.responses.insert(statuses.into(), response.into());
        }
    }
    let json = Bytes::from(document.to_json().expect("the document is plain data"));
    get(async move |_: NoQuery| ([(header::CONTENT_TYPE, "application/json")], json))
}
