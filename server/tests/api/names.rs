//! Names that look alike, and blocked words.

use twenty48_protocol::{Code, Reason};
use twenty48_server::BlockedWords;

use crate::harness::{App, refused};

const SCOTLAND: &str = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
const WALES: &str = "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}";

#[tokio::test]
async fn names_that_look_alike_are_one_name_in_either_order() {
    let app = App::start().await;
    let other = app.player("Other").await;
    for pair in [
        ["Amy", "\u{410}my"],
        ["amy", "\u{410}MY"],
        ["Amy", "Ａｍｙ"],
        ["ian", "ＩＡＮ"],
        ["Amy", "𝐀𝐦𝐲"],
        ["Amy", "Arny"],
        ["bob", "\u{412}ob"],
        ["Nick", "\u{39d}ick"],
        ["Eva", "E\u{3bd}a"],
        ["Paul", "PauI"],
        ["Bob", "B0b"],
        ["Zoë", "Zo\u{451}"],
        ["Mary Ann", "Mary   Ann"],
        ["Mary Ann", "Mary\u{a0}\u{2009}Ann"],
        ["TIM LI", "tim\u{3000}\u{1680}li"],
    ] {
        for [name, twin] in [pair, [pair[1], pair[0]]] {
            let owner = app.player(name).await;
            assert_eq!(owner.player.name, name);
            let taken = app.anyone.create_player(Some(twin)).await.map(|created| created.player.name);
            assert!(refused(taken, Code::NameTaken).detail.contains("looks like"));
            refused(other.rename(twin).await, Code::NameTaken);
            assert_eq!(owner.rename(twin).await.unwrap().name, twin);
            owner.delete_me().await.unwrap();
        }
    }
}

#[tokio::test]
async fn names_that_look_different_stay_different() {
    let app = App::start().await;
    let flags = [SCOTLAND, WALES, "🏴"].map(|flag| format!("Sam {flag}"));
    let names = ["Zoe", "Zoë", "Zoé", "Nan", "Van", "Ali", "All", "Lia", "Ila", "Mary Ann", "MaryAnn", "Аня", "Anya"];
    for name in names.into_iter().chain(flags.iter().map(String::as_str)).chain([SCOTLAND, "1\u{fe0f}\u{20e3}", "^_^"])
    {
        assert_eq!(app.player(name).await.player.name, name);
    }
}

#[tokio::test]
async fn a_lone_accent_and_tags_that_make_no_flag_are_refused() {
    let app = App::start().await;
    for name in ["\u{301}", "\u{301}Amy", "Amy \u{301}", " \u{20e3}", "\u{93e}", "\u{b4}", "\u{a8} \u{b4}"] {
        let problem = refused(app.anyone.create_player(Some(name)).await, Code::InvalidRequest);
        assert!(problem.detail.contains("accent"), "{name:?}: {problem}");
    }
    let (unended, trailed) = (SCOTLAND.trim_end_matches('\u{e007f}'), format!("{SCOTLAND}\u{e0067}"));
    for name in ["Amy\u{e0067}\u{e007f}", "🏴\u{e0068}\u{e0069}\u{e007f}", unended, &trailed] {
        let problem = refused(app.anyone.create_player(Some(name)).await, Code::InvalidRequest);
        assert!(problem.detail.contains("invisible"), "{name:?}: {problem}");
    }
}

#[tokio::test]
async fn of_twins_that_sign_up_together_one_gets_the_name() {
    let app = App::start().await;
    let twins = ["Amy", "\u{410}my", "Ａｍｙ", "Arny", "Am\u{443}"].map(|name| app.anyone.create_player(Some(name)));
    assert_eq!(futures_util::future::join_all(twins).await.into_iter().flatten().count(), 1);
}

#[tokio::test]
async fn a_blocked_word_is_refused_in_a_new_name_but_not_to_the_operator() {
    let words = BlockedWords::parse("blimey").unwrap();
    let app = App::with(|config| config.site.blocked_words = words).await;
    let ada = app.player("Ada").await;
    for problem in [
        refused(app.anyone.create_bot(Some("xX\u{412}LIM\u{415}YXx")).await, Code::InvalidRequest),
        refused(ada.rename("b l i m e y").await, Code::InvalidRequest),
    ] {
        assert_eq!(problem.reason, Some(Reason::BlockedWord));
    }
    app.admin().await.rename(&ada.player, "Blimey").await.unwrap();
    assert_eq!(ada.rename("Blimey").await.unwrap().name, "Blimey", "a name that is stored may be kept");
}

#[tokio::test]
async fn a_made_up_name_has_no_blocked_word() {
    let app = App::with(|config| config.site.blocked_words = BlockedWords::parse("er, in").unwrap()).await;
    for _ in 0..40 {
        let name = app.anyone.create_player(None).await.unwrap().player.name;
        assert!(!name.contains("er") && !name.contains("in"), "{name}");
    }
}
