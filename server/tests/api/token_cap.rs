//! The cap on a player's tokens.

use twenty48_protocol::{Code, Scope};

use crate::harness::{App, refused};

#[tokio::test]
async fn no_way_of_pairing_gives_a_player_over_100_tokens_but_the_operators() {
    let app = App::start().await;
    let (ada, guest) = (app.player("Ada").await, app.player("Guest").await);
    let early = ada.create_pairing(Scope::Full).await.unwrap().code;
    for _ in 1..100 {
        app.paired(&ada, Scope::Sync).await;
    }
    let refusal = refused(ada.create_pairing(Scope::Sync).await, Code::Forbidden);
    assert_eq!(refusal.detail, "a player may have 100 tokens; revoke one before pairing another device");
    refused(app.anyone.claim(&early).await, Code::Forbidden);
    refused(guest.claim_and_merge(&early).await, Code::Forbidden);
    let shown = app.anyone.request_pairing(false).await.unwrap().code;
    refused(ada.confirm_pairing(&shown).await, Code::Forbidden);

    // A player who has lost all its tokens cannot revoke one, and one that is over the cap keeps what it has.
    let rescue = app.admin().await.pair(&ada.player, Scope::Full).await.unwrap().code;
    app.user(app.anyone.claim(&rescue).await.unwrap()).me().await.unwrap();
    let tokens = ada.tokens().await.unwrap();
    assert_eq!(tokens.len(), 101);

    for token in tokens.iter().filter(|token| token.scope == Scope::Sync).take(2) {
        ada.revoke_token(token.id).await.unwrap();
    }
    app.anyone.claim(&early).await.expect("a refusal does not use the code up");
}
