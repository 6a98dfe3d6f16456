//! `twenty48 completions`.

use crate::remote::Home;

#[test]
fn each_shell_gets_a_script_with_the_commands_and_their_options() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        let script = home.text("", &["completions", shell]);
        assert!(["twenty48", "leaderboard", "verify", "period"].iter().all(|word| script.contains(word)), "{shell}");
    }
    assert!(home.error("", &["completions", "cmd"]).contains("bash"));
}
