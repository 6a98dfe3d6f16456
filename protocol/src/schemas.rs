//! OpenAPI schemas for the types of `twenty48-core`, which knows nothing of OpenAPI.

use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ArrayBuilder, ObjectBuilder, RefOr, Schema, Type},
};

macro_rules! schema {
    ($name:ident = $builder:expr) => {
        pub(crate) struct $name;

        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                $builder.into()
            }
        }

        impl ToSchema for $name {}
    };
}

fn four(items: impl Into<utoipa::openapi::schema::ArrayItems>) -> ArrayBuilder {
    ArrayBuilder::new().items(items).min_items(Some(4)).max_items(Some(4))
}

fn tile() -> ObjectBuilder {
    let tiles = (1..=twenty48_core::Tile::MAX.exponent()).map(|exponent| 1_u32 << exponent);
    ObjectBuilder::new().schema_type(Type::Integer).enum_values(Some([0].into_iter().chain(tiles)))
}

pub(crate) fn text() -> ObjectBuilder {
    ObjectBuilder::new().schema_type(Type::String)
}

schema!(
    Board = four(four(tile()))
        .description(Some("Four rows, top first, with 0 for an empty cell. The tiles add up to at most 262140."))
        .examples([serde_json::json!([[0, 0, 0, 0], [0, 0, 2, 0], [0, 0, 0, 0], [4, 4, 0, 0]])])
);
schema!(Direction = text().enum_values(Some(twenty48_core::Direction::ALL.map(|direction| direction.name()))));
schema!(Seed = text().description(Some("32 bytes, as 64 hex digits.")).pattern(Some("^[0-9a-fA-F]{64}$")));
