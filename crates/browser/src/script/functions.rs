//! Every script function that Rust can call. `page/world/api.js` has the same list.

use serde_json::json;

use super::activity::{Activity, Motion, Pause};
use webrain_signin::LoginFrame;

use super::call::{Call, ElementCall, NodeId};
use super::choices::{ChoiceState, FileInput, NativeList, SliderState, Toggle};
use super::dates::{CalendarDay, DateHints, DateUnit};
use super::document::DocumentView;
use super::login::{FillResult, ReadableText};
use super::records::{
    BlockOffsets, Description, FieldInfo, GridScanState, GridText, HiddenMatch, HitTest, Obstacle, ScreenContent,
    ScreenPosition, Scrolled, SelectorMatches, SelectorSyntax, Storage,
};
use crate::geometry::{Metrics, Overflow, Point};

/// A function as it is declared here. Each argument is a name and a type.
#[cfg(test)]
pub(super) struct Signature {
    pub name: &'static str,
    pub arguments: &'static [(&'static str, &'static str)],
    pub result: &'static str,
}

/// Those under `document` return a [`Call`]. Those under `element` take a [`NodeId`] first, and return an [`ElementCall`].
macro_rules! functions {
    (
        document { $($(#[$doc:meta])* fn $name:ident($($arg:ident: $type:ty),*) -> $result:ty;)* }
        element { $($(#[$e_doc:meta])* fn $e_name:ident($($e_arg:ident: $e_type:ty),*) -> $e_result:ty;)* }
    ) => {
        $($(#[$doc])* pub(crate) fn $name($($arg: $type),*) -> Call<$result> {
            Call::new(stringify!($name), json!([$($arg),*]))
        })*

        $($(#[$e_doc])* pub(crate) fn $e_name(node: NodeId, $($e_arg: $e_type),*) -> ElementCall<$e_result> {
            ElementCall { node, call: Call::new(stringify!($e_name), json!([node.number, $($e_arg),*])) }
        })*

        #[cfg(test)]
        pub(super) const SIGNATURES: &[Signature] = &[
            $(Signature {
                name: stringify!($name),
                arguments: &[$((stringify!($arg), stringify!($type))),*],
                result: stringify!($result),
            },)*
            $(Signature {
                name: stringify!($e_name),
                arguments: &[("node", "u32"), $((stringify!($e_arg), stringify!($e_type))),*],
                result: stringify!($e_result),
            },)*
        ];
    };
}

functions! {
    document {
        /// The view of the document. Lines that the read with this number gave are only referred to.
        fn read_view(last_read: u32) -> DocumentView;
        /// The elements that have changed in a large document, for which it needs hints. `None` for all of it.
        fn parts_to_hint() -> Option<Vec<u32>>;
        /// Makes the next view a read of every element.
        fn clear_view_cache() -> ();
        /// Gives the text of another site's style sheet, or says that it cannot be had.
        fn add_style_sheet(url: &str, text: Option<String>) -> ();
        /// Whether the document has changed since its view was last read.
        fn is_dirty() -> bool;
        /// The element at a point of the viewport.
        fn describe_point(x: f64, y: f64) -> Option<Description>;
        /// Whether a CSS selector matches anything outside shadow roots.
        fn has_element(selector: &str) -> bool;
        /// The first `limit` elements that a selector matches.
        fn query_selector(syntax: SelectorSyntax, selector: &str, limit: u32) -> SelectorMatches;
        /// Looks for text that is in the document but not visible.
        fn find_hidden_text(text: &str) -> Option<HiddenMatch>;
        /// The floating layers that cover the page.
        fn find_overlays() -> Vec<Description>;
        /// The HTML of the document or of one element, with live values and no passwords.
        fn outer_html(node: Option<u32>, mark_hidden: bool) -> String;
        /// The sizes of the viewport and the page.
        fn metrics() -> Metrics;
        /// What makes the page wider than its window.
        fn find_overflow() -> Overflow;
        /// Whether the document is a PDF.
        fn shows_pdf() -> bool;
        /// Whether the browser knows this time zone.
        fn is_time_zone(name: &str) -> bool;
        /// Whether a point hits a child frame.
        fn hit_test_frame(frame_id: &str, x: f64, y: f64) -> HitTest;
        /// Ends that, and says whether a press was stopped.
        fn stop_click_guard() -> bool;
        /// Starts listening for the pointer.
        fn watch_pointer() -> ();
        /// Whether the pointer has reached this frame since.
        fn pointer_arrived() -> bool;
        /// Closes the open list of a `<select>`.
        fn close_native_list() -> ();
        /// Scrolls the pane around an element, or the main one. `None` if nothing scrolls.
        fn scroll_pane(node: Option<u32>, direction: &str) -> Option<Scrolled>;
        /// How far a pane or the page is scrolled, and how far it can be.
        fn scroll_position(node: Option<u32>, horizontal: bool) -> (u64, u64);
        /// Takes the focus from whatever has it, or moves it to `next`.
        fn leave_field(by_tab: bool, next: Option<u32>) -> ();
        /// Gives the focus back to the field that was left, if nothing else has taken it.
        fn return_to_field() -> ();
        /// Waits until a mask has had the chance to move the caret.
        fn caret_placed() -> ();
        /// Whether a password field has the focus.
        fn is_focus_secret() -> bool;
        /// The text that is selected.
        fn selected_text() -> String;
        /// The focused element, if it takes text.
        fn focused_text_field() -> Option<u32>;
        /// Pastes into the focused element, and says whether the page took the text.
        fn paste_text(text: &str) -> bool;
        /// What the focused editor would copy.
        fn copy_text() -> String;
        /// Marks all work so far as older than the next action.
        fn start_tracking(channel: &str) -> ();
        /// What the page is still doing.
        fn read_activity(channel: &str) -> Activity;
        /// The same, with what the page shows of its progress.
        fn read_activity_and_indicators(channel: &str, pause: Pause) -> Activity;
        /// For each block, how much of its change since the last report is the page's own motion.
        fn read_motion(blocks: &[u32], is_waiting: bool) -> Vec<Motion>;
        /// Notes that the changes so far have been reported.
        fn note_report(channel: &str) -> ();
        /// Waits for a change to the document. `news_only` passes over the page's own motion.
        fn next_change(timeout_ms: f64, news_only: bool) -> ();
        /// Waits for the next animation frame.
        fn next_frame() -> ();
        /// Scrolls each scripted grid to its start, and says whether there is one.
        fn start_grid_scan() -> bool;
        /// Collects rows and scrolls on for a while. Once the page `has_settled`, what it has drawn is all that will come.
        fn continue_grid_scan(has_settled: bool) -> GridScanState;
        /// Scrolls the grids back, and gives the document's HTML with all their rows.
        fn finish_grid_scan() -> String;
        /// Starts to scan only the grid of a pane, if its lines would lack columns or lie in a canvas.
        fn start_pane_grid_scan(node: Option<u32>) -> bool;
        /// Scrolls that grid back, and gives its rows.
        fn finish_pane_grid_scan() -> GridText;
        /// Where blocks lie in the pane around an element, or in the main one.
        fn block_offsets(node: Option<u32>, blocks: &[u32]) -> BlockOffsets;
        /// Chooses the pane that a full-page capture scrolls.
        fn start_capture() -> ();
        /// Scrolls that pane.
        fn scroll_capture(left: u32, top: u32) -> ();
        /// Waits for this screen's images, and hides repeated fixed bars.
        fn prepare_screen() -> ScreenPosition;
        /// The words, figures and frames in the viewport.
        fn screen_content() -> ScreenContent;
        /// Undoes all that the capture changed.
        fn finish_capture() -> ();
        /// Masks passwords and draws labels on elements, for a screenshot.
        fn add_marks(labels: &[(u32, String)]) -> ();
        /// The text of each element that has some of its own.
        fn element_texts() -> Vec<String>;
        /// Masks the elements at these indexes of `element_texts`.
        fn mask_texts(indexes: &[usize]) -> ();
        /// Removes the masks and labels.
        fn remove_marks() -> ();
        /// What the document shows of a sign-in.
        fn read_login_frame(document: u64) -> LoginFrame;
        /// The text that a script could read.
        fn readable_text() -> ReadableText;
        /// Empties every field that holds a password or a code.
        fn wipe_secrets() -> ();
        /// Starts or stops masking each field that is typed into.
        fn hide_typing(on: bool) -> ();
        /// Stops the caret from blinking.
        fn steady_caret() -> ();
        /// The origin's local storage and IndexedDB.
        fn dump_storage() -> Storage;
        /// Adds to the origin's storage.
        fn load_storage(storage: &Storage) -> ();
    }
    element {
        /// Its part of the view.
        fn read_part() -> DocumentView;
        /// An element's role and name.
        fn describe() -> Description;
        /// The innermost element that holds this text.
        fn innermost_with_text(text: &str) -> u32;
        /// Hides a layer without pressing anything in it.
        fn hide_overlay() -> ();
        /// Whether an element, or what is drawn in its place, is visible.
        fn is_element_visible() -> bool;
        /// The text that an element shows, on one line.
        fn visible_text() -> String;
        /// The value of the option that a `<select>` has chosen.
        fn native_value() -> Option<String>;
        /// The corners of an element's box, after scrolling to it if asked.
        fn corners(scroll: bool) -> Vec<Point>;
        /// Scrolls to an element and finds a point that hits it. `alignment` forces one of three ways to scroll.
        fn hit_test(enabled: bool, alignment: Option<u32>) -> HitTest;
        /// What keeps an element from being used, in an engine with no layout.
        fn obstacle_without_layout() -> Option<Obstacle>;
        /// Keeps from the page a press that lands on any other element.
        fn start_click_guard() -> ();
        /// Clicks by script, for an element that the pointer cannot reach.
        fn press_directly() -> ();
        /// How a field takes its value.
        fn field_info() -> FieldInfo;
        /// Whether the page says that a field's value is invalid.
        fn is_marked_invalid() -> bool;
        /// An editor's text before, in and after one of its elements.
        fn text_around() -> Vec<String>;
        /// A point on these words of an element.
        fn point_on_words(words: &str) -> Option<Point>;
        /// Where each occurrence of these words, or all of its text, starts and ends.
        fn ends_of_words(words: Option<&str>) -> Vec<(Point, Point)>;
        /// Selects words if they occur once, and gives how often they do.
        fn select_words(words: &str) -> usize;
        /// The number that a part of a date holds.
        fn date_part_value(unit: DateUnit) -> Option<u32>;
        /// The index of the option for a number, in a part that is a `<select>`.
        fn date_part_option(unit: DateUnit, number: u32) -> Option<usize>;
        /// What a field shows of the dates that it takes. Calendars that are shown by now are not its own.
        fn read_date_hints() -> DateHints;
        /// Finds a day in a field's calendar, or turns one page towards it.
        fn find_day(year: u32, month: u32, day: u32) -> CalendarDay;
        /// Whether a field's calendar is open in a popup.
        fn is_calendar_open() -> bool;
        /// Tells the page of a press beside a field, which closes its popup.
        fn press_beside() -> ();
        /// The button that accepts the popup of a date or time.
        fn confirm_button() -> Option<u32>;
        /// What a field holds.
        fn field_value() -> String;
        /// Focuses a field, and says whether it took the focus.
        fn focus_field(select_all: bool) -> bool;
        /// Focuses the input of a code editor.
        fn focus_editor() -> ();
        /// Replaces the selected text of a `<textarea>`.
        fn replace_selection(text: &str) -> ();
        /// Sets a date, colour or range. Gives the value that it took, or else the format that it wants.
        fn set_picker(value: &str) -> Result<String, String>;
        /// The options of a `<select>`.
        fn list_options() -> NativeList;
        /// Selects these options, and no others.
        fn select_options(indexes: &[usize]) -> ();
        /// The widget that these words label by their place, or else themselves.
        fn widget_after_label() -> u32;
        /// The state of a scripted choice. The first reading is what later ones are compared with.
        fn read_choice(is_first: bool) -> ChoiceState;
        /// Scrolls the list of its last drawn option onwards, or to its start. Says whether it moved.
        fn scroll_options(to_start: bool) -> bool;
        /// Takes the focus from a choice, or from its list.
        fn leave_choice() -> ();
        /// Keeps the next Enter in an input from submitting its form.
        fn guard_against_submit() -> ();
        /// The toggle that an element is, labels or holds.
        fn read_toggle() -> Option<Toggle>;
        /// The value of a slider's thumb.
        fn read_slider() -> SliderState;
        /// The thumbs on the same track as this one, in order.
        fn slider_thumbs() -> Vec<u32>;
        /// The file input that an element is, labels or holds.
        fn file_input() -> Option<FileInput>;
        /// Fills a field if its document has one of `origins`.
        fn fill_if_origin_allowed(text: &str, origins: &[String], secret: bool) -> FillResult;
        /// Picks the authenticator app, where a form offers several devices for its code.
        fn choose_authenticator() -> ();
    }
}
