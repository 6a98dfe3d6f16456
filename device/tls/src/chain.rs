//! Verifies a server's certificates with rustls-webpki, on a device that has no clock.

use core::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use rustls_pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, TrustAnchor};
use twenty48_handheld::hardware::{TlsError, UnixTime};
use webpki::{EndEntityCert, Error, KeyUsage};

use crate::signatures::{Algorithm, Kind};

/// A time that has passed wherever this code runs: 1 December 2026. Move it on with each release.
pub const RELEASED_AT: UnixTime = 1_796_083_200;

/// How many a server may send. The search for a path among them takes time and stack that grow with their number.
pub const MOST_CERTIFICATES: usize = 6;

/// Checks that `leaf` is for `name`, and leads through some of `issuers` to a built-in root or to `root`.
///
/// Returns the later of `passed` and the start of `leaf`.
pub fn verify(
    leaf: &CertificateDer,
    issuers: &[CertificateDer],
    name: &ServerName,
    root: &[u8],
    passed: UnixTime,
) -> Result<UnixTime, TlsError> {
    let passed = passed.max(start_of(leaf));
    let met_odd_key = AtomicBool::new(false);
    let refuse = |error| cause(&error, &met_odd_key);
    let leaf = EndEntityCert::try_from(leaf).map_err(refuse)?;
    let verify_under = |roots| find_path(&leaf, issuers, roots, passed.max(RELEASED_AT), &met_odd_key).map_err(refuse);

    let root = CertificateDer::from_slice(root);
    let root = webpki::anchor_from_trusted_cert(&root).ok();
    match root.as_ref().map(|root| verify_under(core::slice::from_ref(root))) {
        Some(Ok(())) => {}
        None | Some(Err(TlsError::UnknownIssuer)) => verify_under(webpki_roots::TLS_SERVER_ROOTS)?,
        Some(Err(error)) => verify_under(webpki_roots::TLS_SERVER_ROOTS).or(Err(error))?,
    }
    leaf.verify_is_valid_for_subject_name(name).or(Err(TlsError::WrongName))?;
    Ok(passed)
}

/// Looks for a path whose certificates are all valid at one time, which is `now` or later.
///
/// The start of each issuer is tried in turn, earliest first, so one that is on no path cannot make the others expire.
fn find_path(
    leaf: &EndEntityCert,
    issuers: &[CertificateDer],
    roots: &[TrustAnchor],
    mut now: UnixTime,
    met_odd_key: &AtomicBool,
) -> Result<(), Error> {
    let algorithms = Kind::ALL.map(|kind| Algorithm { kind, met_odd_key });
    let algorithms = algorithms.each_ref().map(|algorithm| algorithm as &dyn SignatureVerificationAlgorithm);
    loop {
        let outcome = check_at(now, leaf, issuers, roots, &algorithms);
        // Of the errors of all paths, webpki gives one of these if there is any.
        let may_be_early = matches!(outcome, Err(Error::CertNotValidYet { .. } | Error::CertExpired { .. }));
        match issuers.iter().map(start_of).filter(|&start| start > now).min() {
            Some(start) if may_be_early => now = start,
            _ => return outcome,
        }
    }
}

/// It is not inlined, so that the stack holds webpki's large path only once.
#[inline(never)]
fn check_at(
    time: UnixTime,
    leaf: &EndEntityCert,
    issuers: &[CertificateDer],
    roots: &[TrustAnchor],
    algorithms: &[&dyn SignatureVerificationAlgorithm],
) -> Result<(), Error> {
    let time = rustls_pki_types::UnixTime::since_unix_epoch(Duration::from_secs(time));
    leaf.verify_for_usage(algorithms, roots, issuers, time, KeyUsage::server_auth(), None, None).map(drop)
}

/// The certificate's `notBefore`, or 0 if it is unreadable. webpki tells it only when it refuses an earlier time.
fn start_of(certificate: &CertificateDer) -> UnixTime {
    match EndEntityCert::try_from(certificate).and_then(|certificate| check_at(0, &certificate, &[], &[], &[])) {
        Err(Error::CertNotValidYet { not_before, .. }) => not_before.as_secs(),
        _ => 0,
    }
}

/// What to tell the player.
pub fn cause(error: &Error, met_odd_key: &AtomicBool) -> TlsError {
    match error {
        // The second is what a self-signed certificate usually gives.
        Error::UnknownIssuer | Error::CaUsedAsEndEntity => TlsError::UnknownIssuer,
        Error::CertExpired { .. } => TlsError::Expired,
        Error::EndEntityUsedAsCa | Error::PathLenConstraintViolated | Error::NameConstraintViolation => {
            TlsError::NotAnIssuer
        }
        Error::InvalidSignatureForPublicKey if met_odd_key.load(Ordering::Relaxed) => TlsError::Unsupported,
        Error::UnsupportedSignatureAlgorithmContext(_)
        | Error::UnsupportedSignatureAlgorithmForPublicKeyContext(_)
        | Error::UnsupportedCertVersion
        | Error::UnsupportedCriticalExtension
        | Error::UnsupportedNameType
        | Error::RequiredEkuNotFoundContext(_)
        | Error::MaximumPathDepthExceeded
        | Error::MaximumPathBuildCallsExceeded
        | Error::MaximumSignatureChecksExceeded
        | Error::MaximumNameConstraintComparisonsExceeded => TlsError::Unsupported,
        _ => TlsError::Invalid,
    }
}
