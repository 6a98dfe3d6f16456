//! Turns the PEM file that `TWENTY48_ROOT` names into the slot that `src/tls.rs` includes, and shows the linker
//! where `rwtext_hook.x` is.

use std::{env, fs, path::Path};

use rustls_pki_types::{CertificateDer, pem::PemObject};

const SLOT_BYTES: usize = 2048;
const MOST_BYTES: usize = SLOT_BYTES - size_of::<u16>();

fn main() {
    let crate_folder = env::current_dir().expect("this script runs in the crate's folder");
    println!("cargo::rustc-link-search={}", crate_folder.display());
    println!("cargo::rerun-if-changed=rwtext_hook.x");

    println!("cargo::rerun-if-env-changed=TWENTY48_ROOT");
    let mut slot = Vec::new();
    if let Some(path) = env::var_os("TWENTY48_ROOT").filter(|path| !path.is_empty()) {
        let path = crate_folder.join(path);
        println!("cargo::rerun-if-changed={}", path.display());
        match read_root(&path) {
            Ok(root) => slot = [&(root.len() as u16).to_le_bytes(), &*root].concat(),
            Err(fault) => println!("cargo::error=TWENTY48_ROOT names {}, which {fault}", path.display()),
        }
    }
    slot.resize(SLOT_BYTES, 0);
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("root"), slot).expect("OUT_DIR is writable");
}

fn read_root(path: &Path) -> Result<CertificateDer<'static>, String> {
    let text = fs::read(path).map_err(|error| format!("cannot be read: {error}"))?;
    let certificates: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&text).collect();
    let certificates = certificates.map_err(|error| format!("is not PEM: {error}"))?;
    let count = certificates.len();
    let Ok([root]) = <[_; 1]>::try_from(certificates) else {
        return Err(format!("must hold one certificate in PEM, the root's, and holds {count}"));
    };
    webpki::anchor_from_trusted_cert(&root).map_err(|error| format!("holds a damaged certificate: {error}"))?;
    if root.len() > MOST_BYTES {
        return Err(format!("holds a certificate of {} bytes, and there is room for {MOST_BYTES}", root.len()));
    }
    Ok(root)
}
