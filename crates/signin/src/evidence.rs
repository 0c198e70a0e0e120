//! Small signs of where a sign-in has landed.

use url::Url;

use crate::page::LoginFrame;

// Programmers name their routes in English, whatever language the pages are in.
const REFUSALS: &str = "approve banned blocked denied disabled error fail failed failure forbidden inactive invalid \
    locked lockout pending suspended unauthorized";
const SECOND_STEPS: &str = "2fa challenge mfa otp verify";
/// What a greeting may hold besides the name, as in "Welcome back, ...!".
const GREETING_CHARS: usize = 24;

/// Whether `url` is another page than the sign-in page. Some applications keep their route in the fragment.
pub(crate) fn is_elsewhere(url: &Url, sign_in: &Url) -> bool {
    let route = |url: &Url| {
        let fragment = url.fragment().unwrap_or_default().trim_matches(['/', '!']);
        (url.path().trim_end_matches('/').to_owned(), fragment.to_owned())
    };
    route(url) != route(sign_in)
}

/// Whether `url` has a word that the sign-in address lacks: for a refusal, or for a second step that was not taken.
pub(crate) fn names_trouble(url: &Url, sign_in: &Url, code_sent: bool) -> bool {
    let words = |url: &Url| -> Vec<String> {
        url[url::Position::BeforePath..].split(|c: char| !c.is_ascii_alphanumeric()).map(str::to_lowercase).collect()
    };
    let (now, before) = (words(url), words(sign_in));
    let signs = REFUSALS.split(' ').chain(SECOND_STEPS.split(' ').filter(|_| !code_sent));
    signs.map(str::to_owned).any(|word| now.contains(&word) && !before.contains(&word))
}

/// Whether the frame greets this user by name, in a line of its own, and shows no error.
pub(crate) fn greets(frame: &LoginFrame, username: &str) -> bool {
    let username = username.to_lowercase();
    let name = username.split('@').next().unwrap_or_default();
    let is_for_user = |line: &String| {
        let line = line.to_lowercase().replace(&username, name);
        let in_word = |c: char| c.is_ascii_alphanumeric();
        let mut places = line.match_indices(name).map(|(at, _)| (&line[..at], &line[at + name.len()..]));
        places.any(|(before, after)| {
            !before.ends_with(in_word)
                && !after.starts_with(in_word)
                && before.chars().count() + after.chars().count() <= GREETING_CHARS
        })
    };
    frame.alerts.is_empty() && frame.greetings.iter().any(is_for_user)
}
