//! Every route of the OpenAPI document, called by every role, against `table.txt`.

mod scene;

use std::collections::BTreeMap;

use harness::Client;
use serde_json::{Value, json};
use server::openapi;

use self::scene::{Role, Scene};

struct Rule<'a> {
    who: &'a str,
    is_hidden: bool,
    in_person: bool,
    writes: bool,
    arguments: &'a str,
    body: &'a str,
    outcome: &'a str,
}

fn rules(table: &str) -> BTreeMap<&str, Rule<'_>> {
    let lines = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let rules = lines.map(|line| {
        let mut cells = line.split('|').map(str::trim);
        let [route, who, arguments, body, outcome] = [(); 5].map(|()| cells.next().unwrap_or_default());
        let outcome = if outcome.is_empty() { "ok" } else { outcome };
        let (is_hidden, in_person, writes) =
            (who.contains('?'), who.ends_with(" in person"), !route.starts_with("GET"));
        let who = who.trim_end_matches(" in person").trim_end_matches('?');
        (route, Rule { who, is_hidden, in_person, writes, arguments, body, outcome })
    });
    rules.collect()
}

impl Rule<'_> {
    fn outcome_for(&self, role: Role) -> &str {
        let Some(maker) = role.key_acts_as() else { return self.outcome_for_person(role) };
        match self.who {
            "anyone" => self.outcome,
            "user" | "owner" => "forbidden",
            _ if self.in_person => "forbidden",
            _ if self.writes && matches!(role, Role::ReadOnlyKey | Role::ReadOnlySiteKey) => "forbidden",
            "site key" if role == Role::SiteKey => self.outcome,
            _ => self.outcome_for_person(maker),
        }
    }

    fn outcome_for_person(&self, role: Role) -> &str {
        match (self.who, role) {
            ("anyone", _) => self.outcome,
            (_, Role::Anonymous) => "unauthorized",
            ("user", _)
            | ("any staff", Role::Staff | Role::OtherStaff | Role::ShopOwner | Role::Admin)
            | ("owner", Role::Buyer)
            | ("cashier", Role::Cashier)
            | ("cashier" | "staff", Role::Staff)
            | ("cashier" | "staff" | "shop owner", Role::ShopOwner)
            | ("cashier" | "staff" | "shop owner" | "admin", Role::Admin) => self.outcome,
            ("owner", _) | ("cashier" | "staff", Role::OtherStaff | Role::Cashier) if self.is_hidden => "not_found",
            _ => "forbidden",
        }
    }

    fn is_stated_by(&self, security: &Value) -> bool {
        match self.who {
            "anyone" => security.as_array().is_none_or(|ways| ways.contains(&json!({}))),
            "user" | "owner" => *security == json!([{"session": []}]),
            "any staff" => *security == json!([{"session": ["staff"]}]),
            "shop owner" => *security == json!([{"session": ["owner"]}]),
            role => *security == json!([{"session": [role]}]),
        }
    }

    async fn request(&self, route: &str, scene: &Scene) -> Request {
        let (method, template) = route.split_once(' ').unwrap();
        let arguments = scene.fill_in(self.arguments).await;
        let (parameters, query) = arguments.split_once('?').unwrap_or((&arguments, ""));
        let mut parameters = parameters.split_whitespace();
        let parts =
            template.split('/').map(|part| if part.starts_with('{') { parameters.next().unwrap() } else { part });
        let path = format!("{}?{query}", parts.collect::<Vec<_>>().join("/"));
        let body = scene.fill_in(self.body).await;
        let body = if body.is_empty() { Value::Null } else { serde_json::from_str(&body).unwrap() };
        Request { method: method.parse().unwrap(), path, body }
    }
}

struct Request {
    method: reqwest::Method,
    path: String,
    body: Value,
}

impl Request {
    async fn sent_by(&self, caller: &Client) -> String {
        let reply = caller.send(self.method.clone(), &self.path, self.body.clone()).await;
        let is_document = reply.status == 200 && reply.header("content-type").starts_with("text/");
        if is_document { "ok".to_owned() } else { reply.code() }
    }
}

#[tokio::test]
async fn every_route_answers_every_role_as_the_table_says() {
    let text = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/e2e/access/table.txt")).unwrap();
    let (scene, document, mut table, mut faults) =
        (Scene::set_up().await, openapi::document(), rules(&text), Vec::new());
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let route = format!("{} {path}", method.to_uppercase());
            let Some(rule) = table.remove(route.as_str()) else {
                faults.push(format!("{route}: say who may call it in tests/e2e/access/table.txt"));
                continue;
            };
            if !rule.is_stated_by(&operation["security"]) {
                faults.push(format!("{route}: is for {}, but OpenAPI says {}", rule.who, operation["security"]));
            }
            // A request that is refused changes nothing, so the next caller can use the same things.
            let mut untouched = None;
            for (role, caller) in &scene.cast {
                let request = match untouched.take() {
                    Some(request) => request,
                    None => rule.request(&route, &scene).await,
                };
                let (wanted, got) = (rule.outcome_for(*role), request.sent_by(&scene.afresh(caller).await).await);
                untouched = (got != "ok").then_some(request);
                if got != wanted {
                    faults.push(format!("{route}: {role:?} got {got}, not {wanted}"));
                }
            }
        }
    }
    faults.extend(table.keys().map(|route| format!("{route}: is in the table, but is no route")));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
