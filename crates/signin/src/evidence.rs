//! Small signs of where a sign-in has landed.

use url::Url;

use crate::identity::is_same_user;
use crate::page::LoginFrame;
use crate::words::Words;

// Programmers name their routes in English, whatever language the pages are in.
const REFUSALS: &str = "approve banned blocked denied disabled error fail failed failure forbidden inactive invalid \
    locked lockout pending suspended unauthorized";
const SECOND_STEPS: &str = "2fa challenge mfa otp verify";
/// What a greeting may hold besides the name, as in "Welcome back, ...!".
const GREETING_CHARS: usize = 24;
/// What stands just before the name in a greeting, the most telling first.
const BEFORE_NAME: [&str; 7] = [" in as ", " als ", " en tant que ", ", ", "Hello ", "Hi ", "Welcome "];
/// What stands in a name's place and is none.
const NOBODY: &str = "guest there friend visitor user member customer back home aboard again signin login";
const MAX_NAME_WORDS: usize = 3;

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

/// The name in the frame's greetings, if they have one and none may be this user's.
pub(crate) fn greeted_stranger<'a>(frame: &'a LoginFrame, username: &str) -> Option<&'a str> {
    let own = username.split('@').next().unwrap_or_default().to_lowercase();
    // A site may greet `asmith` as "Ann Smith".
    let is_part = |word: &str| word.chars().count() > 1 && own.contains(&word.to_lowercase());
    let may_be_user = |name: &str| is_same_user(name, username) || name.split(' ').any(is_part);
    let mut names = frame.greetings.iter().filter_map(|line| name_in(line));
    if names.clone().any(may_be_user) { None } else { names.next() }
}

/// The one word, or the few capitalised ones, that a greeting addresses.
fn name_in(greeting: &str) -> Option<&str> {
    let (_, rest) = BEFORE_NAME.iter().find_map(|before| greeting.split_once(before))?;
    let name = rest.split(['!', '(', '|', ',']).next()?.split(". ").next()?.trim_matches([' ', '.']);
    let words = name.split_whitespace().count();
    let is_capitalised = name.split_whitespace().all(|word| word.starts_with(char::is_uppercase));
    let is_name = words == 1 || ((2..=MAX_NAME_WORDS).contains(&words) && is_capitalised);
    (is_name && !Words::of(name).is(NOBODY) && !Words::of(name).starts_with("_to_")).then_some(name)
}
