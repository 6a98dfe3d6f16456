//! Pairing a handheld by a code that it shows and a player confirms.

use serde_json::json;
use twenty48_protocol::{
    BoardName, Code, NewPlayer, PairingRequestWithToken, Period, Reason, Scope, TokenKind, TokenLabel,
};

use crate::harness::{App, MINUTE, Raw, SECOND, User, refused, replay};

async fn assert_gone(app: &App, by: &User, request: &PairingRequestWithToken) {
    assert_eq!(refused(app.anyone.pairing_request(&request.code).await, Code::NotFound).reason, None);
    assert_eq!(refused(by.confirm_pairing(&request.code).await, Code::NotFound).reason, None);
}

#[tokio::test]
async fn a_new_token_works_once_it_is_confirmed_and_then_only_adds_games() {
    let app = App::with(|config| config.site.invite_code = Some("sesame".into())).await;
    let ada = NewPlayer::new(Some("Ada".into()), false).with_invite(Some("sesame".into()));
    let ada = app.user(app.anyone.sign_up(&ada).await.unwrap());
    let request = app.raw.post("pairing-requests", "{}").await.json(201);
    let (code, token) = (request["code"].as_str().unwrap(), request["token"].as_str().unwrap());
    let (url, expires_at) = (format!("http://{}/pair/{code}", app.address()), "2027-01-06T12:10:00.000000Z");
    assert_eq!(request, json!({"code": code, "token": token, "url": url, "expires_at": expires_at}));
    assert_eq!(code.len(), 8);

    let handheld = app.anyone.with_token(token);
    let shown = app.raw.get(&format!("pairing-requests/{code}")).await.json(200);
    assert_eq!(shown, json!({"code": code, "merging": null, "expires_at": expires_at}));
    refused(handheld.me().await, Code::Unauthorized);
    app.clock.advance(SECOND);
    assert_eq!(ada.confirm_pairing(code).await.unwrap(), ada.player);
    assert_eq!(handheld.me().await.unwrap(), ada.player);
    assert_eq!(handheld.upload(&replay(1, 9)).await.unwrap().game.player.id, ada.id);
    refused(handheld.new_game().await, Code::Forbidden);
    let listed = &ada.tokens().await.unwrap()[1];
    assert_eq!((listed.scope, listed.kind), (Scope::Sync, Some(TokenKind::Handheld)));
}

#[tokio::test]
async fn the_link_leads_to_the_site_as_others_reach_it() {
    let page = async |raw: Raw| {
        let request = raw.post("pairing-requests", "").await.json(201);
        request["url"].as_str().unwrap().strip_suffix(request["code"].as_str().unwrap()).unwrap().to_owned()
    };
    let app = App::with(|config| config.trusted_proxies = vec!["127.0.0.1/32".parse().unwrap()]).await;
    let proxy = app.raw.header("x-forwarded-proto", "https").header("x-forwarded-prefix", "/fun");
    assert_eq!(page(proxy.header("x-forwarded-host", "example.org")).await, "https://example.org/fun/pair/");
    assert_eq!(page(proxy.header("x-forwarded-host", "localhost:8443")).await, "https://localhost:8443/fun/pair/");
    assert_eq!(page(proxy.header("x-forwarded-host", "a@b")).await, format!("http://{}/pair/", app.address()));
    let app = app.restart_with(|config| config.site.public_address = Some("https://example.org/2048".into())).await;
    assert_eq!(page(app.raw.clone()).await, "https://example.org/2048/pair/");
}

#[tokio::test]
async fn a_code_is_read_as_people_type_it() {
    let app = App::start().await;
    let code = app.anyone.request_pairing(false).await.unwrap().code;
    let (first, second) = code.split_at(4);
    let typed = [code.to_lowercase(), format!("{first} {second}"), format!("{first}\u{2013}{second}")];
    let ada = app.player("Ada").await;
    for typed in &typed {
        assert_eq!(app.anyone.pairing_request(typed).await.unwrap().code, code);
    }
    for wrong in ["AAAAAAAA", first, "ünïcödé!", "a/b?c"] {
        refused(app.anyone.pairing_request(wrong).await, Code::NotFound);
        refused(ada.confirm_pairing(wrong).await, Code::NotFound);
    }
    ada.confirm_pairing(&typed[2]).await.unwrap();
}

#[tokio::test]
async fn a_request_outlasts_a_restart_and_expires_after_ten_minutes() {
    let app = App::start().await;
    let ask = async || app.anyone.request_pairing(false).await.unwrap();
    let (early, late) = (ask().await, ask().await);
    let app = app.restart_after(10 * MINUTE - SECOND).await;
    let ada = app.player("Ada").await;
    ada.confirm_pairing(&early.code).await.unwrap();
    app.clock.advance(SECOND);
    assert_gone(&app, &ada, &early).await;
    assert_gone(&app, &ada, &late).await;
    assert_eq!(app.anyone.with_token(&early.token).me().await.unwrap(), ada.player);
    refused(app.anyone.with_token(&late.token).me().await, Code::Unauthorized);
}

#[tokio::test]
async fn only_the_same_player_can_confirm_again_and_that_changes_nothing() {
    let app = App::start().await;
    let (ada, bea, guest) = (app.player("Ada").await, app.player("Bea").await, app.player("Guest").await);
    guest.uploaded(1, 9).await;
    for request in [app.anyone.request_pairing(false).await.unwrap(), guest.request_pairing(true).await.unwrap()] {
        let first = ada.confirm_pairing(&request.code).await.unwrap();
        assert_eq!(ada.confirm_pairing(&request.code).await.unwrap(), first);
        assert_eq!(ada.tokens().await.unwrap().len(), 2);
        assert_gone(&app, &bea, &request).await;

        let handheld = app.anyone.with_token(&request.token);
        handheld.revoke_own_token().await.unwrap();
        ada.confirm_pairing(&request.code).await.unwrap();
        refused(handheld.me().await, Code::Unauthorized);
    }
}

#[tokio::test]
async fn of_players_who_confirm_at_once_one_gets_the_handheld() {
    let app = App::start().await;
    let request = app.anyone.request_pairing(false).await.unwrap();
    let confirm = async |name| app.player(name).await.confirm_pairing(&request.code).await.ok();
    let outcomes = futures_util::future::join_all(["Ada", "Bea", "Cy", "Di"].map(confirm)).await;
    let winners: Vec<_> = outcomes.into_iter().flatten().collect();
    assert_eq!(winners, [app.anyone.with_token(&request.token).me().await.unwrap()]);
}

#[tokio::test]
async fn a_refused_confirmation_leaves_the_request_good() {
    let app = App::start().await;
    let (ada, banned, guest) = (app.player("Ada").await, app.player("Eve").await, app.player("Guest").await);
    let (bot, other_handheld) = (app.bot("Bot").await, app.paired(&ada, Scope::Sync).await);
    app.admin().await.ban(&banned.player).await.unwrap();
    let merge = guest.request_pairing(true).await.unwrap();
    refused(guest.confirm_pairing(&merge.code).await, Code::InvalidRequest);
    for PairingRequestWithToken { code, .. } in [app.anyone.request_pairing(false).await.unwrap(), merge] {
        refused(app.anyone.confirm_pairing(&code).await, Code::Unauthorized);
        refused(other_handheld.confirm_pairing(&code).await, Code::Forbidden);
        refused(bot.confirm_pairing(&code).await, Code::Forbidden);
        assert_eq!(refused(banned.confirm_pairing(&code).await, Code::Forbidden).reason, Some(Reason::Banned));
        ada.raw.post(&format!("pairing-requests/{code}/confirm"), json!({"scope": "full"})).await.invalid(&["scope"]);
        ada.confirm_pairing(&code).await.unwrap();
    }
}

#[tokio::test]
async fn a_merge_is_shown_first_and_then_moves_the_games_and_keeps_the_token() {
    let app = App::start().await;
    let (ada, handheld) = (app.player("Ada").await, app.player("Handheld").await);
    let label = TokenLabel::new(Some(TokenKind::Browser), None);
    handheld.label_token(handheld.tokens().await.unwrap()[0].id, &label).await.unwrap();
    ada.uploaded(1, 5).await;
    let request = handheld.request_pairing(true).await.unwrap();
    assert_eq!(request.token, handheld.token);
    let best = handheld.uploaded(2, 60).await;
    let before = handheld.me().await.unwrap();
    assert_eq!((before.id, before.games), (handheld.id, 1));
    assert_eq!(app.anyone.pairing_request(&request.code).await.unwrap().merging, Some(before));

    let merged = ada.confirm_pairing(&request.code).await.unwrap();
    assert_eq!((merged.id, merged.games, merged.best_score), (ada.id, 2, best.score));
    assert_eq!(handheld.me().await.unwrap(), merged);
    refused(handheld.new_game().await, Code::Forbidden);
    refused(ada.player(handheld.id).await, Code::NotFound);
    assert_eq!(app.names(BoardName::Overall, Period::All).await, ["Ada"]);
    let kinds: Vec<_> = ada.tokens().await.unwrap().iter().map(|token| token.kind).collect();
    assert_eq!(kinds, [None, Some(TokenKind::Handheld)]);
    assert_eq!(app.admin().await.verify(&mut |_, _| {}).await.unwrap().faults, [""; 0]);
}

#[tokio::test]
async fn a_merge_that_could_not_be_made_cannot_be_asked_for() {
    let app = App::start().await;
    let (ada, banned, locked) = (app.player("Ada").await, app.player("Eve").await, app.player("Rude").await);
    let admin = app.admin().await;
    admin.ban(&banned.player).await.unwrap();
    admin.rename_and_lock(&locked.player, "Locked").await.unwrap();
    refused(app.anyone.request_pairing(true).await, Code::Unauthorized);
    refused(app.anyone.with_token("t48_unknown").request_pairing(true).await, Code::Unauthorized);
    refused(app.paired(&ada, Scope::Sync).await.request_pairing(true).await, Code::Forbidden);
    assert_eq!(refused(banned.request_pairing(true).await, Code::Forbidden).reason, Some(Reason::Banned));
    refused(locked.request_pairing(true).await, Code::InvalidRequest);
    refused(app.bot("Bot").await.request_pairing(true).await, Code::InvalidRequest);
    app.raw.post("pairing-requests", json!({"merge": "yes"})).await.invalid(&["merge", "true or false"]);

    // Without a merge, whatever token the handheld has makes no difference.
    let request = banned.request_pairing(false).await.unwrap();
    assert_ne!(request.token, banned.token);
    assert_eq!(app.anyone.pairing_request(&request.code).await.unwrap().merging, None);
}

#[tokio::test]
async fn a_request_to_merge_is_gone_once_its_token_could_not_make_it() {
    let app = App::start().await;
    let (ada, bea, admin) = (app.player("Ada").await, app.player("Bea").await, app.admin().await);
    for change in ["replaced", "revoked", "merged", "deleted", "banned", "locked"] {
        let handheld = app.player(change).await;
        let request = handheld.request_pairing(true).await.unwrap();
        match change {
            "replaced" => {
                let newer = handheld.request_pairing(true).await.unwrap();
                app.anyone.pairing_request(&newer.code).await.unwrap();
            }
            "revoked" => {
                app.paired(&handheld, Scope::Full).await;
                handheld.revoke_own_token().await.unwrap();
            }
            // The token is still a `full` one, and must not take its new player along.
            "merged" => {
                drop(handheld.claim_and_merge(&bea.create_pairing(Scope::Full).await.unwrap().code).await.unwrap())
            }
            "deleted" => handheld.delete_me().await.unwrap(),
            "banned" => assert!(admin.ban(&handheld.player).await.unwrap()),
            _ => drop(admin.rename_and_lock(&handheld.player, "Renamed").await.unwrap()),
        }
        assert_gone(&app, &ada, &request).await;
    }
}

#[tokio::test]
async fn a_code_for_the_other_way_of_pairing_is_told_apart_and_stays_good() {
    let app = App::start().await;
    let (ada, guest) = (app.player("Ada").await, app.player("Guest").await);
    let shown = app.anyone.request_pairing(false).await.unwrap().code;
    let made = ada.create_pairing(Scope::Full).await.unwrap().code;
    let problems = [
        refused(app.anyone.claim(&shown).await, Code::NotFound),
        refused(guest.claim_and_merge(&shown).await, Code::NotFound),
        refused(app.anyone.pairing_request(&made).await, Code::NotFound),
        refused(guest.confirm_pairing(&made).await, Code::NotFound),
    ];
    assert_eq!(problems.map(|problem| problem.reason), [Some(Reason::MisplacedCode); 4]);
    ada.confirm_pairing(&shown).await.unwrap();
    app.anyone.claim(&made).await.unwrap();
    assert_eq!(refused(app.anyone.claim(&shown).await, Code::NotFound).reason, None);
}
