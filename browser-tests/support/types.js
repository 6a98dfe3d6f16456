// Makes the text of static/lib/types.js from the server's OpenAPI document.

/** @typedef {Record<string, any>} Schema */

export const TYPES_FILE = new URL("../../static/lib/types.js", import.meta.url);

const HEADER =
  "// The API's JSON types, for `tsc`. No page loads this file.\n" +
  "// `npm run types` makes it from the server's OpenAPI document, so do not edit it.";

/** One JSDoc typedef for each schema. @type {(document: {components: {schemas: Record<string, Schema>}}) => string} */
export function typesOf(document) {
  const typedefs = Object.entries(document.components.schemas).map(([name, schema]) => typedef(name, schema));
  return `${[HEADER, ...typedefs, "export {};"].join("\n\n")}\n`;
}

/** @type {(name: string, schema: Schema) => string} */
function typedef(name, schema) {
  if (!schema.properties) return `/** @typedef {${typeOf(schema)}} ${name} */`;
  const lines = keysOf(schema).map(
    ({ key, type, required }) => ` * @property {${type}} ${required ? key : `[${key}]`}`,
  );
  return ["/**", ` * @typedef {object} ${name}`, ...lines, " */"].join("\n");
}

/** @type {(schema: Schema) => {key: string, type: string, required: boolean}[]} */
const keysOf = ({ properties, required = [] }) =>
  Object.entries(properties).map(([key, value]) => ({ key, type: typeOf(value), required: required.includes(key) }));

/** @type {(schema: Schema) => string} */
function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.oneOf) return schema.oneOf.map(typeOf).join(" | ");
  if (schema.allOf) return schema.allOf.map(grouped).join(" & ");
  if (Array.isArray(schema.type)) return schema.type.map((type) => typeOf({ ...schema, type })).join(" | ");
  switch (schema.type) {
    case "string":
      return schema.enum?.map((word) => JSON.stringify(word)).join(" | ") ?? "string";
    case "integer":
      return "number";
    case "number":
    case "boolean":
    case "null":
      return schema.type;
    case "array":
      return schema.minItems === 2 && schema.maxItems === 2
        ? `[${typeOf(schema.items)}, ${typeOf(schema.items)}]`
        : `${grouped(schema.items)}[]`;
    case "object": {
      if (!schema.properties) return `Record<string, ${typeOf(schema.additionalProperties)}>`;
      const keys = keysOf(schema).map(({ key, type, required }) => `${key}${required ? "" : "?"}: ${type}`);
      return `{${keys.join(", ")}}`;
    }
    default:
      throw new Error(`there is no rule for the schema ${JSON.stringify(schema)}`);
  }
}

/** The type, in brackets if it is a union or an intersection. @type {(schema: Schema) => string} */
const grouped = (schema) => typeOf(schema).replace(/^.*[|&].*$/, "($&)");
