//! What the saves keep, with the power on.

use std::{collections::HashSet, time::Duration};

use embedded_storage::nor_flash::NorFlash;
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use twenty48_core::{Board, Direction, Game, MAX_MOVES};
use twenty48_handheld::save::{Contents, Identity, PARTITION_BYTES, Refusal, Saves, SetAside, Settings};
use twenty48_simulator::flash::Flash;

use crate::support::games::{IDENTITY, LONG_GAME, finish_game, mount, outbox, play, replay};

const SETTINGS: Settings = Settings {
    sound: false,
    brightness: 40,
    engine: 1,
    panel: Some(3),
    calibration: Some([1, -2, 3, -4, i32::MAX, i32::MIN]),
};

#[test]
fn a_boot_resumes_the_game_its_marks_and_the_settings() {
    let flash = Flash::blank();
    let saves = mount(&flash);
    let best = finish_game(&saves, 60);
    play(&saves, 200);
    saves.mark_assisted();
    saves.mark_win_seen();
    saves.set_settings(SETTINGS);
    saves.flush();

    let booted = mount(&flash);
    assert_eq!((booted.game(), booted.assisted(), booted.win_seen()), (saves.game(), true, true));
    assert_eq!((booted.settings(), booted.best_score(), booted.unsynced()), (SETTINGS, best.score(), 1));
    assert!(booted.is_flushed());
}

#[test]
fn a_move_writes_nothing_until_the_flush_and_then_one_word() {
    let flash = Flash::blank();
    let saves = mount(&flash);
    assert_eq!(flash.operations(), 0);
    saves.flush();
    let before = flash.operations();
    play(&saves, 1);
    saves.set_settings(saves.settings());
    assert_eq!(flash.operations(), before);
    saves.flush();
    saves.flush();
    assert_eq!(flash.operations(), before + 1);
}

#[test]
fn a_game_that_is_over_waits_once_and_stays_on_the_screen() {
    let flash = Flash::blank();
    let saves = mount(&flash);
    let moves = play(&saves, usize::MAX);
    assert_eq!(saves.unsynced(), 1);
    saves.flush();

    let booted = mount(&flash);
    assert_eq!(booted.game(), saves.game());
    booted.mark_assisted();
    booted.new_game();
    booted.new_game();
    booted.flush();
    let [waiting] = &outbox(&flash)[..] else { panic!("a game with no score does not wait") };
    assert_eq!((&waiting.moves, waiting.game.score, waiting.game.assisted), (&moves, saves.game().score(), false));
}

#[test]
fn a_game_runs_on_through_sectors() {
    let flash = Flash::blank();
    for moves in LONG_GAME.chunks(8_064 / 2) {
        let saves = mount(&flash);
        moves.iter().for_each(|&direction| assert!(saves.play(direction).is_some()));
        saves.flush();
    }
    mount(&flash).new_game();
    assert_eq!(outbox(&flash)[0].moves, LONG_GAME.iter().map(|direction| direction.letter()).collect::<String>());
}

#[test]
fn the_longest_game_fits_beside_fifty_others() {
    let flash = Flash::blank();
    let saves = mount(&flash);
    (0..100).for_each(|_| _ = finish_game(&saves, 20));
    // Nobody can play that long, so each move starts from an open board.
    let open = Board::from_values([[0; 4], [0, 2, 0, 0], [0; 4], [0; 4]]).unwrap();
    let moves: Vec<_> = (0..MAX_MOVES).map(|turn| Direction::ALL[turn.count_ones() as usize % 4]).collect();
    for (turn, &direction) in (0..).zip(&moves) {
        saves.stage(Game::resume(saves.game().seed(), open, 3_000_000, turn));
        saves.play(direction).unwrap();
    }
    saves.new_game();
    saves.flush();

    let waiting = outbox(&flash);
    assert!(waiting[0].moves.chars().eq(moves.iter().map(|direction| direction.letter())));
    assert!(waiting.len() > 50, "{} games", waiting.len());
}

#[test]
fn a_full_outbox_drops_the_lowest_score_but_not_the_best_of_either_kind() {
    for mostly_assisted in [false, true] {
        let flash = Flash::blank();
        let saves = mount(&flash);
        let finish = |assisted: bool, moves| {
            assisted.then(|| saves.mark_assisted());
            finish_game(&saves, moves).score()
        };
        let only_one_of_its_kind = finish(!mostly_assisted, 8);
        let mut scores: Vec<_> = (0..130).map(|game| finish(mostly_assisted, 30 + game * 7 % 40)).collect();
        let newest = scores.pop().unwrap();
        scores.sort_by(|a, b| b.cmp(a));
        scores.truncate(89);
        scores.extend([newest, only_one_of_its_kind]);
        scores.sort_by(|a, b| b.cmp(a));
        assert_eq!(outbox(&flash).iter().map(|waiting| waiting.game.score).collect::<Vec<_>>(), scores);
    }
}

#[test]
fn the_best_score_outlives_its_upload_and_ignores_assisted_games() {
    let flash = Flash::blank();
    let saves = mount(&flash);
    let best = finish_game(&saves, 80).score();
    for _ in 0..150 {
        saves.settle(&saves.next_unsent().unwrap(), Ok(()));
        finish_game(&saves, 10);
    }
    saves.mark_assisted();
    assert!(finish_game(&saves, 150).score() > best);
    assert_eq!((mount(&flash).best_score(), mount(&flash).unsynced()), (best, 2));
}

#[test]
fn the_ten_best_outlive_their_uploads_and_an_outbox_full_of_better_assisted_games() {
    let flash = Flash::blank();
    let saves = mount(&flash);
    let mut best: Vec<_> = (0..30).map(|game| finish_game(&saves, 10 + game * 7 % 31)).collect();
    while let Some(game) = saves.next_unsent() {
        saves.settle(&game, Ok(()));
    }
    for _ in 0..130 {
        saves.mark_assisted();
        finish_game(&saves, 80);
    }
    best.sort_by_key(|game| !game.score());
    let kept = mount(&flash).best_games().into_iter().map(|game| (game.score, game.turn));
    assert!(kept.eq(best[..10].iter().map(|game| (game.score(), game.turn()))));
}

#[test]
fn a_game_that_was_set_aside_is_remembered() {
    let flash = Flash::blank();
    let saves = mount(&flash);
    finish_game(&saves, 30);
    saves.settle(&saves.next_unsent().unwrap(), Err(Refusal::IllegalMove));
    finish_game(&saves, 40);
    let booted = mount(&flash);
    assert_eq!((booted.set_aside(), booted.unsynced()), (Some(SetAside { games: 1, latest: Refusal::IllegalMove }), 1));
}

#[test]
fn seeds_differ_across_games_boots_and_boards_with_no_entropy() {
    let mut seeds = HashSet::new();
    for board in 0..4 {
        let flash = Flash::blank();
        for _ in 0..140 {
            let saves = Saves::mount(flash.clone(), Identity { mac: [0, 0, 0, 0, 0, board], ..IDENTITY });
            assert!(seeds.insert(saves.game().seed()));
            saves.new_game();
        }
    }
    let wiped = Saves::mount(Flash::blank(), Identity { mac: [0; 6], entropy: [1; 32] });
    assert!(seeds.insert(wiped.game().seed()));
}

#[test]
fn foreign_flash_gives_a_fresh_start_that_saves() {
    let mut noise = vec![0; PARTITION_BYTES as usize];
    ChaCha8Rng::seed_from_u64(1).fill_bytes(&mut noise);
    for image in [noise, vec![0; PARTITION_BYTES as usize]] {
        assert_eq!(Contents::read(&image), Contents::read(&[]));
        let flash = Flash::holding(&image);
        let saves = mount(&flash);
        saves.set_settings(SETTINGS);
        let game = finish_game(&saves, 30);
        assert_eq!((mount(&flash).settings(), mount(&flash).best_score()), (SETTINGS, game.score()));
    }
}

#[test]
fn rotted_moves_end_the_game_where_it_was_still_legal() {
    let mut flash = Flash::blank();
    let saves = mount(&flash);
    play(&saves, 300);
    saves.flush();
    let sector = flash.erases().iter().position(|&erases| erases == 1).unwrap() as u32;
    flash.write(sector * 4096 + 64 + 48, &[0; 4]).unwrap();

    assert_eq!(mount(&flash).game().turn(), 0);
    let [waiting] = &outbox(&flash)[..] else { panic!("what is left of the game waits") };
    assert!(waiting.game.turn >= 96);
    assert_eq!(replay(waiting.game.seed, &waiting.moves).score(), waiting.game.score);
}

#[test]
fn play_goes_on_when_the_chip_fails() {
    let flash = Flash::blank();
    let saves = mount(&flash);
    flash.cut_power_after(10, 1);
    finish_game(&saves, 100);
    assert_eq!((play(&saves, 100).len(), saves.is_failing()), (100, true));
}

#[test]
fn a_flash_file_keeps_the_game_and_another_file_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flash.bin");
    let saves = mount(&Flash::open(&path).unwrap());
    let best = finish_game(&saves, 30).score();
    assert!(Flash::open(&path).err().unwrap().to_string().contains("another simulator"));
    assert_eq!(mount(&Flash::holding(&std::fs::read(&path).unwrap())).best_score(), best);

    let notes = folder.path().join("notes.txt");
    std::fs::write(&notes, "milk").unwrap();
    assert!(Flash::open(&notes).err().unwrap().to_string().contains("4 bytes"));
    assert_eq!(std::fs::read(&notes).unwrap(), b"milk");
}

/// Offline is the worst case, since a full outbox leaves the fewest sectors to share the wear. An engine that looks one
/// move ahead is another: its games are short, and each takes an erase.
#[test]
fn five_years_of_auto_play_do_not_wear_out_a_sector() {
    const FIVE_YEARS: Duration = Duration::from_secs(5 * 8_766 * 3_600);
    /// Auto-play's animation, with no time at all for the search.
    const MOVE_TIME: Duration = Duration::from_millis(128);

    let flash = Flash::blank();
    let saves = mount(&flash);
    // Scores that these games cannot beat, as after years: then the outbox never frees a sector for reuse.
    for _ in 0..100 {
        saves.mark_assisted();
        saves.stage(Game::resume(saves.game().seed(), saves.game().board(), 1_000_000, 0));
        finish_game(&saves, 1);
    }
    let before = flash.erases();
    let games = 34 * 5;
    let play_out = |_| {
        saves.mark_assisted();
        finish_game(&saves, usize::MAX).turn()
    };
    let moves: u32 = (0..games).map(play_out).sum();
    let most = flash.erases().iter().zip(before).map(|(now, before)| now - before).max().unwrap();

    let in_five_years = most as f64 * FIVE_YEARS.div_duration_f64(MOVE_TIME * moves);
    println!("{games} games of {} moves: {in_five_years:.0} erases of the busiest sector in five years", moves / games);
    assert!(in_five_years < 100_000.0);
}

#[test]
fn a_game_whose_last_move_was_saved_and_whose_summary_was_not_counts_as_unsynced() {
    let flash = Flash::blank();
    let saves = mount(&flash);
    play(&saves, usize::MAX);
    saves.flush();
    let mut image = flash.image();
    image.chunks_mut(4096).find(|sector| sector.starts_with(b"48G")).unwrap()[48..60].fill(0xFF);
    assert_eq!((mount(&Flash::holding(&image)).unsynced(), Contents::read(&image).unsynced), (1, 1));
}

#[test]
fn damaged_flash_still_boots_and_saves() {
    let flash = Flash::blank();
    let saves = mount(&flash);
    saves.set_settings(SETTINGS);
    (0..3).for_each(|_| _ = finish_game(&saves, 40));
    play(&saves, 40);
    saves.flush();
    let used: Vec<_> = (0..).zip(flash.image()).filter(|&(_, byte)| byte != 0xFF).map(|(offset, _)| offset).collect();
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..200 {
        let mut image = flash.image();
        (0..3).for_each(|_| image[used[random.next_u32() as usize % used.len()]] = random.next_u32() as u8);
        let damaged = Flash::holding(&image);
        let saves = mount(&damaged);
        saves.new_game();
        saves.set_settings(Settings { brightness: 15, ..SETTINGS });
        play(&saves, 5);
        saves.flush();
        let contents = Contents::read(&damaged.image());
        assert_eq!((contents.game, contents.settings), (saves.game(), saves.settings()));
    }
}
