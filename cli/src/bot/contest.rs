//! `twenty48 bot --contest`: joins a contest, waits for its start, and plays until its tries or its time run out.

use std::{
    num::NonZeroU32,
    time::{Duration, Instant},
};

use indicatif::{HumanCount, HumanDuration, HumanFloatCount};
use serde_json::json;
use twenty48_client::{
    Error, Page,
    protocol::{Code, Contest, ContestStatus, Game, Scoring, Standing, Timestamp, Uuid},
};

use super::games::{Strategy, outcome, play_out};
use crate::{
    account::Account,
    output::{counted, print, print_json, printable},
};

pub async fn enter(
    bot: &Account,
    code: &str,
    strategy: &mut Strategy,
    games: Option<NonZeroU32>,
    json: bool,
) -> anyhow::Result<()> {
    let contest = bot.client.join_contest(code, None).await?;
    let (name, title) = (printable(&bot.player.name), printable(&contest.name));
    eprintln!("{name} has entered {title}: {}/contests/{}", bot.client.server(), contest.id);
    compete(bot, &contest, strategy, games, json).await.map_err(|error| {
        if error.downcast_ref().and_then(Error::code) == Some(Code::NotFound) {
            error.context(format!("{title} has been deleted, or {name} has been removed from it"))
        } else {
            error
        }
    })
}

async fn compete(
    bot: &Account,
    contest: &Contest,
    strategy: &mut Strategy,
    games: Option<NonZeroU32>,
    json: bool,
) -> anyhow::Result<()> {
    let id = contest.id;
    if contest.status == ContestStatus::Waiting {
        let start = contest.starts_at.map(|start| format!("in {}", HumanDuration(time_until(start, contest))));
        eprintln!(
            "Waiting for it to start {}. Ctrl-C stops waiting.",
            start.as_deref().unwrap_or("when its host says so")
        );
        wait_for_start(bot, id).await?;
    }
    for _ in 0..games.map_or(u32::MAX, NonZeroU32::get) {
        let contest = bot.client.contest(id).await?;
        // This counts from the reply's arrival, so it is never before the server's deadline.
        let deadline = contest.ends_at.map(|end| Instant::now() + time_until(end, &contest));
        let Some(game) = next_game(bot, &contest).await? else { break };
        let game = play_out(bot, game.id, strategy, deadline).await?;
        let rank = bot.client.standing(id, bot.player.id).await?.rank;
        if json {
            print_json(&json!({"game": game, "rank": rank}))?;
        } else {
            print(&format!("{} Place: {}.", outcome(&game), HumanCount(rank.into())))?;
        }
    }
    // In this order, the standing is the final one if the contest is said to have ended.
    let (contest, standing) = (bot.client.contest(id).await?, bot.client.standing(id, bot.player.id).await?);
    if json {
        print_json(&json!({"contest": contest, "standing": standing}))
    } else {
        print(&place(&contest, &standing))
    }
}

/// By the server's clock, since this computer's may be wrong.
fn time_until(time: Timestamp, contest: &Contest) -> Duration {
    time.duration_since(contest.now).try_into().unwrap_or_default()
}

async fn wait_for_start(bot: &Account, contest: Uuid) -> Result<(), Error> {
    let mut socket = bot.client.standings_socket(contest, 1).await?;
    while socket.standings().contest.status == ContestStatus::Waiting {
        socket.changed().await?;
    }
    socket.close().await;
    Ok(())
}

/// The game that an earlier run left, or a new one. `None` if the time or the tries are used up.
async fn next_game(bot: &Account, contest: &Contest) -> Result<Option<Game>, Error> {
    if contest.status != ContestStatus::Running {
        return Ok(None);
    }
    let resume_or_start = async || {
        let active = bot.client.active_games_with_contests(bot.player.id, Page::first(100)).await?.games;
        match active.into_iter().find(|game| game.contest_id == Some(contest.id)) {
            Some(game) => Ok(game),
            None => bot.client.new_contest_game(contest.id).await,
        }
    };
    let game = match resume_or_start().await {
        // If only the reply was lost, the game is now among the active ones, so asking again wastes no try.
        Err(error) if error.problem().is_none_or(|problem| problem.status >= 500) => resume_or_start().await,
        game => game,
    };
    match game {
        Err(error) if matches!(error.code(), Some(Code::ContestClosed | Code::NoGamesLeft)) => Ok(None),
        game => game.map(Some),
    }
}

fn place(contest: &Contest, standing: &Standing) -> String {
    let (name, title) = (printable(&standing.name), printable(&contest.name));
    let place = format!("number {} of {}", HumanCount(standing.rank.into()), HumanCount(contest.entrants.into()));
    let score = HumanFloatCount((standing.score * 100.0).round() / 100.0);
    let played = counted(standing.games.into(), "game");
    let result = match (contest.scoring, contest.games) {
        (Scoring::Mean, Some(all)) if all > standing.games => {
            format!("a mean of {score} from {played} and {} unplayed", HumanCount((all - standing.games).into()))
        }
        (Scoring::Mean, _) => format!("a mean of {score} from {played}"),
        (Scoring::Best, _) => format!("a best score of {score} from {played}"),
        _ => format!("a score of {score} from {played}"),
    };
    match contest.ends_at.filter(|_| contest.status != ContestStatus::Ended) {
        Some(end) => {
            let left = HumanDuration(time_until(end, contest));
            format!("{name} is {place} in {title} so far, with {result}. It ends in {left}.")
        }
        None => format!("{title} has ended. {name} is {place}, with {result}."),
    }
}
