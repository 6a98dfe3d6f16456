//! Input as people type it, and the errors for what cannot be read.

use serde_json::json;
use twenty48_protocol::{Direction, Uuid};

use crate::harness::{App, Reply, seed};

/// Every route that takes a token, with `{}` for an id.
const WITH_TOKEN: [(&str, &str); 14] = [
    ("GET", "players/me"),
    ("PATCH", "players/me"),
    ("DELETE", "players/me"),
    ("POST", "pairings"),
    ("GET", "players/me/tokens"),
    ("DELETE", "players/me/tokens/{}"),
    ("DELETE", "players/me/token"),
    ("POST", "pairing-requests/{}/confirm"),
    ("POST", "games"),
    ("POST", "games/{}/moves"),
    ("POST", "games/{}/undo"),
    ("POST", "games/{}/resign"),
    ("POST", "games/{}/hint"),
    ("POST", "replays"),
];
const OPEN: [(&str, &str); 16] = [
    ("POST", "players"),
    ("GET", "players/{}"),
    ("GET", "players/{}/games"),
    ("GET", "players/{}/stats"),
    ("GET", "players/{}/scores"),
    ("POST", "pairings/{}/claim"),
    ("POST", "pairing-requests"),
    ("GET", "pairing-requests/{}"),
    ("POST", "proofs"),
    ("GET", "games"),
    ("GET", "games/{}"),
    ("GET", "games/{}/replay"),
    ("GET", "games/{}/review"),
    ("GET", "games/{}/frames"),
    ("POST", "analysis"),
    ("GET", "leaderboard"),
];

#[tokio::test]
async fn a_move_reads_the_same_however_it_is_typed() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let expected = ada.play(&ada.practice(seed(1)).await.unwrap(), Direction::Left).await.unwrap();
    assert!(expected.moved);
    for (content_type, body) in [
        ("application/x-www-form-urlencoded", r#"{"direction": "left"}"#),
        ("text/plain; charset=latin1", r#"{"direction": " Left\t"}"#),
        ("application/json", "\u{feff}{\r\n\"direction\": \"LEFT\", \"turn\": null\r\n}\r\n"),
        ("", r#"{"turn": 0, "direction": "l"}"#),
        ("application/json", r#"{"turn": 0.0, "direction": " L "}"#),
    ] {
        let path = format!("games/{}/moves", ada.practice(seed(1)).await.unwrap().id);
        let reply = ada.raw.header("content-type", content_type).post(&path, body).await.json(200);
        assert_eq!(reply["game"]["board"], json!(expected.game.board), "{body}");
    }
}

#[tokio::test]
async fn an_empty_body_and_null_keys_are_an_empty_object() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    for body in ["", " \r\n", "\u{feff}", "{}", r#"{"seed": null}"#] {
        assert_eq!(ada.raw.post("games", body).await.json(201)["mode"], "ranked");
    }
    assert_eq!(app.raw.post("players", json!({"name": null, "bot": null})).await.json(201)["bot"], false);
    for (path, key) in [("pairings", "scope"), ("analysis", "board"), ("replays", "version")] {
        ada.raw.post(path, "").await.invalid(&[key]);
    }
    ada.raw.send("PATCH", "players/me", br#"{"name": null}"#).await.invalid(&["name"]);
}

#[tokio::test]
async fn words_ids_and_the_bearer_scheme_match_in_any_case() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let page = app.raw.get("leaderboard?board=+Online%20&period=WEEK&limit=5").await.json(200);
    assert_eq!((&page["board"], &page["period"]), (&json!("online"), &json!("week")));
    ada.new_game().await.unwrap();
    let games = format!("players/{}/games", ada.id.to_string().to_uppercase());
    assert_eq!(app.raw.get(&format!("{games}?status=%20FINISHED")).await.json(200), json!({"games": [], "next": null}));
    app.raw.header("authorization", &format!("bearer {}", ada.token)).get("players/me").await.json(200);
}

#[tokio::test]
async fn a_body_that_is_not_json_is_malformed() {
    let app = App::start().await;
    let deep = "[".repeat(5000);
    for body in
        [&b"{name: Ada}"[..], b"name=Ada", b"{\"name\": \"Ada\"", b"{} {}", b"{\"name\": \"\xff\"}", deep.as_bytes()]
    {
        app.raw.send("POST", "players", body).await.refused(400, "malformed");
    }
    for body in ["[]", "[\"Ada\", false]", "7", "\"Ada\""] {
        app.raw.post("players", body).await.invalid(&["object"]);
    }
}

#[tokio::test]
async fn a_wrong_value_is_named_with_what_it_takes() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.new_game().await.unwrap();
    let moves = format!("games/{}/moves", game.id);
    for direction in [json!("north"), json!(""), json!("le"), json!(3)] {
        ada.raw.post(&moves, json!({"direction": direction})).await.invalid(&["direction", "left"]);
    }
    for turn in [json!(-1), json!(0.5), json!("zero"), json!(1e30), json!(4_294_967_296_u64), json!([])] {
        ada.raw.post(&moves, json!({"direction": "up", "turn": turn})).await.invalid(&["turn", "number"]);
    }
    ada.raw.post(&moves, "").await.invalid(&["direction"]);
    ada.raw.post("games", json!({"seed": "abc"})).await.invalid(&["seed", "64"]);
    ada.raw.post("pairings", json!({"scope": "all"})).await.invalid(&["scope", "sync", "full"]);
    ada.raw.post("players", json!({"bot": "yes"})).await.invalid(&["bot", "true"]);
    ada.raw.post("players", json!({"name": 7})).await.invalid(&["name"]);
    ada.raw.get(&format!("players/{}/games?status=over", ada.id)).await.invalid(&["status", "finished"]);
    assert_eq!(ada.game(game.id).await.unwrap(), game);
}

#[tokio::test]
async fn every_route_refuses_unknown_keys_and_parameters_by_name() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.step(&ada.practice(seed(1)).await.unwrap()).await;
    for (method, path) in WITH_TOKEN.into_iter().chain(OPEN) {
        let path = path.replace("{}", &if path.starts_with("games") { game.id } else { ada.id }.to_string());
        ada.raw.send(method, &format!("{path}?tpyo=1"), b"").await.invalid(&["tpyo"]);
        if matches!(method, "POST" | "PATCH") && path != "replays" {
            ada.raw.send(method, &path, br#"{"tpyo": 1}"#).await.invalid(&["tpyo"]);
        }
    }
    assert_eq!((ada.game(game.id).await.unwrap(), ada.me().await.unwrap()), (game, ada.player));
}

#[tokio::test]
async fn every_list_refuses_a_wrong_limit_or_cursor() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let frames = format!("games/{}/frames", ada.uploaded(1, 5).await.id);
    for list in ["games", "leaderboard", &format!("players/{}/games", ada.id), &frames] {
        for limit in ["0", "101", "-1", "ten", "1.5", "99999999999999999999"] {
            app.raw.get(&format!("{list}?limit={limit}")).await.invalid(&["limit", "100"]);
        }
        for cursor in ["nonsense", "%00", "%FF", "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"] {
            app.raw.get(&format!("{list}?cursor={cursor}")).await.invalid(&["cursor"]);
        }
        app.raw.get(&format!("{list}?limit=1")).await.json(200);
        app.raw.get(&format!("{list}?limit=100")).await.json(200);
    }
}

#[tokio::test]
async fn the_tokens_fault_comes_first_and_the_games_state_last() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let strangers = [app.raw.clone(), app.raw.token("unknown"), app.raw.header("authorization", "Basic QWRhOg==")];
    for (method, path) in WITH_TOKEN {
        for stranger in &strangers {
            let path = format!("{}?tpyo=1", path.replace("{}", "42"));
            stranger.send(method, &path, b"{not json").await.refused(401, "unauthorized");
        }
    }
    let finished = format!("games/{}/moves", ada.short_game().await.id);
    ada.raw.post(&finished, json!({"direction": "north"})).await.invalid(&["direction"]);
    let bea = app.player("Bea").await;
    bea.raw.post(&finished, json!({"direction": "up", "turn": 999})).await.refused(403, "forbidden");
}

#[tokio::test]
async fn unknown_routes_ids_and_methods_are_problems() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    for path in ["nothing", "/api", "/api/", "/api/v1", "/api/v2/games", "games/42/more"] {
        app.raw.get(path).await.refused(404, "not_found");
    }
    for (method, path) in WITH_TOKEN.into_iter().chain(OPEN).filter(|(_, path)| path.contains("{}")) {
        let body = if path.ends_with("moves") { r#"{"direction": "up"}"# } else { "" };
        for id in ["42", "%FF", "%00", &Uuid::max().to_string()] {
            ada.raw.send(method, &path.replace("{}", id), body.as_bytes()).await.refused(404, "not_found");
        }
    }
    for (method, path, allowed) in
        [("PUT", "games", "POST"), ("GET", "analysis", "POST"), ("POST", "leaderboard", "GET")]
    {
        let reply = app.raw.send(method, path, b"").await;
        reply.refused(405, "method_not_allowed");
        assert!(reply.header("allow").contains(allowed));
    }
}

#[tokio::test]
async fn a_body_may_come_in_chunks() {
    let app = App::start().await;
    let head = app.raw.head("POST", "players", "transfer-encoding: chunked");
    let request = format!("{head}8\r\n{{\"name\":\r\n6\r\n\"Ada\"}}\r\n0\r\n\r\n");
    assert_eq!(Reply::read(&mut app.raw.write(request.as_bytes()).await).await.json(201)["name"], "Ada");
}

#[tokio::test]
async fn any_origin_may_call_with_a_token_and_read_retry_after() {
    let app = App::start().await;
    let browser = app.raw.header("origin", "http://localhost:1");
    let preflight = browser
        .header("access-control-request-method", "PATCH")
        .header("access-control-request-headers", "authorization,content-type")
        .send("OPTIONS", "players/me", b"")
        .await;
    assert!(preflight.status < 300 && preflight.header("access-control-allow-headers").contains("authorization"));
    let methods = preflight.header("access-control-allow-methods");
    assert!(methods == "*" || methods.contains("PATCH"));
    for reply in [browser.post("players", "").await, browser.get("players/me").await, browser.get("nothing").await] {
        assert_eq!((reply.header("access-control-allow-origin"), reply.header("set-cookie")), ("*", ""));
        assert!(reply.header("access-control-expose-headers").to_lowercase().contains("retry-after"));
    }
}
