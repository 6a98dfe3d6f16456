//! What counts as expired on a device with no clock.

use twenty48_handheld::hardware::TlsError::Expired;
use twenty48_tls::RELEASED_AT;

use crate::{certificates::*, support::*};

const DAY: u64 = 24 * 60 * 60;
const YEAR_END: u64 = YEAR_START + 366 * DAY;

#[test]
fn a_certificate_that_ended_before_the_release_has_expired() {
    let root = root();
    let valid_in = |years| server(NAME, Key::p256()).valid_in(years).signed_by(&root);
    let year = 1970 + (RELEASED_AT / (DAY * 1461 / 4)) as u32;
    assert_eq!(open(&root, &[&valid_in(year - 1..year)]), Err(Expired));
    assert_eq!(open(&root, &[&valid_in(year..year + 1)]), Ok(()));
}

#[test]
fn a_certificate_moves_the_time_on_and_expires_once_its_end_has_passed() {
    let (root, leaf) = root_and_leaf();
    let open_after = |passed| open_as(HOST, passed, &root, &[&leaf]);
    assert_eq!(open_after(0), Ok(YEAR_START));
    assert_eq!(open_after(YEAR_END), Ok(YEAR_END));
    assert_eq!(open_after(YEAR_END + 1), Err(Expired));
    assert_eq!(open_after(u64::MAX), Err(Expired));
}

#[test]
fn an_issuer_that_ended_before_the_leaf_began_has_expired() {
    let root = root();
    let issuer = authority("Issuer", Key::p256()).valid_in(2020..YEAR - 1).signed_by(&root);
    assert_eq!(open(&root, &[&server(NAME, Key::p256()).signed_by(&issuer), &issuer]), Err(Expired));
}

#[test]
fn an_issuer_may_begin_after_the_leaf_but_not_after_its_end() {
    let (root, issuer) = (root(), authority("Issuer", Key::p256()));
    let from = |year| issuer.clone().valid_in(year..2049).signed_by(&root);
    let leaf = server(NAME, Key::p256()).valid_in(YEAR..YEAR + 2).signed_by(&from(2020));
    assert_eq!(open_as(HOST, 0, &root, &[&leaf, &from(YEAR + 1)]), Ok(YEAR_START));
    assert_eq!(open(&root, &[&leaf, &from(YEAR + 3)]), Err(Expired));
}

#[test]
fn an_extra_certificate_does_not_move_the_time() {
    let root = root();
    let issuer = authority("Issuer", Key::p256()).valid_in(YEAR + 1..2049).signed_by(&root);
    let leaf = server(NAME, Key::p256()).valid_in(YEAR..YEAR + 2).signed_by(&issuer);
    for (name, years) in [("Unrelated", 2047..2049), ("Issuer", 2047..2049), ("Issuer", 2020..2021)] {
        let extra = authority(name, Key::p256()).valid_in(years).self_signed();
        assert_eq!(open_as(HOST, 0, &root, &[&leaf, &extra, &issuer]), Ok(YEAR_START));
        assert_eq!(open_as(HOST, 0, &root, &[&leaf, &issuer, &extra]), Ok(YEAR_START));
    }
}
