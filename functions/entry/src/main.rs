fn main() -> Result<(), api::lambda::Error> {
    api::lambda::serve_http(entry::routes())
}
