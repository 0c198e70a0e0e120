//! Links that a signed-in crawl does not follow, because a mere `GET` of them may sign out or change something.
//!
//! A page that is skipped by mistake is counted and can be fetched by itself, and a deletion cannot be undone. So the
//! rules lean towards skipping.

use percent_encoding::percent_decode_str;
use url::Url;
use webrain_extract::dom::Node;
use webrain_extract::text::name_words;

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
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let segments: Vec<_> = path.split(['/', ';']).filter(|segment| !segment.is_empty()).collect();
    let has_number = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let is_action = |(at, segment): (usize, &&str)| {
        // `delete.html` is a page about deleting, and `delete.php` deletes.
        let (name, ending) = segment.rsplit_once('.').unwrap_or((segment, ""));
        let words = words_of(name);
        let is_static = matches!(ending, "html" | "htm" | "md" | "txt" | "pdf") && url.query().is_none();
        let beside = [segments[at.saturating_sub(1)], segments.get(at + 1).copied().unwrap_or_default()];
        let has_object = beside.iter().any(|it| has_number(it) || is_among(it, OBJECTS)) || url.query().is_some();
        words.len() <= MAX_SEGMENT_WORDS && (signs_out(&words) || (!is_static && names_action(&words, has_object)))
    };
    let is_command = |(name, value): (&str, &str)| {
        let (name, value) = (words_of(name), words_of(value));
        let says_what_to_do = name.last().is_some_and(|word| is_among(word, ACTION_PARAMETERS));
        signs_out(&name)
            || names_action(&name, false)
            || (says_what_to_do && (signs_out(&value) || names_action(&value, true)))
    };
    segments.iter().enumerate().any(is_action)
        || url.query_pairs().any(|(name, value)| is_command((&name, &value)))
        || has_token(url)
}

/// Whether an address holds a one-time token, which only what changes something needs.
pub(crate) fn has_token(url: &Url) -> bool {
    url.query_pairs().any(|(name, _)| {
        let has = |list| words_of(&name).iter().any(|word| is_among(word, list));
        (has(TOKENS) || name.to_lowercase().ends_with("token")) && !has(PAGING)
    })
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
    let is_verb = |word: &String| is_among(word, ACTIONS) || (has_object && is_among(word, ACTIONS_ON_OBJECTS));
    words.first().is_some_and(is_verb) || words.last().is_some_and(is_verb)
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
            /x?_wpnonce=1a /x?csrfToken=1a /x?authenticity_token=1a /abmelden";
        assert_eq!(acting.split_whitespace().find(|path| !is_unsafe(path)), None);
        let reading = "/ /archive /blog-outline /help/how-to-delete-a-branch /sql/delete.html /deleted-scenes /orders/7 \
            /w?action=history /search?q=delete /list?pageToken=1a /list?next_token=1a /settings /design?page=2";
        assert_eq!(reading.split_whitespace().find(|path| is_unsafe(path)), None);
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
