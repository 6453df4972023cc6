fn main() -> Result<(), api::lambda::Error> {
    api::lambda::serve_events(async |app, event| Ok(webhook_sender::handle(app, event).await))
}
