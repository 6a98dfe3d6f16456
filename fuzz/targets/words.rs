//! An operator's list of blocked words, and a name. An input is the name, a line break and the list.
#![no_main]
#![allow(dead_code, reason = "the server uses the rest of the included files")]

// The whole server would take many minutes to build.
#[path = "../../server/src/domain/blocked_words.rs"]
mod blocked_words;
#[path = "../../server/src/domain/name.rs"]
mod name;

/// The part of the server's errors that those files use.
mod error {
    #[derive(Debug)]
    pub enum Error {
        Invalid(String),
        BlockedWord,
    }

    pub type Result<T, E = Error> = std::result::Result<T, E>;
}

use blocked_words::BlockedWords;
use name::Name;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes).replace('\r', "");
    let (typed, list) = text.split_once('\n').unwrap_or((&text, ""));
    let verdict = |list: &str| BlockedWords::parse(list).map(|words| (words.count(), words.check(typed).is_ok()));
    assert_eq!(verdict(&list.replace('\n', "\r\n")), verdict(list), "the kind of line break changes nothing");

    let Ok(name) = Name::parse(typed) else { return };
    assert!(!name.as_str().chars().any(char::is_control));
    let again = Name::parse(name.as_str()).expect("a stored name can be typed again");
    assert!(again.as_str() == name.as_str() && again.looks() == name.looks());
});
