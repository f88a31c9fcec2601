//! Logging to stderr, which is off until `WHICHRULES_LOG` or the editor sets a level.

use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::dynamic_filter_fn;
use tracing_subscriber::layer::SubscriberExt;

const LEVEL_VARIABLE: &str = "WHICHRULES_LOG";
const LEVELS: [LevelFilter; 6] = [
    LevelFilter::OFF,
    LevelFilter::ERROR,
    LevelFilter::WARN,
    LevelFilter::INFO,
    LevelFilter::DEBUG,
    LevelFilter::TRACE,
];
/// The current level, as an index into `LEVELS`.
static CURRENT_LEVEL: AtomicUsize = AtomicUsize::new(0);

/// Starts logging if `WHICHRULES_LOG` is set. Fails with a message for the user if the level is invalid.
pub fn start() -> Result<(), String> {
    let Some(name) = level_from_environment() else {
        return Ok(());
    };
    let invalid_level_message =
        |_| format!("{LEVEL_VARIABLE} is ignored: set it to off, error, warn, info, debug or trace");
    name.parse().map(set_level).map_err(invalid_level_message)
}

pub fn is_on() -> bool {
    CURRENT_LEVEL.load(Ordering::Relaxed) > 0
}

/// Applies the editor's log level, unless `WHICHRULES_LOG` is set.
pub fn set_level_from_editor(level: &str) {
    if let (None, Ok(level)) = (level_from_environment(), level.parse()) {
        set_level(level);
    }
}

fn level_from_environment() -> Option<String> {
    std::env::var(LEVEL_VARIABLE).ok().filter(|name| !name.is_empty())
}

/// Sets the level. The first call also installs the subscriber that writes to stderr.
fn set_level(level: LevelFilter) {
    static INSTALL: Once = Once::new();
    CURRENT_LEVEL.store(
        LEVELS.iter().position(|known| *known == level).unwrap_or(0),
        Ordering::Relaxed,
    );
    INSTALL.call_once(|| {
        // Events from dependencies are dropped, because they may contain the text of open files.
        let is_wanted = dynamic_filter_fn(|event, _| {
            *event.level() <= LEVELS[CURRENT_LEVEL.load(Ordering::Relaxed)] && event.target().starts_with("whichrules")
        });
        let format = tracing_subscriber::fmt()
            .with_max_level(LevelFilter::TRACE)
            .with_writer(std::io::stderr);
        let format = format
            .log_internal_errors(false)
            .with_timer(tracing_subscriber::fmt::time::uptime());
        // This fails only if a test has installed another subscriber.
        let _ = tracing::subscriber::set_global_default(format.finish().with(is_wanted));
    });
}
