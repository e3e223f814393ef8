openapi: 3.1.0
info: {title: Discriminator shared value, version: "1"}
paths:
  /post:
    get:
      operationId: list_post
      responses:
        "200": {description: ok, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Post"}}}}}
components:
  schemas:
    Post:
      oneOf: [{$ref: "#/components/schemas/Draft"}, {$ref: "#/components/schemas/Sent"}]
      discriminator: {propertyName: kind}
    Sent:
      oneOf: [{$ref: "#/components/schemas/Letter"}, {$ref: "#/components/schemas/Parcel"}]
      discriminator: {propertyName: kind}
    Draft: {type: object, required: [kind], properties: {kind: {const: letter}, text: {type: string}}}
    Letter: {type: object, required: [kind, stamp], properties: {kind: {const: letter}, text: {type: string}, stamp: {type: integer}}}
    Parcel: {type: object, required: [kind], properties: {kind: {const: parcel}}}
x-case:
  fault: Two members carry the same tag, and one of them is always taken for the other.
  calls:
    - operation: list_post
      arguments: {}
      request: {method: GET, target: /post}
      reply: {status: 200, headers: {content-type: application/json}, json: [{kind: letter, text: a}, {kind: letter, text: b, stamp: 2}, {kind: parcel}, {kind: card}]}
      result: [{kind: letter, text: a}, {kind: letter, text: b, stamp: 2}, {kind: parcel}, {kind: card}]
      classes: [Draft, Letter, Parcel, Model]
