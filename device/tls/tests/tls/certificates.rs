//! Makes keys and certificates with the `openssl` program. The simulator, the emulator and the fuzzer use them too.

use std::{fs, ops::Range, path::Path, process::Command};

/// Certificates are valid in this year unless a test says otherwise. Today's date plays no part.
pub const YEAR: u32 = 2040;
/// The first moment of [`YEAR`].
pub const YEAR_START: u64 = 2_208_988_800;

const CONFIG: &str = "[ca]\ndefault_ca = test\n[test]\ndatabase = index\nnew_certs_dir = .\nrand_serial = yes\n\
                      policy = names\n[names]\ncountryName = optional\norganizationName = optional\n\
                      commonName = supplied\n[req]\nprompt = no\nstring_mask = nombstr\ndistinguished_name = subject\n";

fn openssl(folder: &Path, arguments: &str) -> Vec<u8> {
    let output = Command::new("openssl").current_dir(folder).args(arguments.split(' ')).output();
    let output = output.expect("the openssl program is installed");
    assert!(output.status.success(), "openssl {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// A private key, in PEM.
#[derive(Clone)]
pub struct Key(pub Vec<u8>);

impl Key {
    pub fn p256() -> Self {
        Self::generate("EC -pkeyopt ec_paramgen_curve:P-256")
    }

    pub fn p384() -> Self {
        Self::generate("EC -pkeyopt ec_paramgen_curve:P-384")
    }

    /// More primes make a long key much sooner, and its public half is like any other.
    pub fn rsa(bits: u32) -> Self {
        let primes = if bits >= 4096 { 4 } else { 2 };
        Self::generate(&format!("RSA -pkeyopt rsa_keygen_bits:{bits} -pkeyopt rsa_keygen_primes:{primes}"))
    }

    pub fn generate(algorithm: &str) -> Self {
        Self(openssl(Path::new("."), &format!("genpkey -algorithm {algorithm}")))
    }

    /// An elliptic curve's key, in the DER of SEC 1.
    pub fn sec1(&self) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("key"), &self.0).unwrap();
        openssl(folder.path(), "ec -in key -outform der")
    }
}

#[derive(Clone)]
pub struct Certificate {
    pub der: Vec<u8>,
    pub pem: Vec<u8>,
    pub key: Key,
}

/// A certificate that has yet to be signed.
#[derive(Clone)]
pub struct Draft {
    subject: String,
    key: Key,
    extensions: String,
    years: Range<u32>,
    signing: &'static str,
}

/// One that may sign others.
pub fn authority(name: &str, key: Key) -> Draft {
    let extensions = "basicConstraints = critical, CA:true\nkeyUsage = keyCertSign".into();
    Draft { subject: format!("CN = {name}"), key, extensions, years: 2020..2049, signing: "-md sha256" }
}

/// One for `names`, such as `DNS:games.lan, IP:192.0.2.1`.
pub fn server(names: &str, key: Key) -> Draft {
    let extensions = format!("basicConstraints = CA:false\nextendedKeyUsage = serverAuth\nsubjectAltName = {names}");
    let subject = format!("CN = {names:.40}");
    Draft { subject, key, extensions, years: YEAR..YEAR + 1, signing: "-md sha256" }
}

impl Draft {
    pub fn owned_by(self, country: &str, organisation: &str) -> Self {
        Self { subject: format!("C = {country}\nO = {organisation}\n{}", self.subject), ..self }
    }

    pub fn valid_in(self, years: Range<u32>) -> Self {
        Self { years, ..self }
    }

    /// `options` are those of `openssl ca`, such as `-md sha384`.
    pub fn signing(self, options: &'static str) -> Self {
        Self { signing: options, ..self }
    }

    /// Adds a line of openssl's configuration, which replaces any for the same extension.
    pub fn with(self, extension: &str) -> Self {
        Self { extensions: format!("{}\n{extension}", self.extensions), ..self }
    }

    pub fn signed_by(self, issuer: &Certificate) -> Certificate {
        self.sign(Some(issuer))
    }

    pub fn self_signed(self) -> Certificate {
        self.sign(None)
    }

    fn sign(self, issuer: Option<&Certificate>) -> Certificate {
        let Self { subject, key, extensions, years: Range { start, end }, signing } = self;
        let folder = tempfile::tempdir().unwrap();
        let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
        let run = |arguments: &str| openssl(folder.path(), arguments);
        write("config", format!("{CONFIG}[subject]\n{subject}\n[extensions]\n{extensions}\n").as_bytes());
        write("index", b"");
        write("key", &key.0);
        write("request", &run("req -config config -new -key key"));
        let signer = issuer.map_or("-selfsign -keyfile key", |issuer| {
            write("issuer", &issuer.pem);
            write("issuer-key", &issuer.key.0);
            "-cert issuer -keyfile issuer-key"
        });
        let pem = run(&format!(
            "ca -config config -batch -notext -in request -extensions extensions {signer} {signing} \
             -startdate {start}0101000000Z -enddate {end}0101000000Z"
        ));
        write("certificate", &pem);
        Certificate { der: run("x509 -in certificate -outform der"), pem, key }
    }
}
