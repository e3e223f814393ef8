openapi: 3.1.0
info: {title: Discriminator names array, version: "1"}
paths:
  /entry:
    get:
      operationId: get_entry
      responses:
        "200": {description: ok, content: {application/json: {schema: {$ref: "#/components/schemas/Entry"}}}}
components:
  schemas:
    Entry:
      oneOf: [{$ref: "#/components/schemas/Shelf"}, {$ref: "#/components/schemas/Book"}, {$ref: "#/components/schemas/Gap"}]
      discriminator: {propertyName: kind, mapping: {shelf: Shelf, book: Book, gap: Gap}}
    Shelf: {type: array, items: {$ref: "#/components/schemas/Book"}}
    Book: {type: object, required: [kind], properties: {kind: {type: string}, pageCount: {type: integer}}}
    Gap: {type: [object, "null"], required: [kind], properties: {kind: {type: string}, widthCm: {type: integer}}}
x-case:
  fault: Every member that a discriminator names is taken for an object, so an array or a null among them breaks the schema and stays untyped.
  strict: true
  calls:
    - operation: get_entry
      arguments: {}
      request: {method: GET, target: /entry}
      reply: {status: 200, headers: {content-type: application/json}, json: [{kind: book, pageCount: 90}]}
      result: [{kind: book, pageCount: 90}]
    - operation: get_entry
      arguments: {}
      request: {method: GET, target: /entry}
      reply: {status: 200, headers: {content-type: application/json}, text: "null"}
      result: null
