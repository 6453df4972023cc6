//! The product's metrics, the API's latency and the queues' backlogs, for Prometheus.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use axum::{
    Router,
    extract::{Request, State},
    http::header::CONTENT_TYPE,
    response::IntoResponse,
    routing::get,
};
use futures::{TryFutureExt, future::join_all};
use heck::ToSnakeCase;
use platform::{
    App,
    metrics::{self, Metric},
    queue::Queue,
};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Registry, Unit},
};
use strum::{EnumMessage, VariantArray};
use tower::{ServiceExt, service_fn};

use crate::connections::Answers;

/// A sweep reports a level for each sale. Reports this close together are of one sweep, and the highest is shown.
const ONE_SWEEP: Duration = Duration::from_secs(50);

pub struct Prometheus {
    registry: Registry,
    counts: HashMap<Metric, Counter>,
    levels: HashMap<Metric, Level>,
    requests: Family<[(&'static str, u16); 1], Histogram>,
    backlogs: Family<[(&'static str, &'static str); 1], Gauge>,
}

#[derive(Default)]
struct Level {
    gauge: Gauge,
    sweep_began: Mutex<Option<Instant>>,
}

impl Prometheus {
    /// From now on it hears all that these instances record.
    pub fn watching(apps: [&App; 2]) -> Arc<Self> {
        let mut registry = Registry::with_prefix("stampede");
        let (mut counts, mut levels) = (HashMap::<_, Counter>::new(), HashMap::<_, Level>::new());
        for &metric in Metric::VARIANTS {
            let name = metric.name().to_snake_case();
            let help = metric.get_documentation().and_then(|text| text.split('.').next()).unwrap_or_default();
            let help = help.replace('\n', " ");
            match metric.unit() {
                "Count" => registry.register(name, help, counts.entry(metric).or_default().clone()),
                unit => {
                    let name = if unit == "None" { name } else { format!("{name}_{}", unit.to_lowercase()) };
                    registry.register(name, help, levels.entry(metric).or_default().gauge.clone());
                }
            }
        }
        let requests: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 2.0, 14)));
        registry.register_with_unit("request_duration", "Answers of the API", Unit::Seconds, requests.clone());
        let backlogs = Family::default();
        registry.register("queue_backlog", "Messages that wait or are being handled", backlogs.clone());

        let prometheus = Arc::new(Self { registry, counts, levels, requests, backlogs });
        for app in apps {
            let prometheus = prometheus.clone();
            metrics::forward(app, move |metric, value| prometheus.record(metric, value));
        }
        prometheus
    }

    fn record(&self, metric: Metric, value: u64) {
        if let Some(count) = self.counts.get(&metric) {
            count.inc_by(value);
        } else if let Some(level) = self.levels.get(&metric) {
            level.report(value as i64, Instant::now());
        }
    }

    /// `GET /metrics`. The backlogs are read through `app`, at each scrape.
    pub fn router(self: Arc<Self>, app: App) -> Router {
        Router::new().route("/metrics", get(scrape)).with_state((self, app))
    }
}

impl Level {
    fn report(&self, value: i64, now: Instant) {
        let mut began = self.sweep_began.lock().unwrap_or_else(PoisonError::into_inner);
        if began.is_some_and(|began| now - began < ONE_SWEEP) {
            self.gauge.set(value.max(self.gauge.get()));
        } else {
            *began = Some(now);
            self.gauge.set(value);
        }
    }
}

/// The same API, with its answers timed if there is a Prometheus to tell.
pub fn timed(api: impl Answers, prometheus: Option<Arc<Prometheus>>) -> impl Answers {
    service_fn(move |request: Request| {
        let timing = prometheus.clone().map(|prometheus| (prometheus, Instant::now()));
        api.clone().oneshot(request).inspect_ok(move |response| {
            if let Some((prometheus, began)) = timing {
                let labels = [("status", response.status().as_u16())];
                prometheus.requests.get_or_create(&labels).observe(began.elapsed().as_secs_f64());
            }
        })
    })
}

async fn scrape(State((prometheus, app)): State<(Arc<Prometheus>, App)>) -> impl IntoResponse {
    let backlogs = join_all(Queue::VARIANTS.iter().map(|queue| queue.backlog(&app))).await;
    for (queue, backlog) in Queue::VARIANTS.iter().zip(backlogs) {
        let labels = [("queue", queue.name())];
        if let Ok(count) = backlog {
            prometheus.backlogs.get_or_create(&labels).set(count as i64);
        } else {
            // No figure is better than an old one.
            prometheus.backlogs.remove(&labels);
        }
    }
    let mut text = String::new();
    encode(&mut text, &prometheus.registry).expect("a string takes any text");
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_is_the_highest_of_the_last_sweep() {
        let (level, start) = (Level::default(), Instant::now());
        let shown = [(0, 0), (1, 40), (2, 7), (60, 0), (61, 3)].map(|(second, value)| {
            level.report(value, start + Duration::from_secs(second));
            level.gauge.get()
        });
        assert_eq!(shown, [0, 40, 40, 0, 3]);
    }
}
