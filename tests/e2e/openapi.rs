use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use server::{functions, openapi};

fn operations(document: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let paths = document["paths"].as_object().unwrap().iter();
    paths.flat_map(|(path, methods)| methods.as_object().unwrap().values().map(move |operation| (path, operation)))
}

fn everything_in(value: &Value) -> Vec<&Value> {
    let children = value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|o| o.values()));
    children.flat_map(everything_in).chain([value]).collect()
}

#[test]
fn the_committed_document_is_that_of_the_routers() {
    let committed = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/openapi.json")).unwrap();
    assert!(committed == openapi::printed(), "docs/openapi.json is out of date: run `make openapi`");
}

#[test]
fn no_schema_asks_for_exactly_one_of_two_open_objects() {
    let document = openapi::document();
    for value in everything_in(&document["components"]) {
        let named = value["oneOf"].as_array().into_iter().flatten().filter(|shape| shape["$ref"].is_string());
        assert!(named.count() < 2, "a value may match both: {value}");
    }
}

#[test]
fn every_reference_resolves_and_nothing_is_nullable() {
    let document = openapi::document();
    for value in everything_in(&document) {
        assert!(!value.is_null() && value != "null", "something is null or nullable");
        if let Some(target) = value["$ref"].as_str() {
            assert!(document.pointer(&target[1..]).is_some(), "{target} is not defined: mark the parameter `inline`");
        }
    }
}

#[test]
fn every_operation_has_its_own_name_a_summary_and_its_path_parameters() {
    let (document, mut names) = (openapi::document(), BTreeSet::new());
    for (path, operation) in operations(&document) {
        let name = operation["operationId"].as_str().unwrap();
        assert!(names.insert(name), "two handlers are called {name}");
        assert!(operation["summary"].is_string(), "{name} has no doc comment");
        let parameters = operation["parameters"].as_array().into_iter().flatten();
        let declared: BTreeSet<_> = parameters
            .filter(|parameter| parameter["in"] == "path" && parameter["schema"].is_object())
            .map(|parameter| parameter["name"].as_str().unwrap())
            .collect();
        let wanted = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')).collect();
        assert_eq!(declared, wanted, "the path parameters of {name}");
    }
}

#[test]
fn a_schema_name_means_the_same_in_every_function() {
    let mut seen = BTreeMap::new();
    for (function, routes) in functions::http() {
        for (name, schema) in routes.openapi().components.unwrap_or_default().schemas {
            let (first, known) = seen.entry(name.clone()).or_insert((function, json!(schema)));
            assert_eq!(*known, json!(schema), "{first} and {function} each have a type called {name}");
        }
    }
}

#[test]
fn every_code_is_listed_with_its_status_and_messages() {
    let code = openapi::document()["components"]["schemas"]["Code"].take();
    let table = code["description"].as_str().unwrap();
    assert!(table.contains("| `unauthorized` | 401 | 请先登录 | Please log in |"));
    for name in code["enum"].as_array().unwrap() {
        assert!(table.contains(&format!("| `{}` |", name.as_str().unwrap())), "{name}");
    }
}

#[tokio::test]
async fn exactly_the_operations_that_say_so_need_a_session() {
    let (site, document) = (harness::Site::start().await, openapi::document());
    for (template, methods) in document["paths"].as_object().unwrap() {
        let path: Vec<_> = template.split('/').map(|part| if part.starts_with('{') { "1" } else { part }).collect();
        for (method, operation) in methods.as_object().unwrap() {
            let method = method.to_uppercase().parse().unwrap();
            let status = site.anonymous().send(method, &path.join("/"), Value::Null).await.status;
            let (name, responses) = (&operation["operationId"], &operation["responses"]);
            assert!(responses.get(status.to_string()).is_some(), "{name} answered {status}");
            assert_eq!(status == 401, responses.get("401").is_some(), "{name} answered {status}");
        }
    }
}
