// Shows the OpenAPI document with Swagger UI, which the program carries.

/** @type {(options: object) => void} */
const showDocs = Reflect.get(window, "SwaggerUIBundle");

// With no validator, nothing is sent to another site.
showDocs({ url: "/api/v1/openapi.json", dom_id: "#docs", validatorUrl: null, tryItOutEnabled: true });
