//! Runs every minute, and finishes whatever a crashed request, a lost message or a loss of Redis left undone.
//!
//! Every chore is safe beside a running sale and beside another sweep, and does a bounded amount of work.

mod chores;
mod dead_letters;
mod deadlines;
mod erasure;
mod lines;
mod notices;
mod redis_memory;
mod sales;
mod validity;

use futures::{FutureExt, TryFutureExt};
use platform::{App, id_filter};
use shops::{name_index, purchases, visitors};
use tokio::time::Instant;
use types::Result;

use self::chores::Chore;

/// A sweep ends within this many service timeouts: by default 51 s, of the 55 that Lambda gives it.
const TIMEOUTS_PER_SWEEP: u32 = 34;
/// A sweep's own connections to MySQL, so that it takes none from the writer.
const CONNECTIONS: u32 = 4;

/// A chore that fails or is slow does not keep the others from running. Any failure fails the sweep.
pub async fn sweep(app: &App) -> Result<()> {
    let deadline = Instant::now() + app.settings().service_timeout() * TIMEOUTS_PER_SWEEP;
    let app = app.with_own_pool(CONNECTIONS);
    let outcome = chores::run(all_chores(&app, deadline), deadline).await;
    app.db().close().await;
    outcome
}

fn all_chores(app: &App, deadline: Instant) -> Vec<Chore<'_>> {
    // Many refunds would use any amount of time. Stopping well before the deadline leaves room for a last step.
    let run_out = async move { validity::refund(app, (deadline - Instant::now()) / 4).await };
    let call_offs = async move { payments::call_off::advance_all(app, (deadline - Instant::now()) / 3).await };
    let closings = async move { payments::closed_shops::wind_down_all(app, (deadline - Instant::now()) / 4).await };
    vec![
        ("webhooks", events::webhooks::schedule::plan_next_minute(app).boxed()),
        ("dead letters", dead_letters::recover(app).boxed()),
        ("deadlines", deadlines::enforce(app).boxed()),
        ("tallies", ::sales::orders::tally::add_up_all(app).boxed()),
        ("sales", sales::sweep_all(app).boxed()),
        ("revived sessions", accounts::sessions::upkeep::end_revived(app).boxed()),
        ("draws", lines::schedule_draws(app).boxed()),
        ("full draws", lines::mark_full_draws(app).boxed()),
        ("lines", lines::serve(app).boxed()),
        ("untold offers", ::sales::line::untold::tell(app).boxed()),
        ("reminders", notices::queue_reminders(app).boxed()),
        ("vouchers that run out soon", validity::remind(app).boxed()),
        ("vouchers that have run out", run_out.boxed()),
        ("payments", payments::settle_overdue(app).boxed()),
        ("reversals", payments::reversals::find_unreported(app).boxed()),
        ("refused refunds", payments::refused::report(app).boxed()),
        ("unbooked payments", payments::ledger::catch_up(app).boxed()),
        ("sums of the ledger", payments::ledger::sum_up(app).boxed()),
        ("visitors", visitors::store(app).boxed()),
        ("figures of shops", purchases::count_new(app).boxed()),
        ("demand", ::sales::demand::store(app).boxed()),
        ("expiries of sessions", accounts::sessions::upkeep::store_expiries(app).boxed()),
        ("earlier sessions", accounts::sessions::upkeep::adopt_earlier(app).boxed()),
        ("new events", events::number_all(app, app.settings().service_timeout() * 2).boxed()),
        ("old events", events::delete_old(app, app.settings().service_timeout() * 2).boxed()),
        ("old notices", notices::forget_old(app).boxed()),
        ("memory of Redis", redis_memory::report(app).boxed()),
        ("id filters", id_filter::rebuild(app).boxed()),
        ("closed accounts", erasure::erase_closed_accounts(app).boxed()),
        ("discarded pictures", pictures::discarded::delete_some(app).boxed()),
        ("shop names", name_index::index_some(app).map_ok(drop).boxed()),
        ("closed shops", closings.boxed()),
        ("call-offs", call_offs.boxed()),
    ]
}
