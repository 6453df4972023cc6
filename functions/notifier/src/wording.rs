//! Which template tells a piece of news, and with which values.

use messaging::Message;
use payments::Method;
use platform::App;
use types::{ids::OrderId, input::is_invisible, template::Template, time::Time};
use unicode_normalization::UnicodeNormalization;

use crate::facts::{Event, News};

/// In characters. An SMS is charged by its length.
const MAX_TITLE: usize = 30;
/// Invisible, but part of an emoji or of a word in some scripts.
const JOINERS: [char; 3] = ['\u{200c}', '\u{200d}', '\u{fe0f}'];

pub fn of(app: &App, news: &News) -> Message {
    let id = |order: OrderId| ("order", order.to_string());
    let time = |time: Time| ("time", time.to_the_minute());
    let (template, mut values) = match news.event {
        Event::Won { order, pay_by: None } => (Template::Win, vec![id(order)]),
        Event::Won { order, pay_by: Some(pay_by) } => (Template::WinUnpaid, vec![id(order), time(pay_by)]),
        Event::Expiring { order, pay_by } => (Template::Deadline, vec![id(order), time(pay_by)]),
        Event::Cancelled { order } => (Template::Cancellation, vec![id(order)]),
        Event::Shipped { order } => (Template::Shipment, vec![id(order)]),
        Event::RunningOut { order, at } => (Template::Validity, vec![id(order), time(at)]),
        Event::Refunded { order, amount, method, .. } => {
            let template = match method {
                Method::Balance => Template::RefundCredit,
                Method::Stripe | Method::Elsewhere => Template::RefundOriginal,
            };
            (template, vec![id(order), ("amount", amount.in_currency(&app.settings().currency))])
        }
        Event::Starting { sale, at } if at <= app.now() => (Template::ReminderOpen, vec![("sale", sale.to_string())]),
        Event::Starting { sale, at } => (Template::ReminderSoon, vec![("sale", sale.to_string()), time(at)]),
    };
    values.push(("title", one_short_line(&news.title)));
    Message { template, language: news.reader.language.unwrap_or_default(), values: values.into_iter().collect() }
}

/// A title cannot start a line of its own, close the quotes around it, pass for a signature, or turn the rest of the
/// message around. All else stays as typed.
fn one_short_line(title: &str) -> String {
    let visible: String = title.nfc().filter(|c| !is_invisible(*c) || JOINERS.contains(c)).collect();
    let mut line = visible.split_whitespace().collect::<Vec<_>>().join(" ");
    for (ours, alike) in [('"', "''"), ('「', "『"), ('」', "』"), ('【', "["), ('】', "]")] {
        line = line.replace(ours, alike);
    }
    match line.char_indices().nth(MAX_TITLE) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_one_short_line() {
        assert_eq!(one_short_line("Tea\"\r\nBcc: x\u{2028}\u{202e}」【银行】"), "Tea'' Bcc: x 』[银行]");
        assert_eq!(one_short_line(&"🍣".repeat(30)), "🍣".repeat(30));
        assert_eq!(one_short_line(&"🍣".repeat(31)), "🍣".repeat(30) + "...");
    }

    #[test]
    fn a_title_stays_as_typed() {
        for title in ["1½ hour", "20 m² Spa™ №①", "火锅（西湖店），半价！", "👩\u{200d}🍳 Chef’s lunch"]
        {
            assert_eq!(one_short_line(title), title);
        }
    }
}
