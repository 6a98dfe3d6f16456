//! What is served outside the API.

use crate::harness::App;

const PAGES: &[&str] = &[
    "/",
    "/leaderboard",
    "/analysis",
    "/docs",
    "/docs/",
    "/offline",
    "/leaderboard/",
    "/contests/any/host/",
    "/games/any",
    "/players/any",
    "/players/me",
    "/contests",
    "/contests/any",
    "/contests/any/host",
    "/contests/any/projector",
    "/join",
    "/Join/",
    "/JOIN/k7m%202qx",
    "/pair",
    "/Pair/",
    "/PAIR/k7m2-qx9d",
];

/// What a page's tags load or link to.
fn addresses<'a>(html: &'a str, tags: &[&str]) -> Vec<&'a str> {
    let tags = html.split('<').filter(|tag| tags.iter().any(|name| tag.starts_with(name)));
    tags.flat_map(|tag| [" src=\"", " href=\""].map(|key| tag.split_once(key)?.1.split('"').next())).flatten().collect()
}

#[tokio::test]
async fn health_is_ok_and_an_unknown_page_is_not() {
    let app = App::start().await;
    assert_eq!(app.raw.get("/healthz").await.status, 200);
    for path in [
        "/nothing",
        "/static/../Cargo.toml",
        "/static/%2e%2e%2fCargo.toml",
        "/static/css/",
        "/docs/nothing",
        "/metrics",
    ] {
        assert_eq!(app.raw.get(path).await.status, 404, "{path}");
    }
}

#[tokio::test]
async fn pages_load_only_files_that_this_server_has() {
    let app = App::start().await;
    for path in PAGES {
        let page = app.raw.get(path).await;
        assert!(page.status == 200 && page.header("content-type").starts_with("text/html"), "{path}");
        let policy = page.header("content-security-policy");
        assert!(policy.contains("default-src") && !policy.contains("unsafe-eval"), "{path}: {policy}");
        assert_eq!(page.header("x-content-type-options"), "nosniff");

        let html = page.text();
        let folders = path.matches('/').count() - 1;
        assert_eq!(addresses(&html, &["base"]), [if folders == 0 { "./".into() } else { "../".repeat(folders) }]);
        assert_eq!(addresses(&html, &["a "]).into_iter().find(|link| link.starts_with('/')), None, "{path}");
        let files = addresses(&html, &["script", "link", "img"]);
        assert!(!files.is_empty(), "{path}");
        for file in files.into_iter().filter(|file| !file.starts_with("data:")) {
            assert!(!file.starts_with('/') && !file.contains(':'), "{path} loads {file}");
            let reply = app.raw.get(&format!("/{file}")).await;
            assert_eq!(reply.status, 200, "{path} loads {file}");
            for (extension, media_type) in [(".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg")] {
                assert!(!file.ends_with(extension) || reply.header("content-type").starts_with(media_type), "{file}");
            }
        }
    }
}

#[tokio::test]
async fn a_link_preview_names_the_game_or_player_and_keeps_a_name_as_text() {
    let app = App::start().await;
    let player = app.player("<b>\"{{main}}&").await;
    let game = player.new_game().await.unwrap();
    let name = "&lt;b&gt;&quot;{{main}}&amp;";
    for (path, title) in [
        ("/leaderboard".into(), "Leaderboard".into()),
        ("/games/any".into(), "Game".into()),
        (format!("/games/{}", game.id), format!("{name}’s game")),
        (format!("/players/{}", game.player.id), name.into()),
    ] {
        let html = app.raw.get(&path).await.text();
        assert!(html.contains(&format!("<title>{title} · twenty48</title>")), "{html}");
        assert!(html.contains(&format!("<meta property=\"og:title\" content=\"{title}\">")), "{html}");
        assert_eq!(html.matches("<main").count(), 1, "{path}");
    }
}

#[tokio::test]
async fn a_cache_must_ask_again_and_is_told_when_nothing_changed() {
    let app = App::start().await;
    let mut tags = Vec::new();
    for path in ["/", "/leaderboard", "/service-worker.js", "/static/play/main.js", "/static/v-older/lib/api.js"] {
        let first = app.raw.get(path).await;
        let tag = first.header("etag");
        assert!(first.header("cache-control").contains("no-cache") && !tags.contains(&tag.to_owned()), "{path}");
        for sent in [tag, &format!("\"other\", {tag}")] {
            let again = app.raw.header("if-none-match", sent).get(path).await;
            assert_eq!((again.status, again.body.len(), again.header("etag")), (304, 0, tag));
        }
        assert_eq!(app.raw.header("if-none-match", "\"other\"").get(path).await.body, first.body);
        tags.push(tag.to_owned());
    }
}

#[tokio::test]
async fn the_files_that_a_page_names_carry_their_version_and_are_kept_for_good() {
    let app = App::start().await;
    let home = app.raw.get("/").await.text();
    for file in addresses(&home, &["script", "link"]).into_iter().filter(|file| !file.starts_with("manifest")) {
        assert!(file.starts_with("static/v-"), "{file}");
        assert!(app.raw.get(&format!("/{file}")).await.header("cache-control").contains("immutable"), "{file}");
    }
}

#[tokio::test]
async fn a_site_under_a_path_answers_with_or_without_it_and_forgives_a_last_slash() {
    let app = App::with(|config| config.site.public_address = Some("https://example.org/fun/2048".into())).await;
    for path in ["/", "/leaderboard/", "/api/v1/site", "/api/v1/leaderboard/?limit=1", "/healthz/", "/static/icon.svg"]
    {
        for prefix in ["", "/fun/2048"] {
            assert_eq!(app.raw.get(&format!("{prefix}{path}")).await.status, 200, "{prefix}{path}");
        }
    }
    let bare = app.raw.get("/fun/2048?seed=a+b").await;
    assert_eq!((bare.status, bare.header("location")), (307, "./2048/?seed=a+b"));
    assert_eq!(addresses(&app.raw.get("/fun/2048/no/such/page").await.text(), &["base"]), ["../../"]);
    app.raw.get("/fun/2048/api/v1/leaderboard/?limit=0").await.invalid(&["limit"]);
}

#[tokio::test]
async fn pages_are_compressed_for_those_who_ask() {
    let app = App::start().await;
    let (plain, packed) = (app.raw.get("/").await, app.raw.header("accept-encoding", "gzip").get("/").await);
    assert_eq!((plain.header("content-encoding"), packed.header("content-encoding")), ("", "gzip"));
    assert!(packed.body.len() < plain.body.len() && packed.header("vary").contains("accept-encoding"));
    let head = app.raw.send("HEAD", "/", b"").await;
    assert_eq!((head.status, head.body.len()), (200, 0));
}

#[tokio::test]
async fn a_qr_code_is_a_picture_without_its_text_and_a_long_text_is_refused() {
    let app = App::start().await;
    let picture = app.raw.get("/qr.svg?text=%3Cscript%3E").await;
    assert_eq!((picture.status, picture.header("content-type")), (200, "image/svg+xml"));
    assert!(picture.text().contains("<svg") && !picture.text().contains("script"));
    for (query, status) in [("x".repeat(300), 200), ("x".repeat(301), 422), (String::new(), 422)] {
        assert_eq!(app.raw.get(&format!("/qr.svg?text={query}")).await.status, status, "{} bytes", query.len());
    }
}
