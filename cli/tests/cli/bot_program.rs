//! `twenty48 bot --exec`, alone and in a contest.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    time::Duration,
};

use serde_json::{Value, json};
use twenty48_client::{
    Client, Page,
    protocol::{Contest, EndedBy, NewContest, Scoring},
};
use twenty48_core::Game;
use twenty48_server::Clock;

use crate::{
    exec::{preferred, script},
    remote::{Home, Site},
};

/// A contest for bots that waits for its host, and the host.
async fn contest(site: &Site, scoring: Scoring, games: Option<u32>) -> (Contest, Client) {
    let host = site.client.with_token(&site.client.create_player(None).await.unwrap().token);
    let mut new = NewContest::new("Bot cup".into(), 30);
    (new.bots, new.scoring, new.games) = (true, Some(scoring), games);
    (host.create_contest(&new).await.unwrap(), host)
}

/// Starts the program, and returns once it has said `words`.
fn start_until(home: &Home, site: &Site, arguments: &[&str], words: &str) -> Child {
    let mut bot = home.command(site.url(), arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(bot.stderr.as_mut().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().contains(words)));
    bot
}

fn printed(bot: Child) -> Vec<String> {
    let output = bot.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_programs_moves_are_played_and_a_crash_leaves_its_game_for_the_next_run() {
    let (home, site) = (Home::new(), Site::start().await);
    assert!(home.error(site.url(), &["bot", "--exec", "exit 1"]).starts_with("error: the bot crashed"));
    assert!(!home.0.path().join("players.json").exists());

    let crashing = script(r#"case $line in *'"turn":20,'*) exit 3;; esac; echo $move"#);
    assert!(home.error(site.url(), &["bot", "--exec", &crashing]).contains("crashed (exit status: 3)"));
    let result = home.json(site.url(), &["bot", "--exec", &script("echo $move")]);
    let bot = home.client(&site);
    let games = bot.games_of(bot.me().await.unwrap().id, None, Page::first(5)).await.unwrap().games;
    assert_eq!((games.len(), result), (1, json!({"game": games[0], "rank": 1})));
    let mut game = Game::new(games[0].seed.unwrap());
    while let Some(direction) = preferred(game.board()) {
        game.play(direction);
    }
    assert_eq!((game.board(), game.score()), (games[0].board, games[0].score));
}

#[tokio::test(flavor = "multi_thread")]
async fn it_waits_for_a_contests_start_plays_its_tries_and_shows_its_place() {
    let (home, site) = (Home::new(), Site::start().await);
    let (contest, host) = contest(&site, Scoring::Mean, Some(2)).await;
    let typed = format!(" {}", contest.code.unwrap().to_lowercase());
    let arguments = ["bot", "--name", "Shelly", "--exec", &script("echo $move"), "--contest", &typed];
    let bot = start_until(&home, &site, &[&arguments[..], &["--json"]].concat(), "Waiting for it to start");
    host.start_contest(contest.id).await.unwrap();

    let lines = Vec::from_iter(printed(bot).iter().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let [first, second, last] = &lines[..] else { panic!("{lines:?}") };
    let mean = (first["game"]["score"].as_f64().unwrap() + second["game"]["score"].as_f64().unwrap()) / 2.0;
    assert_eq!((&first["game"]["contest_id"], &second["game"]["status"]), (&json!(contest.id), &json!("over")));
    let standing = &last["standing"];
    assert_eq!((&standing["rank"], &standing["games"], standing["score"].as_f64()), (&json!(1), &json!(2), Some(mean)));

    let again = home.text(site.url(), &arguments).replace(',', "");
    let place = format!("Shelly is number 1 of 1 in Bot cup so far with a mean of {mean} from 2 games. It ends in ");
    assert!(again.starts_with(&place) && again.lines().count() == 1, "{again}");
}

#[tokio::test(flavor = "multi_thread")]
async fn it_plays_on_until_the_contest_ends_and_then_stops_cleanly() {
    let (home, site) = (Home::new(), Site::start().await);
    let (contest, host) = contest(&site, Scoring::Best, None).await;
    host.start_contest(contest.id).await.unwrap();
    // After the trial and one whole game, it stops in the next game until the test lets it go on.
    let pausing = script(
        r#"case $line in *'"turn":0,'*) starts=x$starts;; *'"turn":9,'*) if [ $starts = xxx ]; then
           echo paused >&2; until [ -e go ]; do sleep 0.05; done; fi;; esac; echo $move"#,
    );
    let arguments = ["bot", "--name", "Shelly", "--exec", &pausing, "--timeout", "60", "--contest"];
    let bot = start_until(&home, &site, &[&arguments[..], &[&contest.code.unwrap()]].concat(), "paused");
    host.end_contest(contest.id).await.unwrap();
    home.write("go", "");

    let (lines, player) = (printed(bot), home.client(&site).me().await.unwrap().id);
    let games = site.client.games_of(player, None, Page::first(5)).await.unwrap().games;
    assert_eq!((games.len(), games[0].turn, games[0].ended_by), (2, 9, Some(EndedBy::Deadline)));
    assert!(
        lines.len() == 3 && lines[1].contains(" in 9 moves") && lines[1].ends_with("contest ended. Place: 1."),
        "{lines:?}"
    );
    let place =
        format!("Bot cup has ended. Shelly is number 1 of 1 with a best score of {} from 2 games.", games[1].score);
    assert_eq!(lines[2].replace(',', ""), place);
}

#[tokio::test(flavor = "multi_thread")]
async fn it_does_not_wait_for_an_answer_past_the_deadline_by_the_servers_clock() {
    let clock = Clock::manual("2040-01-01T00:00:00Z".parse().unwrap());
    let (home, site) = (Home::new(), Site::with(|config| config.clock = clock.clone()).await);
    let (contest, host) = contest(&site, Scoring::Best, None).await;
    host.start_contest(contest.id).await.unwrap();
    clock.advance(Duration::from_secs(30 * 60 - 1));
    let stuck = script("[ $tried ] && echo stuck >&2 && sleep 600; tried=yes; echo $move");
    let arguments = ["bot", "--name", "Shelly", "--exec", &stuck, "--timeout", "60", "--contest"];
    let bot = start_until(&home, &site, &[&arguments[..], &[&contest.code.unwrap()]].concat(), "stuck");
    clock.advance(Duration::from_secs(1));
    assert_eq!(printed(bot)[1], "Bot cup has ended. Shelly is number 1 of 1, with a best score of 0 from 1 game.");
}

#[tokio::test(flavor = "multi_thread")]
async fn it_leaves_its_own_game_alone_and_takes_a_limit_on_games() {
    let (home, site) = (Home::new(), Site::start().await);
    let (contest, host) = contest(&site, Scoring::Mean, Some(3)).await;
    let arguments = ["bot", "--exec", &script("echo $move"), "--games", "1", "--contest"];
    assert!(home.error(site.url(), &[&arguments[..], &["AAAAAA"]].concat()).contains("code"));
    let (bot, code) = (home.client(&site), contest.code.unwrap());
    let own = bot.new_game().await.unwrap();
    bot.join_contest(&code, None).await.unwrap();
    host.start_contest(contest.id).await.unwrap();
    let left = bot.new_contest_game(contest.id).await.unwrap();

    let text = home.text(site.url(), &[&arguments[..], &[&code]].concat());
    assert!(text.contains("from 1 game and 2 unplayed"), "{text}");
    assert_eq!(
        (bot.game(own.id).await.unwrap(), bot.game(left.id).await.unwrap().ended_by),
        (own, Some(EndedBy::NoMoves))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn it_says_why_it_stops_when_it_is_removed_or_its_contest_is_deleted() {
    let (home, site) = (Home::new(), Site::start().await);
    let pausing = script("[ $tried ] && until [ -e go ]; do echo paused >&2; sleep 0.05; done; tried=yes; echo $move");
    let arguments = ["bot", "--name", "Shelly", "--exec", &pausing, "--timeout", "60", "--contest"];
    let start = |code: &str, words| start_until(&home, &site, &[&arguments[..], &[code]].concat(), words);

    let (deleted, host) = contest(&site, Scoring::Best, None).await;
    let waiting = start(&deleted.code.unwrap(), "Waiting for it to start");
    host.delete_contest(deleted.id).await.unwrap();

    let (running, host) = contest(&site, Scoring::Best, None).await;
    host.start_contest(running.id).await.unwrap();
    let playing = start(&running.code.unwrap(), "paused");
    host.remove_entrant(running.id, home.client(&site).me().await.unwrap().id).await.unwrap();
    home.write("go", "");

    for output in [waiting, playing].map(|bot| bot.wait_with_output().unwrap()) {
        let said = String::from_utf8_lossy(&output.stderr);
        let is_clear = said.contains("error: Bot cup has been deleted, or Shelly has been removed from it");
        assert!(output.status.code() == Some(1) && is_clear, "{output:?}");
    }
}
