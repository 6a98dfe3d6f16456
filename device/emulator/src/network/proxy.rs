//! nginx in front of the game server, as a site on the internet would have it.

use std::{fmt::Write, fs, net::SocketAddr, path::Path, process::Command};

use anyhow::Result;

/// A name that the proxy answers to, on port 443.
pub struct Site {
    /// Any name under [`SERVER_NAME`](super::SERVER_NAME) leads to the proxy.
    pub name: String,
    /// The certificates that it sends, its own first, in PEM.
    pub chain: Vec<u8>,
    /// Its private key, in PEM.
    pub key: Vec<u8>,
}

pub const PORT: u16 = 443;

/// It logs each request here, as the site's name, the method, the path and the status.
pub const REQUEST_LOG: &str = "requests.log";

/// With one process, nothing is left when that is killed. `root` is the only user in the namespace.
const SETTINGS: &str = "daemon off; master_process off; user root root; pid nginx.pid; events {}
http {
    log_format requests '$ssl_server_name $request_method $uri $status';
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    ssl_protocols TLSv1.2 TLSv1.3;
";

/// Writes the configuration in `folder`, and has `nginx` use it.
pub fn configure(nginx: &mut Command, folder: &Path, server: SocketAddr, sites: &[Site]) -> Result<()> {
    let mut settings = format!("{SETTINGS}access_log {REQUEST_LOG} requests;\n");
    for Site { name, chain, key } in sites {
        fs::write(folder.join(format!("{name}.pem")), chain)?;
        fs::write(folder.join(format!("{name}.key")), key)?;
        writeln!(settings, "server {{ listen {}:{PORT} ssl; server_name {name};", server.ip())?;
        writeln!(settings, "ssl_certificate {name}.pem; ssl_certificate_key {name}.key;")?;
        writeln!(settings, "location / {{ proxy_pass http://{server}; proxy_set_header Host $host; }} }}")?;
    }
    fs::write(folder.join("nginx.conf"), settings + "}\n")?;
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder);
    Ok(())
}
