use harness::{Site, new_email, new_phone};
use serde_json::json;
use types::login_method::LoginMethod::{Email, Sms};

async fn renamed_site() -> Site {
    let site = Site::start_with_mail().await;
    site.instance(|settings| {
        settings.messaging.site_name = "Li & <Han>".to_owned();
        settings.login_methods = vec![Email, Sms];
        settings.brand.logo_url = "/imgs/our-logo.png".to_owned();
        settings.brand.accent_color = "#1d4ed8".parse().unwrap();
        settings.brand.support_contact = Some("help@example.com".to_owned());
        settings.brand.terms_url = Some("https://example.com/terms".to_owned());
    })
    .await
}

#[tokio::test]
async fn the_sites_settings_are_public() {
    let reply = renamed_site().await.anonymous().get("/site").await;
    assert!(reply.header("cache-control").contains("s-maxage=60"));
    let mut site = reply.data();
    assert_eq!(site.as_object_mut().unwrap().remove("palette").unwrap()["light"]["fill"], "#1d4ed8");
    let wanted = json!({
        "name": "Li & <Han>",
        "logoUrl": "/imgs/our-logo.png",
        "accentColor": "#1d4ed8",
        "supportContact": "help@example.com",
        "supportUrl": "mailto:help@example.com",
        "termsUrl": "https://example.com/terms",
        "loginMethods": ["email", "sms"],
        "hasBeacon": false,
    });
    assert_eq!(site, wanted);
}

#[tokio::test]
async fn the_share_pages_of_a_renamed_site_are_its_own() {
    let site = renamed_site().await;
    let sale = site.new_sale(json!({})).await;
    for path in ["/s".to_owned(), format!("/s/{sale}"), format!("/s/{sale}?lang=en"), "/s/1".to_owned()] {
        let page = site.anonymous().get(&path).await.text;
        for ours in ["Han", "/imgs/our-logo.png", "#1d4ed8", "mailto:help@example.com", "https://example.com/terms"] {
            assert!(page.contains(ours), "no {ours} in {path}");
        }
        for not_ours in ["stampede", "logo.svg", "#d2361a", "<han>"] {
            assert!(!page.to_lowercase().contains(not_ours), "{not_ours} in {path}");
        }
    }
}

#[tokio::test]
async fn the_messages_of_a_renamed_site_are_its_own() {
    let (site, phone, email) = (renamed_site().await, new_phone(), new_email());
    site.mail_code_for(&site.log_in_by_sms(&phone).await, &email).await;
    site.request_mailed_code(&email).await.data();
    let mails = site.mails(&email).await.into_iter().map(|mail| mail.subject + &mail.body_text);
    let messages: Vec<String> = site.inbox(&phone).await.into_iter().chain(mails).collect();
    assert_eq!(messages.len(), 3);
    for message in messages {
        assert!(message.contains("Li & <Han>") && !message.to_lowercase().contains("stampede"), "{message}");
    }
}
