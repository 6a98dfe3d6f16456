//! Decides whether a handshake has proved who the server is: a good chain, and then a signature by its key.

use core::sync::atomic::AtomicBool;

use embedded_tls::{
    CertificateEntryRef, CertificateRef, CertificateVerifyRef, CryptoProvider, CryptoRngCore, TlsError as Fault,
    TlsVerifier,
};
use p256::elliptic_curve::rand_core::{self, CryptoRng, RngCore};
use rustls_pki_types::{CertificateDer, ServerName};
use sha2::Digest;
use twenty48_handheld::hardware::{TlsError, UnixTime};
use webpki::EndEntityCert;

use crate::{
    chain,
    groups::Hash,
    records::Suite,
    signatures::{Algorithm, Kind},
};

/// What the server signs starts with these, by section 4.4.3 of RFC 8446.
const PADDING: [u8; 64] = [b' '; _];
const CONTEXT: &[u8] = b"TLS 1.3, server CertificateVerify\0";

/// embedded-tls takes the server's messages in any order, and misses none that are left out. So the order is kept here.
#[derive(Clone, Copy)]
enum Progress {
    AwaitsChain,
    AwaitsSignature { leaf_bytes: usize, transcript: [u8; 32] },
    Verified,
    Refused(TlsError),
}

pub struct Verifier<'a> {
    name: ServerName<'a>,
    root: &'a [u8],
    passed: UnixTime,
    leaf: &'a mut [u8],
    progress: Progress,
}

impl<'a> Verifier<'a> {
    /// `leaf` is room for the server's certificate.
    pub fn new(name: ServerName<'a>, root: &'a [u8], passed: UnixTime, leaf: &'a mut [u8]) -> Self {
        Self { name, root, passed, leaf, progress: Progress::AwaitsChain }
    }

    /// Takes what embedded-tls made of the handshake. If the server is verified, gives a time that has passed.
    pub fn conclude(&self, handshake: Result<(), TlsError>) -> Result<UnixTime, TlsError> {
        match (self.progress, handshake) {
            (Progress::Refused(error), _) | (_, Err(error)) => Err(error),
            (Progress::Verified, Ok(())) => Ok(self.passed),
            (Progress::AwaitsChain | Progress::AwaitsSignature { .. }, Ok(())) => Err(TlsError::Invalid),
        }
    }

    fn check_chain(&mut self, transcript: &Hash, entries: &[CertificateEntryRef]) -> Result<Progress, TlsError> {
        let Progress::AwaitsChain = self.progress else { return Err(TlsError::Invalid) };
        let mut certificates = [const { CertificateDer::from_slice(&[]) }; chain::MOST_CERTIFICATES];
        let certificates = certificates.get_mut(..entries.len()).ok_or(TlsError::Unsupported)?;
        for (certificate, entry) in certificates.iter_mut().zip(entries) {
            let CertificateEntryRef::X509(bytes) = entry else { return Err(TlsError::Unsupported) };
            *certificate = CertificateDer::from_slice(bytes);
        }
        let (leaf, issuers) = certificates.split_first().ok_or(TlsError::Invalid)?;
        self.leaf.get_mut(..leaf.len()).ok_or(TlsError::Unsupported)?.copy_from_slice(leaf);
        self.passed = chain::verify(leaf, issuers, &self.name, self.root, self.passed)?;
        Ok(Progress::AwaitsSignature { leaf_bytes: leaf.len(), transcript: transcript.clone().finalize().into() })
    }

    fn check_signature(&self, message: &CertificateVerifyRef) -> Result<Progress, TlsError> {
        let Progress::AwaitsSignature { leaf_bytes, transcript } = self.progress else { return Err(TlsError::Invalid) };
        let kind = Kind::of_handshake(message.signature_scheme).ok_or(TlsError::Unsupported)?;
        let signed = [&PADDING, CONTEXT, &transcript].concat();
        let (leaf, met_odd_key) = (CertificateDer::from_slice(&self.leaf[..leaf_bytes]), AtomicBool::new(false));
        let algorithm = Algorithm { kind, met_odd_key: &met_odd_key };
        EndEntityCert::try_from(&leaf)
            .and_then(|leaf| leaf.verify_signature(&algorithm, &signed, message.signature))
            .map_err(|error| chain::cause(&error, &met_odd_key))?;
        Ok(Progress::Verified)
    }

    fn advance(&mut self, outcome: Result<Progress, TlsError>) -> Result<(), Fault> {
        self.progress = outcome.unwrap_or_else(Progress::Refused);
        outcome.map(drop).or(Err(Fault::InvalidCertificate))
    }
}

impl TlsVerifier<Suite> for Verifier<'_> {
    /// This is not called for an address, so the name is given to [`Verifier::new`].
    fn set_hostname_verification(&mut self, _: &str) -> Result<(), Fault> {
        Ok(())
    }

    fn verify_certificate(&mut self, transcript: &Hash, message: CertificateRef) -> Result<(), Fault> {
        let outcome = self.check_chain(transcript, &message.entries);
        self.advance(outcome)
    }

    fn verify_signature(&mut self, message: CertificateVerifyRef) -> Result<(), Fault> {
        self.advance(self.check_signature(&message))
    }
}

/// Hands embedded-tls the verifier and the random numbers.
pub struct Provider<'a> {
    pub verifier: Verifier<'a>,
    pub random: fn(&mut [u8]),
}

impl CryptoProvider for Provider<'_> {
    type CipherSuite = Suite;
    /// The handheld has no certificate, so it signs nothing.
    type Signature = [u8; 0];

    fn rng(&mut self) -> impl CryptoRngCore {
        Random(self.random)
    }

    fn verifier(&mut self) -> Result<&mut impl TlsVerifier<Suite>, Fault> {
        Ok(&mut self.verifier)
    }
}

struct Random(fn(&mut [u8]));

impl CryptoRng for Random {}

impl RngCore for Random {
    fn next_u32(&mut self) -> u32 {
        rand_core::impls::next_u32_via_fill(self)
    }

    fn next_u64(&mut self) -> u64 {
        rand_core::impls::next_u64_via_fill(self)
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        self.0(bytes);
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), rand_core::Error> {
        self.fill_bytes(bytes);
        Ok(())
    }
}
