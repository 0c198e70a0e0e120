//! A virtual display, for browsers with a window.

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;

use crate::Home;
use crate::processes::signal;

/// An Xvfb server.
pub struct Screen(Child);

impl Screen {
    /// Starts one of 1400 by 1000 pixels, and gives `home` with it as its display.
    pub async fn for_home(home: Home) -> (Self, Home) {
        let mut server =
            home.program("Xvfb").args(["-displayfd", "1", "-screen", "0", "1400x1000x24"]).spawn().unwrap();
        let display = BufReader::new(server.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
        (Self(server), home.env("DISPLAY", format!(":{display}")))
    }

    /// Ends it with SIGTERM, so that it removes its socket.
    pub async fn close(mut self) {
        signal(self.0.id().unwrap(), "TERM");
        self.0.wait().await.unwrap();
    }
}
