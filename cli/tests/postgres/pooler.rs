//! Servers behind PgBouncer, whose settings are its stock ones but for a pool that is large enough for two.

use std::{
    fs,
    net::{TcpListener, TcpStream},
    os::unix::fs::{MetadataExt, PermissionsExt},
    process::{Child, Command, Stdio},
};

use twenty48_server::Database;

use crate::{
    crowd::Crowd,
    empty_database,
    program::{Program, eventually},
};

struct Bouncer {
    process: Child,
    _folder: tempfile::TempDir,
}

impl Bouncer {
    /// Returns the same database behind it too.
    async fn start(database: &Database) -> (Self, Database) {
        let (folder, mut url) = (tempfile::tempdir().unwrap(), url::Url::parse(&database.argument()).unwrap());
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = trust\nauth_file = users\ndefault_pool_size = 40\n",
            url.port().unwrap()
        );
        fs::write(folder.path().join("settings"), settings).unwrap();
        fs::write(folder.path().join("users"), "\"postgres\" \"\"\n").unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = Command::new("pgbouncer");
        command.env("PATH", std::env::var("PATH").unwrap() + ":/usr/sbin");
        // It will not run as root.
        if fs::metadata(&folder).unwrap().uid() == 0 {
            command.arg("--user=nobody");
        }
        let process = command.arg("settings").current_dir(&folder).stderr(Stdio::null()).spawn();
        let process = process.expect("PgBouncer is installed: on Debian, `apt-get install pgbouncer`");
        let bouncer = Self { process, _folder: folder };
        eventually(async || TcpStream::connect(("127.0.0.1", port)).ok()).await;
        url.set_port(Some(port)).unwrap();
        (bouncer, url.as_str().parse().unwrap())
    }
}

impl Drop for Bouncer {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }
}

#[tokio::test]
async fn two_servers_and_the_admin_commands_work_through_pgbouncer() {
    let (_bouncer, database) = Bouncer::start(&empty_database().await).await;
    let (one, two) = (Program::serve(&database), Program::serve(&database));
    let (ada, _) = one.player("Ada").await;
    let game = ada.new_game().await.unwrap();
    let mut watcher = two.client.game_socket(game.id).await.unwrap();
    let game = ada.play(&game, game.legal_moves[0]).await.unwrap().game;
    assert_eq!(watcher.changed().await.unwrap(), &game);

    let mut crowd = Crowd::sign_up(&one, 8).await;
    crowd.play_on(&[&one, &two]);
    crowd.make_moves(600).await;
    crowd.audit(&two, &database).await;
}
