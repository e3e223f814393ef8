openapi: 3.0.3
info: {title: Stray keywords, version: "1"}
paths:
  /boxes:
    get:
      operationId: get_box
      responses:
        "200":
          description: ok
          content:
            application/json:
              schema:
                type: object
                properties:
                  owner: {$ref: "#/components/schemas/Owner", type: string}
                  labels: {allOf: [{type: array, items: {type: string}}, {required: [name]}]}
                  size: {allOf: [{type: string, enum: [s, m]}], additionalProperties: false}
components:
  schemas:
    Owner: {type: object, properties: {name: {type: string}}}
x-case:
  fault: A keyword that cannot apply replaces the schema that it stands beside.
  strict: true
  calls:
    - operation: get_box
      arguments: {}
      request: {method: GET, target: /boxes}
      reply: {status: 200, headers: {content-type: application/json}, json: &box {owner: {name: Al}, labels: [new], size: s}}
      result: *box
