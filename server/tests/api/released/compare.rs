//! Finds the changes between two OpenAPI documents that would break a program written for the first.
//!
//! The rules depend on the direction. The server must still accept every request that it accepted, and a reply must
//! still have a shape that it could have had.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::{Value, json};

const LOWER_LIMITS: [&str; 4] = ["minimum", "exclusiveMinimum", "minItems", "minLength"];
const UPPER_LIMITS: [&str; 4] = ["maximum", "exclusiveMaximum", "maxItems", "maxLength"];

/// One line for each breaking change, which says where it is.
pub fn breaks(released: &Value, current: &Value) -> Vec<String> {
    let mut comparison = Comparison { released, current, compared: HashSet::new(), breaks: Vec::new() };
    for (path, item) in entries(&released["paths"]) {
        for (method, operation) in entries(item) {
            let place = format!("{} {path}", method.to_uppercase());
            comparison.operation(&place, operation, &current["paths"][path][method]);
        }
    }
    for (name, scheme) in entries(&released["components"]["securitySchemes"]) {
        let now = &current["components"]["securitySchemes"][name];
        if ["type", "scheme"].iter().any(|key| scheme[key] != now[key]) {
            comparison.report(name, "is another kind of security scheme");
        }
    }
    comparison.breaks
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Request,
    Reply,
}

struct Comparison<'a> {
    released: &'a Value,
    current: &'a Value,
    /// The pairs of named schemas that have been compared, so that a break is not reported for every route.
    compared: HashSet<(Side, String, String)>,
    breaks: Vec<String>,
}

impl Comparison<'_> {
    fn report(&mut self, place: &str, change: &str) {
        self.breaks.push(format!("{place} {change}"));
    }

    fn operation(&mut self, place: &str, old: &Value, new: &Value) {
        if new.is_null() {
            return self.report(place, "is gone");
        }
        if old["operationId"] != new["operationId"] {
            self.report(place, "has another operationId, which generated clients use as a name");
        }
        let accepted = credentials(self.current, new);
        if !accepted.contains(&json!({})) && credentials(self.released, old).iter().any(|old| !accepted.contains(old)) {
            self.report(place, "needs credentials that it did not need");
        }
        self.schema(&format!("{place} parameters"), Side::Request, &parameters(old), &parameters(new));

        let (old_body, new_body) = (&old["requestBody"], &new["requestBody"]);
        if new_body["required"] == true && old_body["required"] != true {
            self.report(place, "has come to require a body");
        }
        self.content(&format!("{place} body"), Side::Request, old_body, new_body);

        for (status, reply) in entries(&old["responses"]) {
            match new["responses"].get(status) {
                Some(now) => self.content(&format!("{place} {status}"), Side::Reply, reply, now),
                None => self.report(&format!("{place} {status}"), "is gone"),
            }
        }
    }

    fn content(&mut self, place: &str, side: Side, old: &Value, new: &Value) {
        for (media_type, content) in entries(&old["content"]) {
            match new["content"].get(media_type) {
                Some(now) => self.schema(place, side, &content["schema"], &now["schema"]),
                None => self.report(place, &format!("is no longer {media_type}")),
            }
        }
    }

    fn schema(&mut self, place: &str, side: Side, old: &Value, new: &Value) {
        let (old, new) = (Shape::of(self.released, old), Shape::of(self.current, new));
        // Every value that fits `sender` must fit `receiver`.
        let (sender, receiver) = if side == Side::Request { (&old, &new) } else { (&new, &old) };
        if !receiver.takes_the_types_of(sender) {
            return self.report(place, &format!("changed its type from {:?} to {:?}", old.types, new.types));
        }
        for keyword in receiver.stricter_keywords(sender) {
            self.report(place, &format!("changed its {keyword}"));
        }
        if let (Some(name), Some(now)) = (old.name, new.name)
            && !self.compared.insert((side, name.into(), now.into()))
        {
            return;
        }
        let place = old.name.unwrap_or(place);
        self.words(place, &old, &new);
        if let Some(items) = old.keywords.get("items") {
            self.schema(&format!("{place}[]"), side, items, new.keyword("items"));
        }
        for (key, schema) in &old.properties {
            match new.properties.get(key) {
                Some(now) => self.schema(&format!("{place}.{key}"), side, schema, now),
                None => self.report(&format!("{place}.{key}"), "is gone"),
            }
        }
        for key in receiver.required.difference(&sender.required) {
            match side {
                Side::Request => self.report(&format!("{place}.{key}"), "has become required"),
                Side::Reply => self.report(&format!("{place}.{key}"), "may be absent"),
            }
        }
    }

    /// Released clients fail a whole reply on a word that they do not know, unless it is an error code.
    fn words(&mut self, place: &str, old: &Shape, new: &Shape) {
        let [Some(old_words), Some(new_words)] = [old, new].map(|shape| shape.keyword("enum").as_array()) else {
            if old.keyword("enum") != new.keyword("enum") {
                self.report(place, "gained or lost its list of words");
            }
            return;
        };
        for word in old_words.iter().filter(|word| !new_words.contains(word)) {
            self.report(place, &format!("lost the word {word}"));
        }
        for word in new_words.iter().filter(|word| !old_words.contains(word) && place != "Code") {
            self.report(place, &format!("gained the word {word}"));
        }
    }
}

/// A schema with its references followed, the parts of an `allOf` merged, and "this or null" made a list of types.
#[derive(Default)]
struct Shape<'a> {
    /// Its name under `components`, if it is a reference.
    name: Option<&'a str>,
    /// Empty if any type will do.
    types: BTreeSet<&'a str>,
    properties: BTreeMap<&'a str, &'a Value>,
    required: BTreeSet<&'a str>,
    keywords: BTreeMap<&'a str, &'a Value>,
}

impl<'a> Shape<'a> {
    fn of(document: &'a Value, schema: &'a Value) -> Self {
        let reference = items(&schema["oneOf"]).chain([schema]).find_map(|choice| choice["$ref"].as_str());
        let mut shape = Self { name: reference.and_then(|to| to.rsplit('/').next()), ..Self::default() };
        shape.add(document, schema);
        shape
    }

    fn add(&mut self, document: &'a Value, schema: &'a Value) {
        for (keyword, value) in entries(schema) {
            match keyword {
                "$ref" => {
                    let target = value.as_str().and_then(|to| document.pointer(to.trim_start_matches('#')));
                    self.add(document, target.unwrap_or_else(|| panic!("{value} does not resolve")));
                }
                "allOf" => items(value).for_each(|part| self.add(document, part)),
                "oneOf" | "anyOf" => {
                    let choices = items(value).filter(|choice| choice["type"] != "null").count();
                    assert_eq!(choices, 1, "this comparison has no rule yet for a choice of schemas: {schema}");
                    items(value).for_each(|choice| self.add(document, choice));
                }
                "type" => self.types.extend(items(value).chain([value]).filter_map(Value::as_str)),
                "properties" => self.properties.extend(entries(value)),
                "required" => self.required.extend(items(value).filter_map(Value::as_str)),
                _ => drop(self.keywords.insert(keyword, value)),
            }
        }
    }

    fn keyword(&self, name: &str) -> &'a Value {
        self.keywords.get(name).copied().unwrap_or(&Value::Null)
    }

    fn takes_the_types_of(&self, sender: &Self) -> bool {
        self.types.is_empty() || (!sender.types.is_empty() && sender.types.is_subset(&self.types))
    }

    /// The keywords by which this refuses a value that `sender` allows, or gives it another meaning.
    fn stricter_keywords(&self, sender: &Self) -> Vec<&'static str> {
        let is_stricter = |name: &str, within: fn(&f64, &f64) -> bool| {
            let sent = sender.keyword(name).as_f64();
            self.keyword(name).as_f64().is_some_and(|limit| !sent.is_some_and(|sent| within(&sent, &limit)))
        };
        let differs = |name: &str| self.keyword(name) != sender.keyword(name);
        let is_closed = |shape: &Self| shape.keyword("additionalProperties") == false;
        (LOWER_LIMITS.into_iter().filter(|name| is_stricter(name, f64::ge)))
            .chain(UPPER_LIMITS.into_iter().filter(|name| is_stricter(name, f64::le)))
            .chain(
                ["format", "pattern", "default"]
                    .into_iter()
                    .filter(|name| self.keywords.contains_key(name) && differs(name)),
            )
            .chain((is_closed(self) && !is_closed(sender)).then_some("additionalProperties"))
            .collect()
    }
}

/// An operation's parameters as the schema of one object, so that the rules for a request's keys apply to them.
fn parameters(operation: &Value) -> Value {
    let mut schema = json!({"type": "object", "properties": {}, "required": []});
    for parameter in items(&operation["parameters"]) {
        let key = format!("{}.{}", parameter["in"].as_str().unwrap(), parameter["name"].as_str().unwrap());
        schema["properties"][&key] = parameter["schema"].clone();
        if parameter["required"] == true {
            schema["required"].as_array_mut().unwrap().push(key.into());
        }
    }
    schema
}

/// Each set of credentials that an operation accepts. `{}` stands for none.
fn credentials(document: &Value, operation: &Value) -> Vec<Value> {
    let listed: Vec<_> = items(operation.get("security").unwrap_or(&document["security"])).cloned().collect();
    if listed.is_empty() { vec![json!({})] } else { listed }
}

fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
