//! Gives rustls-webpki the signature algorithms of RustCrypto.

use core::{
    ops::RangeInclusive,
    sync::atomic::{AtomicBool, Ordering},
};

use embedded_tls::SignatureScheme;
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use rsa::{BigUint, Pkcs1v15Sign, Pss, RsaPublicKey, pkcs1};
use rustls_pki_types::{AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm, alg_id};
use sha2::{Digest, Sha256, Sha384, Sha512, digest::DynDigest, digest::const_oid::AssociatedOid};

/// The length of an RSA modulus, from 2,048 to 4,096 bits.
const RSA_BYTES: RangeInclusive<usize> = 256..=512;

#[derive(Clone, Copy, Debug)]
enum Scheme {
    P256,
    P384,
    RsaPkcs1,
    RsaPss,
}

#[derive(Clone, Copy, Debug)]
enum Hash {
    Sha256,
    Sha384,
    Sha512,
}

/// A kind of signature, and the identifier that a certificate has for it.
#[derive(Clone, Copy, Debug)]
pub struct Kind(Scheme, Hash, AlgorithmIdentifier);

impl Kind {
    const P256_SHA256: Self = Self(Scheme::P256, Hash::Sha256, alg_id::ECDSA_SHA256);
    const P384_SHA384: Self = Self(Scheme::P384, Hash::Sha384, alg_id::ECDSA_SHA384);
    const PSS_SHA256: Self = Self(Scheme::RsaPss, Hash::Sha256, alg_id::RSA_PSS_SHA256);
    const PSS_SHA384: Self = Self(Scheme::RsaPss, Hash::Sha384, alg_id::RSA_PSS_SHA384);
    const PSS_SHA512: Self = Self(Scheme::RsaPss, Hash::Sha512, alg_id::RSA_PSS_SHA512);

    /// Those that may sign a certificate.
    pub const ALL: [Self; 10] = [
        Self::P256_SHA256,
        Self(Scheme::P256, Hash::Sha384, alg_id::ECDSA_SHA384),
        Self(Scheme::P384, Hash::Sha256, alg_id::ECDSA_SHA256),
        Self::P384_SHA384,
        Self(Scheme::RsaPkcs1, Hash::Sha256, alg_id::RSA_PKCS1_SHA256),
        Self(Scheme::RsaPkcs1, Hash::Sha384, alg_id::RSA_PKCS1_SHA384),
        Self(Scheme::RsaPkcs1, Hash::Sha512, alg_id::RSA_PKCS1_SHA512),
        Self::PSS_SHA256,
        Self::PSS_SHA384,
        Self::PSS_SHA512,
    ];

    /// Those that may sign a handshake. TLS 1.3 leaves out PKCS#1, and ties each curve to one hash.
    pub fn of_handshake(scheme: SignatureScheme) -> Option<Self> {
        match scheme {
            SignatureScheme::EcdsaSecp256r1Sha256 => Some(Self::P256_SHA256),
            SignatureScheme::EcdsaSecp384r1Sha384 => Some(Self::P384_SHA384),
            SignatureScheme::RsaPssRsaeSha256 => Some(Self::PSS_SHA256),
            SignatureScheme::RsaPssRsaeSha384 => Some(Self::PSS_SHA384),
            SignatureScheme::RsaPssRsaeSha512 => Some(Self::PSS_SHA512),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Algorithm<'a> {
    pub kind: Kind,
    /// Set when an RSA key is too short or too long. webpki can be told only that its signature is bad.
    pub met_odd_key: &'a AtomicBool,
}

impl Algorithm<'_> {
    fn verify<D>(&self, key: &[u8], message: &[u8], signature: &[u8]) -> Option<()>
    where
        D: Digest + DynDigest + AssociatedOid + Send + Sync + 'static,
    {
        let hash = D::digest(message);
        match self.kind.0 {
            Scheme::P256 => verify_p256(key, &hash, signature),
            Scheme::P384 => verify_p384(key, &hash, signature),
            Scheme::RsaPkcs1 => self.rsa_key(key, signature)?.verify(Pkcs1v15Sign::new::<D>(), &hash, signature).ok(),
            Scheme::RsaPss => self.rsa_key(key, signature)?.verify(Pss::new::<D>(), &hash, signature).ok(),
        }
    }

    /// The key to check `signature` with. The lengths of both are checked before any number is copied to the heap.
    fn rsa_key(&self, key: &[u8], signature: &[u8]) -> Option<RsaPublicKey> {
        let key = pkcs1::RsaPublicKey::try_from(key).ok()?;
        let (modulus, exponent) = (key.modulus.as_bytes(), key.public_exponent.as_bytes());
        if !RSA_BYTES.contains(&modulus.len()) || exponent.len() > size_of::<u32>() {
            self.met_odd_key.store(true, Ordering::Relaxed);
            return None;
        } else if signature.len() != modulus.len() {
            return None;
        }
        RsaPublicKey::new(BigUint::from_bytes_be(modulus), BigUint::from_bytes_be(exponent)).ok()
    }
}

/// Neither curve is inlined, so that the stack holds the tables of only one.
#[inline(never)]
fn verify_p256(key: &[u8], hash: &[u8], signature: &[u8]) -> Option<()> {
    use p256::ecdsa::{Signature, VerifyingKey};
    VerifyingKey::from_sec1_bytes(key).ok()?.verify_prehash(hash, &Signature::from_der(signature).ok()?).ok()
}

#[inline(never)]
fn verify_p384(key: &[u8], hash: &[u8], signature: &[u8]) -> Option<()> {
    use p384::ecdsa::{Signature, VerifyingKey};
    VerifyingKey::from_sec1_bytes(key).ok()?.verify_prehash(hash, &Signature::from_der(signature).ok()?).ok()
}

impl SignatureVerificationAlgorithm for Algorithm<'_> {
    fn verify_signature(&self, key: &[u8], message: &[u8], signature: &[u8]) -> Result<(), InvalidSignature> {
        let verified = match self.kind.1 {
            Hash::Sha256 => self.verify::<Sha256>(key, message, signature),
            Hash::Sha384 => self.verify::<Sha384>(key, message, signature),
            Hash::Sha512 => self.verify::<Sha512>(key, message, signature),
        };
        verified.ok_or(InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        match self.kind.0 {
            Scheme::P256 => alg_id::ECDSA_P256,
            Scheme::P384 => alg_id::ECDSA_P384,
            Scheme::RsaPkcs1 | Scheme::RsaPss => alg_id::RSA_ENCRYPTION,
        }
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.kind.2
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_of_another_length_than_its_key_never_reaches_the_rsa_crate() {
        let key = [&[0x30, 0x82, 1, 10, 2, 0x82, 1, 1, 0][..], &[0xFF; 256], &[2, 3, 1, 0, 1]].concat();
        let algorithm = Algorithm { kind: Kind::PSS_SHA256, met_odd_key: &AtomicBool::new(false) };
        let is_taken = |bytes| algorithm.rsa_key(&key, &[1; 16_000][..bytes]).is_some();
        assert_eq!([255, 256, 257, 16_000].map(is_taken), [false, true, false, false]);
    }
}
