//! The real server on a scratch database, and a browser's view of it.

use std::{
    io::{Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
};

use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};
use twenty48_core::Seed;
use twenty48_server::{Admin, AdminError, Config, Server, testing::ScratchDatabase};

pub struct TestServer {
    server: Server,
    runtime: Runtime,
    database: ScratchDatabase,
}

impl TestServer {
    pub fn start() -> Self {
        Self::with(|_| {})
    }

    pub fn with(configure: impl FnOnce(&mut Config)) -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let database = ScratchDatabase::sqlite();
        let mut config = Config::new((Ipv4Addr::LOCALHOST, 0).into(), database.database());
        configure(&mut config);
        Self { server: runtime.block_on(Server::start(config)).unwrap(), runtime, database }
    }

    /// The same server and database, at another address.
    pub fn moved(self) -> Self {
        let Self { server, runtime, database } = self;
        let old_address = server.address();
        runtime.block_on(server.shutdown());
        // While the old port is held, the new one differs from it.
        let _held = TcpListener::bind(old_address);
        let config = Config::new((Ipv4Addr::LOCALHOST, 0).into(), database.database());
        Self { server: runtime.block_on(Server::start(config)).unwrap(), runtime, database }
    }

    /// Runs an admin command.
    pub fn admin<T>(&self, command: impl AsyncFnOnce(&Admin) -> Result<T, AdminError>) {
        self.runtime.block_on(async {
            let admin = Admin::open(&self.database.database()).await.unwrap();
            command(&admin).await.unwrap();
            admin.close().await;
        });
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address()
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address())
    }

    /// The reply's JSON, or null if it has none. Anything but a success fails the test.
    #[track_caller]
    pub fn call(&self, method: &str, path: &str, token: Option<&str>, body: Value) -> Value {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let token = token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
        let request = format!("{method} /api/v1{path} HTTP/1.0\r\n{token}Content-Length: {}\r\n\r\n{body}", body.len());
        self.exchange(&request)
    }

    /// Like [`Self::call`], for a request that is written out.
    #[track_caller]
    pub fn exchange(&self, request: &str) -> Value {
        let mut stream = TcpStream::connect(self.address()).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply["HTTP/1.x ".len()..].starts_with('2'), "{request}: {reply}");
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap_or_default()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call("GET", path, None, Value::Null)
    }

    /// A new player's id and token.
    pub fn player(&self, name: &str) -> (String, String) {
        let player = self.call("POST", "/players", None, json!({ "name": name }));
        (text(&player["id"]), text(&player["token"]))
    }

    pub fn upload(&self, token: &str, seed: Seed, moves: &str) {
        self.call("POST", "/replays", Some(token), json!({ "version": 1, "seed": seed, "moves": moves }));
    }

    pub fn pairing_code(&self, token: &str) -> String {
        text(&self.call("POST", "/pairings", Some(token), json!({ "scope": "sync" }))["code"])
    }

    /// Confirms a code that a handheld shows, as the pairing page does.
    pub fn confirm(&self, code: &str, token: &str) {
        self.call("POST", &format!("/pairing-requests/{code}/confirm"), Some(token), Value::Null);
    }

    fn tokens(&self, token: &str) -> Vec<Value> {
        self.call("GET", "/players/me/tokens", Some(token), Value::Null)["tokens"].as_array().unwrap().clone()
    }

    /// The scope of each of a player's tokens, in the alphabet's order.
    pub fn scopes(&self, token: &str) -> Value {
        let mut scopes: Vec<_> = self.tokens(token).iter().map(|token| text(&token["scope"])).collect();
        scopes.sort();
        json!(scopes)
    }

    pub fn revoke_handheld(&self, token: &str) {
        let handhelds = self.tokens(token).into_iter().find(|token| token["scope"] == "sync").unwrap();
        self.call("DELETE", &format!("/players/me/tokens/{}", text(&handhelds["id"])), Some(token), Value::Null);
    }

    /// The seeds of a player's games, oldest first.
    pub fn seeds_of(&self, player_id: &str) -> Vec<String> {
        let page = self.get(&format!("/players/{player_id}/games?limit=100"));
        page["games"].as_array().unwrap().iter().rev().map(|game| text(&game["seed"])).collect()
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}
