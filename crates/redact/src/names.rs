//! Recognizes a secret by the name of the header, parameter or field that holds it.

/// A name that ends in one of these, whatever its separators: `X-Api-Key`, `refreshToken`.
const SECRET_ENDINGS: [&str; 17] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "secret",
    "token",
    "cookie",
    "authorization",
    "apikey",
    "accesskey",
    "privatekey",
    "secretkey",
    "sessionid",
    "signature",
    "credential",
    "cardnumber",
    "codeverifier",
];
/// A name that has one of these as a word of its own.
const SECRET_WORDS: [&str; 11] = ["password", "pass", "pwd", "auth", "jwt", "otp", "csrf", "xsrf", "sid", "cvv", "cvc"];

/// Whether the value of something called `name` is likely to be a secret.
pub fn is_secret_name(name: &str) -> bool {
    let name = with_word_breaks(name).replace("%5b", "[").replace("%5d", "]");
    let words: Vec<_> = name.split(|letter: char| !letter.is_ascii_alphabetic()).collect();
    let letters = words.concat();
    SECRET_ENDINGS.iter().any(|ending| letters.ends_with(ending))
        || words.iter().any(|word| SECRET_WORDS.contains(word))
}

/// `name` in lower case, with `userPwd` as two words.
fn with_word_breaks(name: &str) -> String {
    let mut broken = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if follows_lower_case && letter.is_ascii_uppercase() {
            broken.push('_');
        }
        broken.push(letter.to_ascii_lowercase());
        follows_lower_case = letter.is_ascii_lowercase();
    }
    broken
}
