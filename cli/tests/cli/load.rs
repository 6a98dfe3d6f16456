//! What `twenty48 load` leaves behind when it is stopped.

use std::process::{Child, Output, Stdio};

use crate::{
    program::{command, eventually},
    remote::{Site, signal},
};

/// A load that runs until it is stopped.
struct Load(Option<Child>);

impl Load {
    fn start(site: &Site, sockets: &str) -> Self {
        let mut load =
            command(&["load", "--server", site.url(), "--sockets", sockets, "--seconds", "600", "--think", "50"]);
        Self(Some(load.stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn signal(mut self, name: &str) -> Output {
        let load = self.0.take().unwrap();
        signal(load.id(), name);
        load.wait_with_output().unwrap()
    }

    async fn stop(self, name: &str, site: &Site) {
        let output = self.signal(name);
        assert!(site.admin(&["verify"]).await.starts_with("Verified 0 players"));
        assert!(String::from_utf8_lossy(&output.stderr).ends_with("stopped before its end\n"), "{output:?}");
        assert_eq!(output.status.code(), Some(1));
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        if let Some(load) = &mut self.0 {
            let _ = load.kill().and_then(|()| load.wait());
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_signal_deletes_every_bot_even_if_one_is_gone_already() {
    let site = Site::start().await;
    let load = Load::start(&site, "4");
    let mut games = eventually(async || site.client.live_games(9).await.ok().filter(|games| games.len() == 4)).await;
    games.sort_by_key(|game| game.created_at);
    site.admin(&["remove-player", &games[0].player.id.to_string()]).await;
    load.stop("INT", &site).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_signal_while_bots_sign_up_leaves_none() {
    let site = Site::start().await;
    let load = Load::start(&site, "5000");
    eventually(async || (!site.admin(&["verify"]).await.starts_with("Verified 0 players")).then_some(())).await;
    load.stop("TERM", &site).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn every_delete_is_tried_and_the_failures_are_counted() {
    let site = Site::start().await;
    let load = Load::start(&site, "3");
    eventually(async || site.client.live_games(9).await.ok().filter(|games| games.len() == 3)).await;
    site.server.shutdown().await;
    let output = load.signal("INT");
    assert!(String::from_utf8_lossy(&output.stderr).contains("3 of 3 bots were not deleted"), "{output:?}");
}
