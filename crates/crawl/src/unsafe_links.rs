//! Links that a signed-in crawl does not follow, because a mere `GET` of them may sign out or change something.
//!
//! A page that is skipped by mistake is counted and can be fetched by itself, and a deletion cannot be undone. So the
//! rules lean towards skipping.

use percent_encoding::percent_decode_str;
use url::Url;
use webrain_extract::dom::Node;
use webrain_extract::text::name_words;

use crate::address;

/// Ways to say "sign out", without their spaces. They count anywhere in an address or a short label.
const SIGN_OUT: &str = "logout logoff signout signoff logmeout signmeout endsession abmelden ausloggen deconnexion \
    déconnexion déconnecter cerrarsesion cerrarsesión uitloggen afmelden loggaut loggut wyloguj выйти выход 退出 登出 注销 \
    ログアウト サインアウト 로그아웃";
/// Words that name an action wherever they stand.
const ACTIONS: &str = "accept activate approve ban cancel deactivate decline del delete destroy disable disconnect \
    discard dismiss downvote enable erase impersonate purge regenerate reject remove resend reset revoke subscribe \
    suspend terminate toggle trash unarchive unblock unfollow uninstall unlike unlink unpublish unstar unsubscribe \
    unwatch upvote vote wipe löschen loeschen entfernen supprimer eliminar borrar excluir elimina verwijderen удалить \
    删除 削除 삭제";
/// Words that name an action only beside what they act on: `/archive` is a page, and `/mail/7/archive` is not.
const ACTIONS_ON_OBJECTS: &str = "add apply archive block buy checkout clear clone close complete confirm duplicate \
    empty flag follow hide join leave like lock mark move pay pin publish refund reopen restart restore run send set \
    star stop submit switch transfer unlock watch";
/// What an action is done to, besides an id.
const OBJECTS: &str = "account all as basket cache cart cookies history it me my now read session sessions this unread";
/// What else follows a verb in one word, as in `additem` and `markallread`.
const JOINED_OBJECTS: &str = "allread asread comment file item message order post tocart user";
/// A verb of this many letters is unlikely to be part of another word by chance.
const MIN_JOINED_VERB: usize = 6;
/// Endings that make another word of a verb.
const DERIVED_ENDINGS: [&str; 6] = ["able", "ance", "ing", "ings", "ion", "ions"];
/// Parameters whose value is a subject to read about, even if it is a verb.
const SUBJECT_PARAMETERS: &str =
    "category filter highlight keyword keywords label q query s search sort tag term title topic";
/// Endings of the files that a page is built from, whatever their names.
const ASSETS: &str = "css js map mjs wasm";
/// Parameters whose value says what to do.
const ACTION_PARAMETERS: &str = "act action cmd command do method mode op operation task";
/// Words in the name of a parameter that holds a one-time token.
const TOKENS: &str = "csrf csrfmiddlewaretoken nonce otp sesc sesskey sig signature token wpnonce xsrf";
/// Words that make such a parameter a place in a list.
const PAGING: &str = "continuation cursor next page pagination prev previous";
/// Attributes with which a script sends a link as another method, or asks first.
const METHOD_ATTRIBUTES: [&str; 3] = ["data-method", "data-turbo-method", "data-ajax-method"];
const ACTION_ATTRIBUTES: [&str; 7] =
    ["data-confirm", "data-turbo-confirm", "hx-confirm", "hx-delete", "hx-patch", "hx-post", "hx-put"];
/// More words than this are the title of a page, such as `how-to-delete-a-branch`.
const MAX_SEGMENT_WORDS: usize = 3;
const MAX_LABEL_WORDS: usize = 5;

fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}

/// Whether an address names an action or holds a one-time token.
pub(crate) fn is_unsafe_address(url: &Url) -> bool {
    let is_unsafe = |url: &Url| is_action_address(url) || has_token(url);
    is_unsafe(url) || (address::route(url).is_some() && is_unsafe(&address::with_route_as_path(url)))
}

/// Whether a page that is rendered for a signed-in crawl must not request `url`. Scripts send tokens to read, too.
pub fn is_unsafe_request(url: &Url) -> bool {
    is_action_address(url) && !url.path().rsplit_once('.').is_some_and(|(_, ending)| is_among(ending, ASSETS))
}

fn is_action_address(url: &Url) -> bool {
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let segments: Vec<_> = path.split(['/', ';']).filter(|segment| !segment.is_empty()).collect();
    let has_number = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let is_action = |(at, segment): (usize, &&str)| {
        // `delete.html` is a page about deleting, while `delete.php` and `7/delete.html` delete.
        let (name, ending) = segment.rsplit_once('.').unwrap_or((segment, ""));
        let words = words_of(name);
        let is_static = matches!(ending, "html" | "htm" | "md" | "txt" | "pdf") && url.query().is_none();
        let beside = [segments[at.saturating_sub(1)], segments.get(at + 1).copied().unwrap_or_default()];
        let acts_on_id = is_id(beside[0]) && words.first().is_some_and(|word| is_among(word, ACTIONS));
        let is_static = is_static && !acts_on_id;
        let has_object = beside.iter().any(|it| has_number(it) || is_among(it, OBJECTS)) || url.query().is_some();
        words.len() <= MAX_SEGMENT_WORDS && (signs_out(&words) || (!is_static && names_action(&words, has_object)))
    };
    let is_command = |(name, value): (&str, &str)| {
        let (name, value) = (words_of(name), words_of(value));
        let says_what_to_do = name.last().is_some_and(|word| is_among(word, ACTION_PARAMETERS));
        let is_subject = name.last().is_some_and(|word| is_among(word, SUBJECT_PARAMETERS));
        let may_say_what_to_do = says_what_to_do || (!is_subject && value.len() <= MAX_SEGMENT_WORDS);
        signs_out(&name)
            || names_action(&name, false)
            || (may_say_what_to_do && (signs_out(&value) || names_action(&value, says_what_to_do)))
    };
    segments.iter().enumerate().any(is_action) || url.query_pairs().any(|(name, value)| is_command((&name, &value)))
}

/// A number, or a long run of hexadecimal digits. A version such as `3.1` or `v2` is neither.
fn is_id(segment: &str) -> bool {
    segment.parse::<u64>().is_ok() || (segment.len() >= 8 && segment.chars().all(|c| c.is_ascii_hexdigit() || c == '-'))
}

/// Whether an address holds a one-time token, which only what changes something needs.
pub(crate) fn has_token(url: &Url) -> bool {
    url.query_pairs().any(|(name, _)| is_token_name(&name))
}

pub(crate) fn is_token_name(name: &str) -> bool {
    let has = |list| words_of(name).iter().any(|word| is_among(word, list));
    (has(TOKENS) || name.to_lowercase().ends_with("token")) && !has(PAGING)
}

/// Whether a link's markup or label says that it does something.
pub(crate) fn is_unsafe_link(link: Node) -> bool {
    let is_other_method = |name: &&str| link.filled_attr(name).is_some_and(|it| !it.eq_ignore_ascii_case("get"));
    let asks_first = link.attr("onclick").is_some_and(|script| script.contains("confirm("));
    let parts = || [link].into_iter().chain(link.descendants());
    let hints = parts().flat_map(|part| ["aria-label", "title", "alt"].map(|name| part.attr(name))).flatten();
    link.attr_has("rel", "nofollow")
        || METHOD_ATTRIBUTES.iter().any(is_other_method)
        || ACTION_ATTRIBUTES.iter().any(|name| link.attr(name).is_some())
        || asks_first
        || hints.chain([&*link.text(), &*link.raw_text()]).any(is_unsafe_label)
}

/// A label that gives an order starts with its verb, or in some languages ends with it.
fn is_unsafe_label(label: &str) -> bool {
    let words = words_of(label);
    let Some((first, rest)) = words.split_first() else { return false };
    let has_object = rest.iter().any(|word| is_among(word, OBJECTS));
    let is_verb = |word: &String| {
        !word.is_ascii() && ACTIONS.split_ascii_whitespace().any(|it| !it.is_ascii() && word.contains(it))
    };
    let gives_order = is_among(first, ACTIONS) || (has_object && is_among(first, ACTIONS_ON_OBJECTS));
    words.len() <= MAX_LABEL_WORDS && (gives_order || signs_out(&words) || words.iter().any(is_verb))
}

/// Whether one of the words, or a few in a row, say "sign out". The letters of `blog outline` do not.
fn signs_out(words: &[String]) -> bool {
    let runs = (1..=3).flat_map(|length| words.windows(length).map(<[String]>::concat));
    runs.into_iter().any(|run| {
        SIGN_OUT
            .split_ascii_whitespace()
            .any(|known| if known.is_ascii() { run.ends_with(known) } else { run.contains(known) })
    })
}

fn names_action(words: &[String], has_object: bool) -> bool {
    let has_object = has_object || words.iter().any(|word| is_among(word, OBJECTS));
    let is_verb = |word: &String| {
        is_among(word, ACTIONS) || (has_object && is_among(word, ACTIONS_ON_OBJECTS)) || joins_verb(word, has_object)
    };
    words.first().is_some_and(is_verb) || words.last().is_some_and(is_verb)
}

/// Whether a word is a verb and its object run together, as `markread` is. Beside an object, a long verb takes any.
fn joins_verb(word: &str, has_object: bool) -> bool {
    let is_known_object = |rest: &str| is_among(rest, OBJECTS) || is_among(rest, JOINED_OBJECTS);
    let is_noun = |rest: &str| rest.len() > 2 && !DERIVED_ENDINGS.iter().any(|ending| rest.ends_with(ending));
    let mut verbs = ACTIONS.split_ascii_whitespace().chain(ACTIONS_ON_OBJECTS.split_ascii_whitespace());
    let mut long_verbs = ACTIONS.split_ascii_whitespace().filter(|verb| verb.len() >= MIN_JOINED_VERB);
    verbs.any(|verb| word.strip_prefix(verb).is_some_and(is_known_object))
        || (has_object
            && long_verbs.any(|verb| word.strip_prefix(verb).or(word.strip_suffix(verb)).is_some_and(is_noun)))
}

/// In lower case. `deleteItem`, `delete_item` and "Delete item" have the same two.
fn words_of(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in text.split(|c: char| !c.is_alphabetic()).filter(|part| !part.is_empty()) {
        if part.is_ascii() {
            words.extend(name_words(part).map(str::to_lowercase));
        } else {
            words.push(part.to_lowercase());
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use webrain_extract::Document;

    use super::*;

    #[test]
    fn an_address_that_acts_is_told_from_a_page_about_acting() {
        let is_unsafe = |path: &str| is_unsafe_address(&format!("http://site.test{path}").parse().unwrap());
        let acting = "/logout /users/sign_out /Account/LogOff /logout.html /items/3/delete /deleteItem.php?id=3 \
            /mail/7/archive /cart/add/9 /notices/mark-all-read /w?action=remove /w?do=logout /w?delete=3 /w?_method=DELETE \
            /x?_wpnonce=1a /x?csrfToken=1a /x?authenticity_token=1a /abmelden \
            /x?a=delete&id=3 /x?go=logout /deleteitem?id=3 /removewidget/3 /invoicedelete?id=3 /x?do=markread /i/7/delete.html";
        assert_eq!(acting.split_whitespace().find(|path| !is_unsafe(path)), None);
        let reading = "/ /archive /blog-outline /help/how-to-delete-a-branch /sql/delete.html /deleted-scenes /orders/7 \
            /w?action=history /search?q=delete /list?pageToken=1a /list?next_token=1a /settings /design?page=2 \
            /3.1/delete.html /15/sql-delete.html /subscribers?page=2 /cancellation/7 /x?view=archive /watchlist /address/7";
        assert_eq!(reading.split_whitespace().find(|path| is_unsafe(path)), None);
    }

    #[test]
    fn a_rendered_page_may_load_its_scripts_and_read_with_a_token() {
        let is_unsafe = |path: &str| is_unsafe_request(&format!("http://site.test{path}").parse().unwrap());
        assert_eq!(["/logout", "/js/logout.js", "/api/items?token=1a"].map(is_unsafe), [true, false, false]);
    }

    #[test]
    fn a_link_is_unsafe_by_its_label_or_its_markup() {
        let is_unsafe = |rest: &&str| {
            let page =
                Document::parse(&format!("<a href=/7 {rest}</a>"), "http://site.test/".parse().unwrap()).unwrap();
            is_unsafe_link(page.named("a").next().unwrap())
        };
        let acting =
            [">Sign out", ">Log out (ann)", ">Mark all as read", ">Konto löschen", ">退出登录", "><img alt=Delete>"];
        let marked = ["data-method=post>Go", "rel='noopener nofollow'>Go", "onclick='return confirm(1)'>Go"];
        assert_eq!(acting.iter().chain(&marked).find(|link| !is_unsafe(link)), None);
        let reading =
            [">How to delete a branch", ">Archive", ">Blog outline", ">Removed features", "data-method=GET>Go"];
        assert_eq!(reading.iter().find(|link| is_unsafe(link)), None);
    }
}
