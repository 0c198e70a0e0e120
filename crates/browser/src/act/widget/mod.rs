//! Setting widgets. A widget's pattern is recognized once, and that pattern's driver reads its state, sends the least
//! input once, and reads the committed state. [`verdict`] words the answer.

mod amounts;
mod choice;
mod commit;
mod compare;
mod date_field;
mod date_forms;
mod date_parts;
mod dates;
mod dispatch;
mod editor;
mod picker;
mod recognize;
mod slider;
mod text;
mod toggle;
mod verdict;
