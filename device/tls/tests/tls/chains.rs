//! Which certificates are accepted, and the cause that is given for each that is not.

use twenty48_handheld::hardware::{Tls, TlsError::*};

use crate::{certificates::*, support::*};

#[test]
fn an_rsa_chain_is_accepted_with_each_hash_and_padding() {
    let root = authority("Root", Key::rsa(4096)).self_signed();
    let (issuer_key, leaf_key) = (Key::rsa(2048), Key::rsa(2048));
    for signing in [
        "-md sha256",
        "-md sha384",
        "-md sha512",
        "-md sha256 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest",
        "-md sha384 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest",
        "-md sha512 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest",
    ] {
        let issuer = authority("Issuer", issuer_key.clone()).signing(signing).signed_by(&root);
        let mut leaf = server(NAME, leaf_key.clone()).signing(signing).signed_by(&issuer);
        assert_eq!(open(&root, &[&leaf, &issuer]), Ok(()), "{signing}");
        *leaf.der.last_mut().unwrap() ^= 1;
        assert_eq!(open(&root, &[&leaf, &issuer]), Err(Invalid), "{signing}");
    }
}

#[test]
fn an_ecdsa_chain_is_accepted_with_each_curve_and_hash() {
    for key in [Key::p256, Key::p384] {
        let root = authority("Root", key()).self_signed();
        for signing in ["-md sha256", "-md sha384"] {
            let mut leaf = server(NAME, key()).signing(signing).signed_by(&root);
            assert_eq!(open(&root, &[&leaf]), Ok(()), "{signing}");
            *leaf.der.last_mut().unwrap() ^= 1;
            assert_eq!(open(&root, &[&leaf]), Err(Invalid), "{signing}");
        }
    }
}

#[test]
fn a_cross_signed_chain_is_accepted_under_either_root_and_in_any_order() {
    let (old_root, new) = (root(), authority("New", Key::p256()));
    let (new_root, cross) = (new.clone().self_signed(), new.signed_by(&old_root));
    let issuer = authority("Issuer", Key::p256()).signed_by(&new_root);
    let leaf = server(NAME, Key::p256()).signed_by(&issuer);
    for root in [&old_root, &new_root] {
        assert_eq!(open(root, &[&leaf, &issuer, &cross]), Ok(()));
        assert_eq!(open(root, &[&leaf, &new_root, &cross, &issuer]), Ok(()));
    }
    assert_eq!(open(&old_root, &[&leaf, &issuer]), Err(UnknownIssuer));
}

#[test]
fn the_host_must_be_one_of_the_certificates_names() {
    let root = root();
    let names = "DNS:a.example, DNS:b.example, DNS:*.c.example, IP:192.0.2.1, DNS:fifth.example, DNS:192.0.2.3";
    let leaf = server(names, Key::p256()).signed_by(&root);
    for host in ["a.example", "fifth.example", "Fifth.Example", "fifth.example.", "www.c.example", "192.0.2.1"] {
        assert_eq!(open_as(host, 0, &root, &[&leaf]), Ok(YEAR_START), "{host}");
    }
    for host in ["example", "www.a.example", "c.example", "a.b.c.example", "192.0.2.2", "192.0.2.3", "a..example", ""] {
        assert_eq!(open_as(host, 0, &root, &[&leaf]), Err(WrongName), "{host}");
    }
}

#[test]
fn an_unknown_root_is_refused_even_if_the_server_sends_it() {
    let (its_root, leaf) = root_and_leaf();
    let other = authority("Other", Key::p256()).self_signed();
    assert_eq!(open(&other, &[&leaf]), Err(UnknownIssuer));
    assert_eq!(open(&other, &[&leaf, &its_root]), Err(UnknownIssuer));
    assert_eq!(block_on(client(&[]).open(Echo::new(config(&[&leaf])), HOST, 0)).err(), Some(UnknownIssuer));
    for constraints in ["basicConstraints = CA:true", "basicConstraints = CA:false"] {
        assert_eq!(open(&other, &[&server(NAME, Key::p256()).with(constraints).self_signed()]), Err(UnknownIssuer));
    }
}

#[test]
fn a_root_with_the_right_name_and_another_key_is_refused() {
    assert_eq!(open(&root(), &[&root_and_leaf().1]), Err(Invalid));
}

#[test]
fn only_an_authority_may_sign_and_only_within_its_limits() {
    let root = root();
    let issuer = |extension| authority("Issuer", Key::p256()).with(extension).signed_by(&root);
    let neighbour = server("DNS:neighbour.example", Key::p256()).signed_by(&root);
    for issuer in [neighbour, issuer("nameConstraints = critical, permitted;DNS:other.example")] {
        let leaf = server(NAME, Key::p256()).signed_by(&issuer);
        assert_eq!(open(&root, &[&leaf, &issuer]), Err(NotAnIssuer));
    }
    let last = issuer("basicConstraints = critical, CA:true, pathlen:0");
    let below = authority("Below", Key::p256()).signed_by(&last);
    assert_eq!(open(&root, &[&server(NAME, Key::p256()).signed_by(&below), &below, &last]), Err(NotAnIssuer));
}

#[test]
fn a_server_must_hold_its_certificates_key() {
    let root = root();
    for key in [Key::p256, Key::p384, || Key::rsa(2048)] {
        let leaf = server(NAME, key()).signed_by(&root);
        assert_eq!(open(&root, &[&leaf]), Ok(()));
        assert_eq!(open(&root, &[&Certificate { key: key(), ..leaf }]), Err(Invalid));
    }
}

#[test]
fn other_kinds_of_key_hash_and_certificate_are_unsupported() {
    let root = root();
    let leaf = server(NAME, Key::p256());
    for key in [Key::rsa(1024), Key::rsa(4160), Key::generate("EC -pkeyopt ec_paramgen_curve:P-521")] {
        let issuer = authority("Issuer", key).signed_by(&root);
        assert_eq!(open(&root, &[&leaf.clone().signed_by(&issuer), &issuer]), Err(Unsupported));
    }
    for draft in [
        server(NAME, Key::generate("ED25519")),
        leaf.clone().signing("-md sha1"),
        leaf.clone().with("extendedKeyUsage = clientAuth"),
        leaf.with("1.2.3.4 = critical, ASN1:NULL"),
    ] {
        assert_eq!(open(&root, &[&draft.signed_by(&root)]), Err(Unsupported));
    }
}

#[test]
fn a_server_may_send_six_certificates_and_its_own_may_have_6_kib() {
    let (root, leaf) = root_and_leaf();
    assert_eq!(open(&root, &[&leaf; 6]), Ok(()));
    assert_eq!(open(&root, &[&leaf; 7]), Err(Unsupported));
    for (names, outcome) in [(370, Ok(())), (400, Err(Unsupported))] {
        let leaf = server(&vec![NAME; names].join(","), Key::p256()).signed_by(&root);
        assert_eq!((open(&root, &[&leaf]), leaf.der.len() <= 6144), (outcome, outcome.is_ok()));
    }
}

#[test]
fn the_usual_issuers_are_built_in() {
    let holds = |subject: &[u8], name: &str| subject.windows(name.len()).any(|part| part == name.as_bytes());
    for name in [
        "ISRG Root X1",
        "ISRG Root X2",
        "GTS Root R1",
        "GTS Root R4",
        "Amazon Root CA 1",
        "DigiCert Global Root G2",
        "USERTrust RSA Certification Authority",
        "USERTrust ECC Certification Authority",
        "Sectigo Public Server Authentication Root R46",
        "GlobalSign Root R46",
        "SSL.com TLS ECC Root CA 2022",
        "Go Daddy Root Certificate Authority - G2",
    ] {
        assert!(webpki_roots::TLS_SERVER_ROOTS.iter().any(|root| holds(&root.subject, name)), "{name}");
    }
}

/// The built-in root is found by its name, and its key then shows that it did not sign.
#[test]
fn a_certificate_that_only_claims_to_be_from_lets_encrypt_is_forged() {
    let imitation = authority("ISRG Root X1", Key::rsa(2048)).owned_by("US", "Internet Security Research Group");
    let leaf = server(NAME, Key::p256()).signed_by(&imitation.self_signed());
    assert_eq!(open(&root(), &[&leaf]), Err(Invalid));
    assert_eq!(block_on(client(&[]).open(Echo::new(config(&[&leaf])), HOST, 0)).err(), Some(Invalid));
}
