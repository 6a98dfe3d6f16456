//! A bot that keeps its big tiles in a corner. Run: `cargo run -p twenty48-client --example bot [SERVER]`

use std::{env, error::Error, fs, io::Write};

use twenty48_client::{Client, protocol::Direction::*};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let server = Client::new(&env::args().nth(1).unwrap_or("http://127.0.0.1:2048".into()))?;
    let token_file = format!("rust-{}.token", server.server().replace("://", "-").replace([':', '/', '.'], "-"));
    if !fs::exists(&token_file)? {
        let token = server.create_bot(None).await?.token;
        let mut file = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        file.write(true).create_new(true).open(&token_file)?.write_all(token.as_bytes())?;
    }
    let bot = server.with_token(&fs::read_to_string(&token_file)?);

    let mut socket = bot.game_socket(bot.new_game().await?.id).await?;
    while let Some(direction) = [Down, Left, Right, Up].into_iter().find(|to| socket.game().legal_moves.contains(to)) {
        socket.play(direction).await?;
    }
    let game = socket.game();
    println!("{} scored {}: {}/games/{}", game.player.name, game.score, server.server(), game.id);
    Ok(())
}
