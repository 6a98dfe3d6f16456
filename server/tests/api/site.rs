//! What a site says about itself, and its invite code.

use std::net::SocketAddr;

use serde_json::json;
use twenty48_protocol::{BoardName, Code, NewPlayer, Reason, Scope};

use crate::harness::{App, MINUTE, Raw, refused};

#[tokio::test]
async fn a_site_that_only_its_own_machine_can_reach_has_no_address() {
    let app = App::start().await;
    let site =
        json!({"name": "twenty48", "contact": null, "address": null, "default_board": "overall", "invite_only": false});
    assert_eq!(app.raw.get("site").await.json(200), site);
    assert_eq!(app.raw.header("x-forwarded-host", "2048.example.org").get("site").await.json(200), site);
}

#[tokio::test]
async fn behind_a_trusted_proxy_the_address_is_the_one_that_the_visitor_used() {
    let app = App::with(|config| config.trusted_proxies = vec!["127.0.0.1/32".parse().unwrap()]).await;
    assert_eq!(app.anyone.site().await.unwrap().address, None);
    let proxy = app.raw.header("x-forwarded-host", "2048.example.org:8443, inner");
    assert_eq!(proxy.get("site").await.json(200)["address"], "http://2048.example.org:8443");
    let tls = proxy.header("x-forwarded-proto", "HTTPS");
    assert_eq!(tls.get("site").await.json(200)["address"], "https://2048.example.org:8443");
}

#[tokio::test]
async fn on_every_interface_the_address_is_the_machines_own_on_its_network() {
    let app = App::with(|config| config.listen = SocketAddr::from(([0, 0, 0, 0], 0))).await;
    let port = app.address().port();
    let local = Raw::new(SocketAddr::from(([127, 0, 0, 1], port)));
    let own = if_addrs::get_if_addrs().unwrap().into_iter();
    let own = own.filter(|own| own.ip().is_ipv4() && own.is_oper_up() && !own.is_loopback() && !own.is_link_local());
    let own: Vec<_> = own.map(|own| json!(format!("http://{}:{port}", own.ip()))).collect();
    let address = &local.get("site").await.json(200)["address"];
    assert!(if own.is_empty() { address.is_null() } else { own.contains(address) }, "{address} of {own:?}");
}

#[tokio::test]
async fn the_operators_words_are_in_the_reply_and_stay_text_in_the_pages() {
    let app = App::with(|config| {
        config.site.name = "Hill <School> {{main}}".into();
        config.site.contact = Some("\"Ms Ng\" <ng@example.org>".into());
        config.site.public_address = Some("https://2048.example.org".into());
        config.site.default_board = BoardName::Online;
    })
    .await;
    let site = app.anyone.site().await.unwrap();
    assert_eq!((&*site.name, site.default_board), ("Hill <School> {{main}}", BoardName::Online));
    assert_eq!(site.contact.unwrap(), "\"Ms Ng\" <ng@example.org>");
    assert_eq!(site.address.unwrap(), "https://2048.example.org");
    for path in ["/leaderboard", "/nothing"] {
        let html = app.raw.get(path).await.text();
        assert!(html.contains(" · Hill &lt;School&gt; {{main}}</title>") && !html.contains("<School>"), "{html}");
        assert!(html.contains("&quot;Ms Ng&quot; &lt;ng@example.org&gt;"), "{html}");
    }
    assert_eq!(app.raw.get("leaderboard").await.json(200)["board"], "overall", "as released clients expect");
}

fn invited(code: &str) -> NewPlayer {
    NewPlayer::new(None, false).with_invite(Some(code.into()))
}

#[tokio::test]
async fn signing_up_needs_the_invite_code_however_it_is_typed_and_pairing_does_not() {
    let app = App::with(|config| config.site.invite_code = Some("Grüne Wiese-7".into())).await;
    assert!(app.anyone.site().await.unwrap().invite_only);
    assert_eq!(refused(app.anyone.create_bot(None).await, Code::Forbidden).reason, Some(Reason::InviteNeeded));
    for (code, reason) in [(" ", Reason::InviteNeeded), ("Grüne Wiese", Reason::WrongInvite)] {
        assert_eq!(refused(app.anyone.sign_up(&invited(code)).await, Code::Forbidden).reason, Some(reason));
    }
    for code in ["Grüne Wiese-7", " GRU\u{308}NEWIESE \u{2013} 7\r\n"] {
        let member = app.user(app.anyone.sign_up(&invited(code)).await.unwrap());
        assert_eq!(app.paired(&member, Scope::Sync).await.id, member.id);
    }
    App::start().await.anyone.sign_up(&invited("an open site ignores it")).await.unwrap();
}

#[tokio::test]
async fn only_wrong_invite_codes_use_up_an_addresss_guesses() {
    let app = App::with(|config| (config.site.invite_code, config.rate_limits) = (Some("right".into()), true)).await;
    for _ in 0..99 {
        refused(app.anyone.sign_up(&invited("wrong")).await, Code::Forbidden);
    }
    for _ in 0..3 {
        refused(app.anyone.create_player(None).await, Code::Forbidden);
        app.anyone.sign_up(&invited("right")).await.unwrap();
    }
    refused(app.anyone.sign_up(&invited("wrong")).await, Code::Forbidden);
    refused(app.anyone.sign_up(&invited("right")).await, Code::RateLimited);
    app.clock.advance(MINUTE);
    app.anyone.sign_up(&invited("right")).await.unwrap();
}
