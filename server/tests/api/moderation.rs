//! Bans, locked names and pruning, beside a running server.

use twenty48_protocol::{BoardName, Code, Period, Reason, Scope};

use crate::harness::{App, HOUR, SECOND, User, eventually, refused, replay, seed, start_time};

async fn assert_sound(app: &App) {
    assert_eq!(app.admin().await.verify(&mut |_, _| {}).await.unwrap().faults, [""; 0]);
}

#[tokio::test]
async fn a_banned_player_is_off_every_list_until_the_ban_is_lifted() {
    let app = App::start().await;
    let (admin, cheat, ada, bot) =
        (app.admin().await, app.player("Cheat").await, app.player("Ada").await, app.bot("Bot").await);
    let mut assisted = replay(3, 30);
    assisted.assisted = true;
    cheat.upload(&assisted).await.unwrap();
    let second_best = cheat.uploaded(4, 60).await;
    cheat.uploaded(1, 90).await;
    cheat.short_game().await;
    cheat.step(&cheat.new_game().await.unwrap()).await;
    ada.uploaded(2, 20).await;
    bot.short_game().await;
    let all_lists = async || {
        let mut lists = Vec::new();
        for (&board, &period) in BoardName::ALL.iter().flat_map(|board| Period::ALL.iter().map(move |p| (board, p))) {
            lists.push(app.entries(board, period).await);
        }
        lists
    };
    let before = all_lists().await;
    assert!(before.iter().all(|list| list[0].player.id != ada.id));
    let mut top = app.anyone.leaderboard_socket(BoardName::Overall, Period::All, 5).await.unwrap();

    for player in [&cheat.player, &bot.player] {
        assert_eq!([admin.ban(player).await.unwrap(), admin.ban(player).await.unwrap()], [true, false]);
    }
    assert_eq!(top.changed().await.unwrap().total, 1);
    admin.remove_game(&second_best.id.to_string()).await.unwrap();
    admin.rebuild_ranks(&mut |_, _| {}).await.unwrap();
    assert!(all_lists().await.iter().flatten().all(|entry| (entry.player.id, entry.rank) == (ada.id, 1)));
    assert_eq!(app.anyone.live_games(9).await.unwrap(), []);
    assert_sound(&app).await;

    for player in [&cheat.player, &bot.player] {
        assert_eq!([admin.unban(player).await.unwrap(), admin.unban(player).await.unwrap()], [true, false]);
    }
    assert_eq!(all_lists().await, before);
    cheat.short_game().await;
    assert_sound(&app).await;
}

#[tokio::test]
async fn a_ban_stops_every_device_and_open_socket_and_leaves_the_right_to_delete() {
    let app = App::start().await;
    let cheat = app.player("Cheat").await;
    let (browser, handheld) = (app.paired(&cheat, Scope::Full).await, app.paired(&cheat, Scope::Sync).await);
    let game = cheat.step(&cheat.new_game().await.unwrap()).await;
    let mut socket = cheat.game_socket(cheat.practice(seed(1)).await.unwrap().id).await.unwrap();
    app.admin().await.ban(&cheat.player).await.unwrap();

    eventually(async || socket.undo().await.unwrap_err().code() == Some(Code::Forbidden)).await;
    for outcome in [
        socket.play(socket.game().legal_moves[0]).await.map(drop),
        browser.play(&game, game.legal_moves[0]).await.map(drop),
        browser.new_game().await.map(drop),
        browser.rename("Fresh").await.map(drop),
        browser.create_pairing(Scope::Full).await.map(drop),
        handheld.upload(&replay(2, 30)).await.map(drop),
    ] {
        assert_eq!(refused(outcome, Code::Forbidden).reason, Some(Reason::Banned));
    }
    refused(app.anyone.create_player(Some("Cheat")).await, Code::NameTaken);
    assert_eq!((handheld.me().await.unwrap().id, browser.tokens().await.unwrap().len()), (cheat.id, 3));
    browser.delete_me().await.unwrap();
    assert_sound(&app).await;
}

#[tokio::test]
async fn deleting_a_banned_player_frees_neither_its_name_nor_its_games() {
    let app = App::start().await;
    let (admin, cheat, fresh) = (app.admin().await, app.player("Cheat").await, app.player("Fresh").await);
    cheat.uploaded(1, 90).await;
    admin.ban(&cheat.player).await.unwrap();
    cheat.delete_me().await.unwrap();

    refused(app.anyone.create_player(Some("Cheat")).await, Code::NameTaken);
    refused(fresh.rename("\u{421}HEAT").await, Code::NameTaken);
    refused(fresh.upload(&replay(1, 90)).await, Code::SeedTaken);
    admin.rename(&fresh.player, "cheat").await.unwrap();
    fresh.delete_me().await.unwrap();
    app.player("Cheat").await;
}

#[tokio::test]
async fn no_merge_takes_games_out_of_a_ban_or_into_one() {
    let app = App::start().await;
    let (admin, cheat, fresh) = (app.admin().await, app.player("Cheat").await, app.player("Fresh").await);
    cheat.uploaded(1, 90).await;
    let made_before = cheat.create_pairing(Scope::Full).await.unwrap().code;
    admin.ban(&cheat.player).await.unwrap();

    let code = fresh.create_pairing(Scope::Full).await.unwrap().code;
    assert_eq!(refused(cheat.claim_and_merge(&code).await, Code::Forbidden).reason, Some(Reason::Banned));
    refused(fresh.claim_and_merge(&made_before).await, Code::NotFound);
    let from_operator = admin.pair(&cheat.player, Scope::Full).await.unwrap().code;
    assert!(refused(fresh.claim_and_merge(&from_operator).await, Code::InvalidRequest).detail.contains("banned"));
    refused(fresh.upload(&replay(1, 90)).await, Code::SeedTaken);
    assert_eq!(app.entries(BoardName::Overall, Period::All).await, []);
}

#[tokio::test]
async fn a_locked_name_outlasts_renames_devices_and_merges_until_it_is_unlocked() {
    let app = App::start().await;
    let (admin, rude) = (app.admin().await, app.player("Rude").await);
    let browser = app.paired(&rude, Scope::Full).await;
    rude.uploaded(1, 90).await;
    admin.rename_and_lock(&rude.player, "Polite").await.unwrap();
    admin.rename(&rude.player, "Pupil 7").await.unwrap();
    assert_eq!(rude.rename(" Pupil 7 ").await.unwrap().name, "Pupil 7");

    for retired in ["RUDE", "Polite"] {
        refused(app.anyone.create_player(Some(retired)).await, Code::NameTaken);
    }
    let fresh = app.player("Fresh").await;
    let code = fresh.create_pairing(Scope::Full).await.unwrap().code;
    assert!(refused(rude.claim_and_merge(&code).await, Code::InvalidRequest).detail.contains("locked"));
    fresh.claim_and_merge(&rude.create_pairing(Scope::Full).await.unwrap().code).await.unwrap();
    for (device, name) in [(&rude, "Rude"), (&browser, "PUPIL 7"), (&fresh, "Rude")] {
        assert_eq!(refused(device.rename(name).await, Code::Forbidden).reason, Some(Reason::NameLocked));
    }
    assert_eq!(app.names(BoardName::Overall, Period::All).await, ["Pupil 7"]);

    assert_eq!([admin.unlock(&rude.player).await.unwrap(), admin.unlock(&rude.player).await.unwrap()], [true, false]);
    rude.rename("Reformed").await.unwrap();
}

#[tokio::test]
async fn a_name_that_is_taken_from_a_banned_player_stays_taken_until_the_operator_gives_it_out() {
    let app = App::start().await;
    let (admin, rude, other) = (app.admin().await, app.player("Rude").await, app.player("Other").await);
    admin.ban(&rude.player).await.unwrap();
    admin.rename(&rude.player, "Pupil 7").await.unwrap();
    refused(other.rename("Rude").await, Code::NameTaken);
    admin.rename(&other.player, "Rude").await.unwrap();
    other.rename("Other").await.unwrap();
    app.player("Rude").await;
}

#[tokio::test]
async fn pruning_deletes_only_old_players_who_have_done_nothing() {
    let app = App::start().await;
    let admin = app.admin().await;
    let new = async || app.user(app.anyone.create_player(None).await.unwrap());
    // More than one step of the prune looks at.
    let mut unused = futures_util::future::join_all((0..211).map(|_| new())).await;
    unused[0].new_game().await.unwrap();
    unused[1].resign(unused[1].new_game().await.unwrap().id).await.unwrap();
    unused[2].create_pairing(Scope::Sync).await.unwrap();
    unused[3].request_pairing(true).await.unwrap();
    let mut kept: Vec<User> = unused.split_off(202);
    kept[0].step(&kept[0].new_game().await.unwrap()).await;
    kept[1].uploaded(1, 1).await;
    let practice = kept[2].practice(seed(2)).await.unwrap();
    app.clock.advance(SECOND);
    kept[2].undo(&kept[2].step(&practice).await).await.unwrap();
    app.paired(&kept[3], Scope::Sync).await;
    app.paired(&kept[4], Scope::Full).await;
    admin.ban(&kept[5].player).await.unwrap();
    admin.rename_and_lock(&kept[6].player, "Locked").await.unwrap();
    app.clock.advance(HOUR);
    kept[7].create_pairing(Scope::Sync).await.unwrap();
    kept[8].request_pairing(true).await.unwrap();
    kept.push(new().await);

    let cutoff = start_time() + HOUR;
    assert_eq!(admin.count_prunable(start_time()).await.unwrap(), 0);
    assert_eq!(admin.count_prunable(cutoff).await.unwrap(), 202);
    unused[0].me().await.unwrap();
    assert_eq!([admin.prune(cutoff).await.unwrap(), admin.prune(cutoff).await.unwrap()], [202, 0]);
    refused(unused[0].me().await, Code::Unauthorized);
    for player in kept {
        player.me().await.unwrap();
    }
    assert_sound(&app).await;
}
