//! Finds letters that are drawn a second time, a little apart, to look bold or to get an outline.

use hayro::kurbo::Point;
use rustc_hash::FxHashMap;

/// A letter that is drawn again within about this many ems is the same letter.
const DISTANCE: f64 = 0.06;
/// The height of the bands, in points, for each of which the rightmost letter is kept.
const BAND: f64 = 2.0;

#[derive(Clone, Copy)]
struct Letter {
    letter: char,
    size: f64,
    origin: Point,
}

impl Letter {
    /// Its kind, and the square of the page that lies at this offset from it.
    fn key(&self, dx: f64, dy: f64) -> (char, u64, i32, i32) {
        let square = |position: f64| (position / (2.0 * DISTANCE * self.size)) as i32;
        (self.letter, self.size.to_bits(), square(self.origin.x + dx), square(self.origin.y + dy))
    }
}

/// The letters of a page so far. Nearly all are to the right of every other at their height, and need no search.
#[derive(Default)]
pub(super) struct Drawn {
    /// The band that is being written in, and the rightmost letter in it or beside it.
    current: Option<(i32, f64)>,
    rightmost: FxHashMap<i32, f64>,
    /// The letters that are not yet in `squares`.
    waiting: Vec<Letter>,
    squares: FxHashMap<(char, u64, i32, i32), Point>,
}

impl Drawn {
    /// Adds a letter, and says whether it was there already.
    pub fn repeats(&mut self, letter: char, size: f64, origin: Point) -> bool {
        let (letter, distance, band) = (Letter { letter, size, origin }, DISTANCE * size, (origin.y / BAND) as i32);
        let rightmost = match self.current {
            Some((current, x)) if current == band => x,
            last => {
                self.rightmost.extend(last);
                let near = (-1..=1).filter_map(|offset| self.rightmost.get(&band.saturating_add(offset)));
                near.copied().fold(f64::MIN, f64::max)
            }
        };
        self.current = Some((band, rightmost.max(origin.x)));
        let mut is_repeated = false;
        if distance > BAND || origin.x < rightmost + 2.0 * distance {
            self.squares.extend(self.waiting.drain(..).map(|letter| (letter.key(0.0, 0.0), letter.origin)));
            let is_near = |other: &Point| other.distance_squared(origin) < 2.0 * distance * distance;
            let corners = [(-distance, -distance), (-distance, distance), (distance, -distance), (distance, distance)];
            is_repeated = corners.iter().any(|(dx, dy)| self.squares.get(&letter.key(*dx, *dy)).is_some_and(is_near));
        }
        self.waiting.push(letter);
        is_repeated
    }
}
