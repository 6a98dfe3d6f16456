//! `twenty48 leaderboard`, and what a server's text can do to a terminal.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use serde_json::{Value, json};
use twenty48_client::{
    Page,
    protocol::{BoardName, Entry, Period, Uuid},
};

use crate::remote::{Home, Site, replay};

#[tokio::test(flavor = "multi_thread")]
async fn it_prints_a_table_or_the_apis_json() {
    let (home, site) = (Home::new(), Site::start().await);
    assert_eq!(home.text(site.url(), &["leaderboard"]), "overall, all time: 0 players\n");
    site.rank("Ada", 1, 30).await;
    site.rank("李小龍", 2, 90).await;
    let page = site.client.leaderboard(BoardName::Device, Period::All, Page::first(20)).await.unwrap();
    assert_eq!(home.json(site.url(), &["leaderboard", "--board", "Device"]), json!(page));

    let table = home.text(site.url(), &["leaderboard", "--limit", "1"]);
    let best = &page.entries[0];
    let expected = format!(
        "overall, all time: 2 players Rank Score Tile Moves Finished Player 1 {} {} 90 {} 李小龍",
        best.score,
        best.max_tile,
        best.finished_at.strftime("%F")
    );
    assert_eq!(table.split_whitespace().collect::<Vec<_>>().join(" "), expected);
    assert!(home.error(site.url(), &["leaderboard", "--period", "year"]).contains("all, week, day"));
}

#[tokio::test(flavor = "multi_thread")]
async fn it_walks_past_a_page_and_finds_its_own_player() {
    let (home, site) = (Home::new(), Site::start().await);
    for number in 0..104 {
        site.rank(&format!("Player {number}"), number, 40).await;
    }
    let ranks = |page: Value| -> Vec<_> {
        page["entries"].as_array().unwrap().iter().map(|entry| entry["rank"].clone()).collect()
    };
    assert_eq!(ranks(home.json(site.url(), &["leaderboard", "--limit", "102"])), (1..=102).collect::<Vec<_>>());
    assert_eq!(ranks(home.json(site.url(), &["leaderboard", "--limit", "999"])).len(), 104);

    let rows = |options: &[&str]| home.text(site.url(), &[&["leaderboard"], options].concat()).lines().count();
    assert_eq!([rows(&[]), rows(&["--csv"]), rows(&["--csv", "--limit", "101"])], [3 + 20, 1 + 104, 1 + 101]);

    assert!(home.error(site.url(), &["leaderboard", "--me"]).contains("twenty48 play"));
    home.write_replay("game.json", &replay(200, 8));
    home.text(site.url(), &["replay", "upload", "game.json"]);
    assert_eq!(ranks(home.json(site.url(), &["leaderboard", "--me", "--limit", "3"])), [103, 104, 105]);
}

#[tokio::test(flavor = "multi_thread")]
async fn its_csv_keeps_names_as_text() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut expected = "\u{feff}rank,name,score,max_tile,moves,mode,finished_utc,player_id,game_id\r\n".to_owned();
    assert_eq!(home.text(site.url(), &["leaderboard", "--csv"]), expected);
    site.rank("=1+1", 1, 90).await;
    site.rank("Zoë, \"Z\"", 2, 30).await;
    let page = site.client.leaderboard(BoardName::Overall, Period::All, Page::first(20)).await.unwrap();
    for (entry, start) in page.entries.iter().zip(["1,'=1+1", r#"2,"Zoë, ""Z""""#]) {
        let Entry { score, max_tile, turn, game_id, .. } = entry;
        let (finished, player) = (entry.finished_at.strftime("%Y-%m-%d %H:%M:%S"), entry.player.id);
        expected += &format!("{start},{score},{max_tile},{turn},device,{finished},{player},{game_id}\r\n");
    }
    assert_eq!(home.text(site.url(), &["leaderboard", "--csv"]), expected);
    home.text(site.url(), &["leaderboard", "--csv", "--output", "top.csv"]);
    assert_eq!(std::fs::read_to_string(home.0.path().join("top.csv")).unwrap(), expected);
}

#[test]
fn a_server_that_is_down_is_named_with_what_to_do() {
    // The test keeps the port, so that no other server takes it, and closes every connection at once.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || listener.incoming().for_each(drop));
    let error = Home::new().error(&address, &["leaderboard"]);
    assert!(error.contains(&address) && error.contains("twenty48 serve") && error.lines().count() == 1, "{error}");
}

/// A server that gives one answer to everything.
fn serve(status: u16, body: Value) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, body) = (listener.local_addr().unwrap().to_string(), body.to_string());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            write!(stream, "HTTP/1.1 {status} X\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
        }
    });
    address
}

#[test]
fn a_servers_text_cannot_command_the_terminal() {
    let (home, text) = (Home::new(), "a\u{1b}[2Jb\u{9b}c\u{202e}d\re\nf\u{7f}");
    let shown = "a\u{fffd}[2Jb\u{fffd}c\u{fffd}d\u{fffd}e\u{fffd}f\u{fffd}";
    let page = json!({"board": "overall", "period": "all", "total": 1, "previous": null, "next": null, "entries": [{
        "rank": 1, "player": {"id": Uuid::nil(), "name": text, "bot": false}, "game_id": Uuid::nil(), "mode": "ranked",
        "score": 4, "max_tile": 4, "turn": 1, "finished_at": "2027-01-06T12:00:00.000000Z",
    }]});
    let server = serve(200, page.clone());
    assert!(home.text(&server, &["leaderboard"]).contains(shown));
    assert!(home.text(&server, &["leaderboard", "--csv"]).contains(shown));
    let printed = home.text(&server, &["leaderboard", "--json"]);
    assert!(printed.trim_end().bytes().all(|byte| byte.is_ascii_graphic()), "{printed:?}");
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap(), page);

    let server = serve(403, json!({"status": 403, "title": text, "code": "forbidden", "detail": text}));
    assert_eq!(home.error(&server, &["leaderboard"]), format!("error: {shown}\n"));
}
