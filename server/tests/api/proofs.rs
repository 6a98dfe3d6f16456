//! A server's proof that it knows a token.

use std::net::SocketAddr;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use twenty48_protocol::{Challenge, Code, Scope};

use crate::harness::{App, Raw, refused};

const NONCE: &str = "000102030405060708090a0b0c0d0e0f";

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn prefix(token: &str) -> [u8; 8] {
    *Sha256::digest(token).first_chunk().unwrap()
}

fn challenge(token: &str) -> Value {
    json!({"token_prefix": hex(&prefix(token)), "nonce": NONCE})
}

fn proof(token: &str, address: SocketAddr) -> Value {
    let mac = Hmac::<Sha256>::new_from_slice(&Sha256::digest(token)).unwrap();
    let mac = mac.chain_update(format!("twenty48 proof\n{NONCE}\n{address}")).finalize().into_bytes();
    json!({"address": address, "mac": hex(&mac)})
}

#[tokio::test]
async fn every_token_has_its_own_proof_until_it_is_revoked() {
    let app = App::start().await;
    let (ada, banned) = (app.player("Ada").await, app.player("Eve").await);
    let handheld = app.paired(&ada, Scope::Sync).await;
    app.admin().await.ban(&banned.player).await.unwrap();
    for token in [&ada.token, &banned.token, &handheld.token] {
        assert_eq!(app.raw.post("proofs", challenge(token)).await.json(200), proof(token, app.address()));
    }
    let ask = async |prefix| app.anyone.proof(&Challenge::new(prefix, std::array::from_fn(|byte| byte as u8))).await;
    assert_eq!(json!(ask(prefix(&handheld.token)).await.unwrap()), proof(&handheld.token, app.address()));
    handheld.revoke_own_token().await.unwrap();
    refused(ask(prefix(&handheld.token)).await, Code::Unauthorized);
    let known = u64::from_be_bytes(prefix(&ada.token));
    for unknown in [known - 1, known + 1, 0, u64::MAX] {
        refused(ask(unknown.to_be_bytes()).await, Code::Unauthorized);
    }
}

#[tokio::test]
async fn the_address_is_the_servers_end_of_the_connection_whatever_is_claimed_or_listened_on() {
    for listen in ["0.0.0.0:0", "[::ffff:127.0.0.1]:0"] {
        // Windows does not let an IPv6 socket take IPv4 by default.
        if cfg!(windows) && listen.starts_with('[') {
            continue;
        }
        let app = App::with(|config| {
            config.listen = listen.parse().unwrap();
            config.trusted_proxies = vec!["127.0.0.1/32".parse().unwrap()];
            config.site.public_address = Some("http://192.0.2.1:2048".into());
        })
        .await;
        let own_end = SocketAddr::from(([127, 0, 0, 1], app.address().port()));
        let raw = Raw::new(own_end).header("x-forwarded-host", "192.0.2.1:2048").header("x-forwarded-for", "192.0.2.9");
        let token = raw.post("players", "").await.json(201)["token"].as_str().unwrap().to_owned();
        assert_eq!(raw.post("proofs", challenge(&token)).await.json(200), proof(&token, own_end));
    }
}

#[tokio::test]
async fn hex_digits_are_read_in_any_case_and_anything_else_is_refused_by_name() {
    let app = App::start().await;
    let token = app.player("Ada").await.token;
    let loud =
        json!({"token_prefix": hex(&prefix(&token)).to_uppercase(), "nonce": format!(" {} ", NONCE.to_uppercase())});
    assert_eq!(app.raw.post("proofs", loud).await.json(200), proof(&token, app.address()));
    for (key, digits) in [("token_prefix", 16), ("nonce", 32)] {
        let texts = ["0".repeat(digits - 1), "0".repeat(digits + 2), "g".repeat(digits), "é".repeat(digits / 2)];
        for wrong in texts.map(Value::from).into_iter().chain([json!(7), json!(format!("+{}", "0".repeat(digits - 1)))])
        {
            let mut body = challenge(&token);
            body[key] = wrong;
            app.raw.post("proofs", body).await.invalid(&[key, &format!("{digits} hex digits")]);
        }
    }
    app.raw.post("proofs", json!({"nonce": NONCE})).await.invalid(&["token_prefix"]);
}
