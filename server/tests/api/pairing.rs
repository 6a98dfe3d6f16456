//! Pairing codes, scopes, merging and revoking.

use serde_json::json;
use twenty48_client::Page;
use twenty48_protocol::{BoardName, Code, Period, Scope, TokenKind, TokenLabel, Uuid};

use crate::harness::{App, MINUTE, SECOND, refused, start_time};

#[tokio::test]
async fn a_code_is_good_for_one_claim_in_any_case() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let pairing = ada.raw.post("pairings", json!({"scope": " FULL "})).await.json(201);
    let code = pairing["code"].as_str().unwrap();
    let expires_at = "2027-01-06T12:10:00.000000Z";
    assert_eq!(pairing, json!({"id": pairing["id"], "code": code, "scope": "full", "expires_at": expires_at}));

    let browser = app.user(app.anyone.claim(&code.to_lowercase()).await.unwrap());
    assert_ne!(browser.token, ada.token);
    assert_eq!(browser.player, ada.player);
    browser.step(&ada.new_game().await.unwrap()).await;
    for code in [code, "AAAAAAAA", "short", "ünïcödé!", "a/b?c"] {
        refused(app.anyone.claim(code).await, Code::NotFound);
    }
}

#[tokio::test]
async fn codes_have_no_characters_that_look_alike() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let mut codes = String::new();
    for _ in 0..40 {
        let code = ada.create_pairing(Scope::Sync).await.unwrap().code;
        assert!(code.len() == 8 && code.bytes().all(|byte| byte.is_ascii_alphanumeric()), "{code}");
        codes += &code.to_uppercase();
    }
    for alike in ["0O", "1I", "1L"] {
        assert!(!alike.chars().all(|character| codes.contains(character)), "{alike}");
    }
}

#[tokio::test]
async fn a_code_expires_after_ten_minutes() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let (early, late) =
        (ada.create_pairing(Scope::Sync).await.unwrap(), ada.create_pairing(Scope::Sync).await.unwrap());
    app.clock.advance(10 * MINUTE - SECOND);
    app.anyone.claim(&early.code).await.unwrap();
    app.clock.advance(2 * SECOND);
    refused(app.anyone.claim(&late.code).await, Code::NotFound);
}

#[tokio::test]
async fn a_sync_token_uploads_and_reads_its_player_and_no_more() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let handheld = app.paired(&ada, Scope::Sync).await;
    assert_eq!(handheld.uploaded(1, 9).await.player.id, ada.id);
    assert_eq!(handheld.me().await.unwrap().games, 1);

    let game = ada.new_game().await.unwrap();
    refused(handheld.new_game().await, Code::Forbidden);
    refused(handheld.play(&game, game.legal_moves[0]).await, Code::Forbidden);
    refused(handheld.undo(&game).await, Code::Forbidden);
    refused(handheld.hint(game.id, None, None).await, Code::Forbidden);
    refused(handheld.resign(game.id).await, Code::Forbidden);
    refused(handheld.rename("Mallory").await, Code::Forbidden);
    refused(handheld.delete_me().await, Code::Forbidden);
    refused(handheld.create_pairing(Scope::Full).await, Code::Forbidden);
    refused(handheld.tokens().await, Code::Forbidden);
    refused(handheld.revoke_token(ada.tokens().await.unwrap()[1].id).await, Code::Forbidden);
    let code = app.player("Bea").await.create_pairing(Scope::Full).await.unwrap().code;
    refused(handheld.claim_and_merge(&code).await, Code::Forbidden);
    let mut socket = app.raw.game_socket(game.id).await;
    socket.ask(json!({"type": "auth", "token": handheld.token})).await;
    assert_eq!(socket.ask(json!({"type": "resign"})).await["type"], "error");
    assert_eq!(ada.game(game.id).await.unwrap(), game);
}

#[tokio::test]
async fn a_merge_moves_the_games_and_keeps_the_token() {
    let app = App::start().await;
    let (ada, handheld) = (app.player("Ada").await, app.player("Handheld").await);
    let other_device = app.paired(&handheld, Scope::Full).await;
    ada.uploaded(1, 5).await;
    let best = handheld.uploaded(2, 60).await;
    let active = handheld.step(&handheld.new_game().await.unwrap()).await;

    let code = ada.create_pairing(Scope::Sync).await.unwrap().code;
    let merged = handheld.claim_and_merge(&code).await.unwrap();
    assert_eq!((merged.player.id, &merged.token), (ada.id, &handheld.token));
    assert_eq!((merged.player.games, merged.player.best_score), (2, best.score));
    assert_eq!(handheld.me().await.unwrap(), merged.player);
    refused(handheld.new_game().await, Code::Forbidden);
    refused(other_device.me().await, Code::Unauthorized);
    refused(ada.player(handheld.id).await, Code::NotFound);
    assert_eq!(ada.step(&active).await.player.name, "Ada");
    assert_eq!(ada.games_of(ada.id, None, Page::first(9)).await.unwrap().games.len(), 3);
    assert_eq!(app.names(BoardName::Overall, Period::All).await, ["Ada"]);
    assert_eq!(handheld.uploaded(2, 60).await.id, best.id, "an upload from before the merge can still be retried");
}

#[tokio::test]
async fn only_the_same_merge_can_be_repeated_and_only_until_the_code_expires() {
    let app = App::start().await;
    let (ada, handheld) = (app.player("Ada").await, app.player("Handheld").await);
    let code = ada.create_pairing(Scope::Sync).await.unwrap().code;
    let merged = handheld.claim_and_merge(&code).await.unwrap();
    assert_eq!(handheld.claim_and_merge(&code).await.unwrap(), merged);
    refused(app.anyone.claim(&code).await, Code::NotFound);
    refused(app.player("Bea").await.claim_and_merge(&code).await, Code::NotFound);
    app.clock.advance(11 * MINUTE);
    let late = handheld.claim_and_merge(&code).await.unwrap_err();
    assert!(matches!(late.code(), Some(Code::NotFound | Code::Forbidden)), "{late}");
}

#[tokio::test]
async fn a_refused_merge_leaves_the_code_unused() {
    let app = App::start().await;
    let (ada, bot) = (app.player("Ada").await, app.bot("Bot").await);
    let code = ada.create_pairing(Scope::Full).await.unwrap().code;
    let bots_code = bot.create_pairing(Scope::Full).await.unwrap().code;
    refused(app.anyone.claim_and_merge(&code).await, Code::Unauthorized);
    refused(ada.claim_and_merge(&code).await, Code::InvalidRequest);
    refused(bot.claim_and_merge(&code).await, Code::InvalidRequest);
    refused(ada.claim_and_merge(&bots_code).await, Code::InvalidRequest);
    assert_eq!(app.anyone.claim(&code).await.unwrap().player, ada.player);
    assert_eq!(app.anyone.claim(&bots_code).await.unwrap().player, bot.player);
}

#[tokio::test]
async fn tokens_are_listed_and_revoked_but_not_the_last_full_one() {
    let app = App::start().await;
    let (ada, bea) = (app.player("Ada").await, app.player("Bea").await);
    app.clock.advance(SECOND);
    let handheld = app.paired(&ada, Scope::Sync).await;
    app.clock.advance(SECOND);
    let browser = app.paired(&ada, Scope::Full).await;
    let tokens = browser.tokens().await.unwrap();
    let listed: Vec<_> = tokens.iter().map(|token| (token.scope, token.current, token.created_at)).collect();
    let at = |seconds: u32| start_time() + seconds * SECOND;
    assert_eq!(listed, [(Scope::Full, false, at(0)), (Scope::Sync, false, at(1)), (Scope::Full, true, at(2))]);

    refused(bea.revoke_token(tokens[0].id).await, Code::NotFound);
    refused(ada.revoke_token(Uuid::nil()).await, Code::NotFound);
    browser.revoke_token(tokens[2].id).await.unwrap();
    refused(browser.me().await, Code::Unauthorized);
    refused(ada.revoke_token(tokens[0].id).await, Code::Forbidden);
    ada.revoke_token(tokens[1].id).await.unwrap();
    refused(handheld.me().await, Code::Unauthorized);
    assert_eq!(ada.tokens().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_claim_that_names_another_scope_leaves_the_code_good() {
    let app = App::start().await;
    let (ada, guest) = (app.player("Ada").await, app.player("Guest").await);
    for (scope, other) in [(Scope::Sync, Scope::Full), (Scope::Full, Scope::Sync)] {
        let code = ada.create_pairing(scope).await.unwrap().code;
        let path = format!("pairings/{code}/claim");
        for merge in [false, true] {
            let refusal = guest.raw.post(&path, json!({"scope": other, "merge": merge})).await;
            assert_eq!(refusal.refused(422, "invalid_request")["reason"], "wrong_scope");
        }
        assert_eq!(guest.me().await.unwrap().name, "Guest");
        assert_eq!(app.anyone.claim_with_scope(&code, scope).await.unwrap().player.id, ada.id);
    }
}

#[tokio::test]
async fn a_token_of_any_scope_revokes_itself_unless_it_is_the_last_full_one() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let (handheld, browser) = (app.paired(&ada, Scope::Sync).await, app.paired(&ada, Scope::Full).await);
    handheld.uploaded(1, 9).await;
    for device in [handheld, browser] {
        assert_eq!(device.raw.send("DELETE", "players/me/token", b"").await.status, 204);
        refused(device.me().await, Code::Unauthorized);
        refused(device.revoke_own_token().await, Code::Unauthorized);
    }
    refused(ada.revoke_own_token().await, Code::Forbidden);
    assert_eq!((ada.me().await.unwrap().games, ada.tokens().await.unwrap().len()), (1, 1));
}

#[tokio::test]
async fn a_claim_with_a_retry_key_can_be_repeated_by_its_sender_alone_for_ten_minutes() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let path = format!("pairings/{}/claim", ada.create_pairing(Scope::Full).await.unwrap().code);
    let claim = json!({"retry_key": Uuid::from_u128(7)});
    let first = app.raw.post(&path, &claim).await.json(200);
    assert_eq!(app.raw.post(&path, &claim).await.json(200), first);
    for other in [json!({}), json!({"retry_key": Uuid::from_u128(8)})] {
        app.raw.post(&path, other).await.refused(404, "not_found");
    }
    let tokens = app.anyone.with_token(first["token"].as_str().unwrap()).tokens().await.unwrap();
    assert_eq!(tokens.len(), 2);
    app.raw
        .post(&path, json!({"retry_key": claim["retry_key"], "scope": "sync"}))
        .await
        .refused(422, "invalid_request");
    app.clock.advance(10 * MINUTE);
    app.raw.post(&path, &claim).await.refused(404, "not_found");
}

#[tokio::test]
async fn a_token_names_its_code_and_keeps_the_label_that_its_own_player_gives_it() {
    let app = App::start().await;
    let (ada, guest, stranger) = (app.player("Ada").await, app.player("Guest").await, app.player("Eve").await);
    let (browser, handheld) = (ada.create_pairing(Scope::Full).await, ada.create_pairing(Scope::Sync).await);
    let (browser, handheld) = (browser.unwrap(), handheld.unwrap());
    app.anyone.claim(&browser.code).await.unwrap();
    guest.claim_and_merge(&handheld.code).await.unwrap();
    let tokens = ada.tokens().await.unwrap();
    let of = |pairing| tokens.iter().find(|token| token.pairing_id == pairing).unwrap();
    assert_eq!([None, browser.id, handheld.id].map(|id| of(id).kind), [None, None, Some(TokenKind::Handheld)]);

    let key = of(browser.id).id;
    ada.label_token(key, &TokenLabel::new(Some(TokenKind::RecoveryKey), None)).await.unwrap();
    let labelled = ada.label_token(key, &TokenLabel::new(None, Some(" In the drawer ".into()))).await.unwrap();
    assert_eq!((labelled.kind, labelled.name.as_deref()), (Some(TokenKind::RecoveryKey), Some("In the drawer")));
    refused(stranger.label_token(key, &TokenLabel::new(None, Some("Mine".into()))).await, Code::NotFound);
    for wrong in ["", "a\u{1b}[2J", &"x".repeat(25)] {
        refused(ada.label_token(key, &TokenLabel::new(None, Some(wrong.into()))).await, Code::InvalidRequest);
    }
    assert!(ada.tokens().await.unwrap().contains(&labelled));
}
