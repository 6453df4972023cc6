//! Imported text that a wrong encoding has garbled, or whose line breaks are spelled out.

use encoding_rs::{Encoding, GBK, WINDOWS_1252};
use harness::{Site, rows};
use serde_json::json;
use types::ids::UserId;

use crate::import::{SAMPLE, import};

/// The sample, as a program saves it that took its UTF-8 for another encoding.
fn misread_as(encoding: &'static Encoding) -> String {
    // GBK would swallow this backslash, and a dump that is no longer SQL is refused.
    let sample = SAMPLE.replace(r"以\'", r"\'");
    encoding.decode_without_bom_handling(sample.as_bytes()).0.into_owned()
}

async fn texts(site: &Site) -> Vec<String> {
    let all = "SELECT nick_name, city, introduce FROM users WHERE id < 10 ORDER BY id;
               SELECT name FROM shop_types ORDER BY id; SELECT name, area, address FROM shops ORDER BY id;
               SELECT title, content FROM blogs ORDER BY id; SELECT content FROM blog_comments ORDER BY id;
               SELECT title, sub_title, rules FROM vouchers ORDER BY id";
    rows(site, all).await
}

#[tokio::test]
async fn a_garbled_dump_shows_in_the_report_and_a_sound_one_corrects_it() {
    let sound = Site::start().await;
    import(&sound, SAMPLE, &[]).await.unwrap();
    let question_marks = SAMPLE.replace(|character: char| !character.is_ascii(), "?");
    for (garbled, sample) in
        [(misread_as(GBK), "妗ヨ竟闈㈤"), (misread_as(WINDOWS_1252), "æ¡¥è¾¹"), (question_marks, "????")]
    {
        let site = Site::start().await;
        for flags in [&["--dry-run"][..], &[]] {
            let report = import(&site, &garbled, flags).await.unwrap();
            assert!(report.contains(&format!("Shops: \"{sample}")), "{report}");
        }
        site.anonymous().get("/shop/1").await.data();
        let before = texts(&site).await;
        let report = import(&site, SAMPLE, &["--dry-run"]).await.unwrap();
        assert!(report.contains("tb_shop 1 corrected: name was garbled"), "{report}");
        assert_eq!(texts(&site).await, before);

        // The garbled dump does not come back over the sound one.
        for dump in [SAMPLE, &garbled] {
            import(&site, dump, &[]).await.unwrap();
            assert_eq!(texts(&site).await, texts(&sound).await, "{sample}");
        }
        assert_eq!(site.anonymous().get("/shop/1").await.data()["name"], "桥边面馆");
        assert_eq!(site.anonymous().ids_at("/shop/of/name?name=面馆").await, [1]);
    }
}

#[tokio::test]
async fn a_correction_undoes_no_edit_and_no_deletion() {
    let site = Site::start().await;
    import(&site, &misread_as(GBK), &[]).await.unwrap();
    let author = site.log_in_as(UserId(2)).await;
    site.admin().await.put("/shop", json!({"id": 1, "name": "桥头面馆"})).await.data();
    author.put("/user/info", json!({"nickName": "Noodles", "city": ""})).await.data();
    author.delete("/blog/1").await.data();
    let voucher = json!({"shopId": 1, "title": "30元代金券", "payValue": 1800, "actualValue": 3000});
    author.post("/voucher-order", json!({"voucherId": 1, "operationId": "a"})).await.data();
    site.admin().await.put("/voucher/1", voucher).await.data();
    let open_form = json!({"id": 1, "version": author.get("/shop/1").await.data()["version"]});
    import(&site, SAMPLE, &[]).await.unwrap();
    assert_eq!(site.admin().await.put("/shop", open_form).await.code(), "conflict");
    let titles = "SELECT title FROM vouchers WHERE id = 1; SELECT old_title FROM old_terms";
    assert_eq!(rows(&site, titles).await, ["30元代金券", "20元代金券"]);
    let kept =
        "SELECT name, address FROM shops WHERE id = 1; SELECT nick_name, city, introduce FROM users WHERE id = 2;
                SELECT id, title FROM blogs";
    assert_eq!(rows(&site, kept).await, ["桥头面馆 石桥路 8 号", "Noodles - 每天一碗", "2 作者已经不在"]);
}

/// Rules as hm-dianping stores them, and as they read here.
const RULES: [(&str, &str); 2] =
    [(r"全场通用\n无需预约\r\n可叠加\不找零\N", "全场通用\n无需预约\n可叠加\n不找零\\N"), (r"周六\周日", r"周六\周日")];

#[tokio::test]
async fn line_breaks_that_rules_spell_out_become_real_ones() {
    for (theirs, ours) in RULES {
        let site = Site::start().await;
        let rules = theirs.replace('\\', r"\\");
        import(&site, &SAMPLE.replace("'一元吃面', NULL, NULL", &format!("'一元吃面', NULL, '{rules}'")), &[])
            .await
            .unwrap();
        assert_eq!(site.anonymous().get("/sales/2").await.data()["sale"]["rules"], ours);
        assert!(site.anonymous().get("/s/2").await.text.contains(ours));

        // As an older import left them. A merchant's own rules stay as typed.
        let own = site.new_sale(json!({})).await;
        sqlx::query("UPDATE vouchers SET rules = ?").bind(theirs).execute(site.app.db()).await.unwrap();
        rows(&site, include_str!("../../migrations/0027_imported_rules.sql")).await;
        let with_copy = format!("SELECT rules FROM vouchers WHERE title = '一元吃面' OR id = {own} ORDER BY id");
        assert_eq!(rows(&site, &with_copy).await, [ours, ours, theirs]);
    }
}
