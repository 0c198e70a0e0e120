//! `webrain vault`: the only way for a password to get in. It comes from a hidden prompt or stdin, never an argument.

use std::io::{IsTerminal, Read};

use clap::{Args, Subcommand};
use webrain_vault::{Account, Credentials, Entry};

use super::terminal;
use crate::settings::Settings;
use crate::tools::account::profiles::entries;
use crate::{Context, Error, Result, secrets};

const MAX_INPUT_BYTES: u64 = 16 << 10;

#[derive(Subcommand)]
pub(super) enum VaultCommand {
    /// Add or replace an entry. Asks for the password and an optional TOTP seed, or reads them as two lines of stdin
    Set {
        #[command(flatten)]
        names: Names,
        /// The sign-in page
        #[arg(long)]
        url: String,
        /// The name to sign in with
        #[arg(long)]
        username: String,
        /// A further origin that may receive the password, for single sign-on
        #[arg(long, value_delimiter = ',')]
        origin: Vec<String>,
    },
    /// List the entries, without their secrets
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Change an entry's username
    User {
        #[command(flatten)]
        names: Names,
        /// The new name to sign in with
        #[arg(required_unless_present = "as_flag")]
        username: Option<String>,
        #[arg(long = "username", hide = true, conflicts_with = "username")]
        as_flag: Option<String>,
    },
    /// Remove an entry and its saved state
    Rm {
        #[command(flatten)]
        names: Names,
    },
}

#[derive(Args)]
pub(super) struct Names {
    /// The site, such as github
    service: String,
    /// Which of your accounts there, such as work
    profile: String,
}

impl Names {
    fn account(&self) -> Result<Account> {
        Account::new(&self.service, &self.profile).map_err(Error::usage)
    }
}

impl VaultCommand {
    pub(super) fn run(self, settings: &Settings) -> Result<()> {
        let vault = secrets::vault(settings);
        let message = match self {
            Self::Set { names, url, username, origin } => {
                let entry = Entry::new(names.account()?, &url, &username, &origin).map_err(Error::usage)?;
                let credentials = if std::io::stdin().is_terminal() { ask()? } else { read()? };
                let what = if credentials.seed.is_some() { "password and TOTP seed" } else { "password" };
                let message = format!("{}: the {what} may go to {}", entry.account, entry.origins.join(", "));
                format!("{} {message}", if vault.set(entry, &credentials)? { "replaced" } else { "saved" })
            }
            Self::List { json: true } => serde_json::to_string(&entries(&vault)?)?,
            Self::List { json: false } => {
                let lines: Vec<_> = vault.list()?.iter().map(|(entry, totp)| line(entry, *totp)).collect();
                if lines.is_empty() {
                    terminal::remark("the vault is empty; add an entry with webrain vault set");
                }
                lines.join("\n")
            }
            Self::User { names, username, as_flag } => {
                let (account, username) = (names.account()?, username.or(as_flag).unwrap_or_default());
                vault.set_username(&account, &username)?;
                format!("{account} now signs in as {username}")
            }
            Self::Rm { names } => {
                let account = names.account()?;
                vault.remove(&account)?;
                format!("removed {account}")
            }
        };
        Ok(terminal::say(&message)?)
    }
}

fn line(Entry { account, url, username, origins }: &Entry, totp: bool) -> String {
    let mut cells = vec![account.service(), account.profile(), username, url.as_str()];
    cells.extend(totp.then_some("totp"));
    cells.extend(origins.iter().skip(1).map(String::as_str));
    cells.join("\t")
}

fn ask() -> Result<Credentials> {
    let password = rpassword::prompt_password("Password: ").during("cannot ask for the password")?;
    let seed = rpassword::prompt_password("TOTP seed (Enter for none): ").during("cannot ask for the seed")?;
    Ok(Credentials::new(password.into(), &seed)?)
}

fn read() -> Result<Credentials> {
    let mut bytes = Vec::new();
    std::io::stdin().lock().take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let lines: Vec<_> = text.lines().collect();
    let cause = match lines[..] {
        _ if bytes.len() as u64 > MAX_INPUT_BYTES => "stdin holds more than 16 KB",
        _ if malformed => "stdin is not UTF-8 or UTF-16 text",
        [] => "stdin is empty",
        [_, _, ref more @ ..] if !more.concat().trim().is_empty() => "stdin has more than two lines",
        [password, ..] => return Ok(Credentials::new(password.into(), lines.get(1).unwrap_or(&""))?),
    };
    Err(Error::new(cause).next("give the password on the first line, and any TOTP seed on the second"))
}
